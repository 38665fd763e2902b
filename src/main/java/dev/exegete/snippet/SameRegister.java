package dev.exegete.snippet;

import dev.exegete.code.Value;
import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A form with one register in all of its like inputs, as in {@code xor eax, eax}.
 *
 * @param route from that register to the first output
 * @param inputs the original form's slots that were joined
 * @param output the original form's slot of that output
 */
public record SameRegister(Form form, Route route, List<Integer> inputs, int output) {

    /** Empty unless the form has two or more inputs that can share a register, and an output. */
    public static Optional<SameRegister> of(Form form) {
        List<Slot> slots = form.slots();
        List<Integer> inputs = IntStream.range(0, slots.size())
                .filter(i -> slots.get(i).reads()
                        && !slots.get(i).isFixed()
                        && slots.get(i).role() == Slot.Role.DATA)
                .boxed()
                .toList();
        OptionalInt output = IntStream.range(0, slots.size())
                .filter(i -> slots.get(i).writes())
                .findFirst();
        if (inputs.size() < 2
                || output.isEmpty()
                || form.memory() != null
                || inputs.stream()
                        .anyMatch(i -> !slots.get(i)
                                .choices()
                                .equals(slots.get(inputs.getFirst()).choices()))) {
            return Optional.empty();
        }
        List<Slot> kept = new ArrayList<>();
        int[] newIndex = new int[slots.size()];
        for (int i = 0; i < slots.size(); i++) {
            if (inputs.contains(i) && i != inputs.getFirst()) {
                newIndex[i] = newIndex[inputs.getFirst()];
            } else {
                newIndex[i] = kept.size();
                kept.add(slots.get(i));
            }
        }
        Form joined = form.withSlots(kept).named("same register");
        for (int field = 0; field < form.fields().size(); field++) {
            if (form.fields().get(field) instanceof Form.Field.InSlot(int slot)) {
                joined = joined.withField(field, new Form.Field.InSlot(newIndex[slot]));
            }
        }
        Route route = new Route(Route.Kind.REGISTER, newIndex[inputs.getFirst()], newIndex[output.getAsInt()]);
        return Optional.of(new SameRegister(joined, route, inputs, output.getAsInt()));
    }

    /** The form with a value in the shared register, if nothing else feeds the result. */
    public Optional<Form> startingFrom(Value value) {
        if (form.slots().stream().filter(Slot::reads).count() > 1
                || form.slots().get(route.out()).bank().isFlags()) {
            return Optional.empty();
        }
        List<Slot> slots = new ArrayList<>(form.slots());
        slots.set(route.in(), slots.get(route.in()).with(Slot.Role.DATA, value));
        return Optional.of(form.withSlots(slots));
    }
}
