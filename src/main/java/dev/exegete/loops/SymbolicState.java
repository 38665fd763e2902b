package dev.exegete.loops;

import dev.exegete.loops.Magnitudes.Flags;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Polynomial;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The general registers and some memory at one place of a function, in terms of what it was called with. */
final class SymbolicState {
    /** A longer value is as good as unknown, and would grow with the code. */
    private static final int MOST_TERMS = 12;

    private static final int LONGEST_NAME = 80;
    private static final int HIGHEST_DEGREE = 5;

    /** What all states of one walk share. */
    static final class Context {
        private static final String UNKNOWN = "?";

        final Semantics semantics;
        final Magnitudes magnitudes;

        /** The values that were seen once in an address. */
        final Set<String> bases = new HashSet<>();

        private final Map<String, Polynomial> arguments;
        private final Map<String, Integer> unknowns = new HashMap<>();

        /** {@code arguments} has those that are given in terms of others. */
        Context(Semantics semantics, Magnitudes magnitudes, Map<String, Polynomial> arguments) {
            this.semantics = semantics;
            this.magnitudes = magnitudes;
            this.arguments = arguments;
        }

        /** Whether a name, or a text made of names, means the same in another build. */
        static boolean isKnown(String name) {
            return !name.contains(UNKNOWN);
        }

        static boolean isKnown(Polynomial value) {
            return value.names().stream().allMatch(Context::isKnown);
        }

        String newName() {
            String name = UNKNOWN + unknowns.size();
            unknowns.put(name, unknowns.size());
            return name;
        }

        Polynomial unknown() {
            return Polynomial.of(newName());
        }

        /** Whether all of a value was there before a name was made. */
        boolean precedes(Polynomial value, String name) {
            return value.names().stream()
                    .allMatch(each -> unknowns.getOrDefault(each, -1) < unknowns.getOrDefault(name, 0));
        }

        private Polynomial named(String name) {
            return isKnown(name) && name.length() <= LONGEST_NAME
                    ? arguments.getOrDefault(name, Polynomial.of(name))
                    : unknown();
        }
    }

    /** A place that holds a value. */
    sealed interface Slot {}

    record InRegister(int number) implements Slot {}

    record InMemory(Polynomial address) implements Slot {}

    private final Context context;
    private final Map<Slot, Polynomial> values;
    private Optional<Flags> flags;

    /** What the last conditional branch went by: the flags, or two sides that it compared itself. */
    private Optional<Flags> branched = Optional.empty();

    SymbolicState(Context context) {
        this(context, Map.of(), Optional.empty());
    }

    private SymbolicState(Context context, Map<Slot, Polynomial> values, Optional<Flags> flags) {
        this.context = context;
        this.values = new HashMap<>(values);
        this.flags = flags;
    }

    SymbolicState copy() {
        return new SymbolicState(context, values, flags);
    }

    /** Those that have been written. */
    Set<Slot> slots() {
        return values.keySet();
    }

    Optional<Flags> branched() {
        return branched;
    }

    Polynomial get(Slot slot) {
        Polynomial written = values.get(slot);
        if (written != null) {
            return written;
        }
        return context.named(
                switch (slot) {
                    case InRegister(int number) -> "r" + number;
                    case InMemory(Polynomial address) -> "[" + address + "]";
                });
    }

    /** The same with other values in some slots, and with flags that are not known. */
    SymbolicState with(Map<Slot, Polynomial> others) {
        SymbolicState changed = new SymbolicState(context, values, Optional.empty());
        changed.values.putAll(others);
        return changed;
    }

    SymbolicState replace(String name, Polynomial value) {
        SymbolicState changed = with(Map.of());
        changed.values.replaceAll((_, old) -> old.replace(Map.of(name, value)));
        return changed;
    }

    /** What holds on both of two ways to a place. */
    SymbolicState join(SymbolicState other) {
        SymbolicState both = flags.equals(other.flags) ? copy() : with(Map.of());
        Stream.concat(slots().stream(), other.slots().stream())
                .distinct()
                .filter(slot -> !get(slot).equals(other.get(slot)))
                .forEach(slot -> both.values.put(slot, context.unknown()));
        return both;
    }

    /** Whether the last branch, which has this condition, is taken. */
    Optional<Boolean> holds(Condition condition) {
        return holds(condition, branched);
    }

    private Optional<Boolean> holds(Condition condition, Optional<Flags> sides) {
        return sides.flatMap(known -> context.magnitudes.holds(condition, known));
    }

    /** An instruction that is not {@code linked} has an immediate that a relocation fills in. */
    void run(Instruction instruction, boolean linked) {
        Operation operation = instruction.operation();
        Semantics semantics = context.semantics;
        if (operation.control() == Operation.Control.CALL || operation.equals(Operation.UNKNOWN)) {
            IntStream.range(0, semantics.generalRegisters())
                    .filter(register -> !semantics.survivesCalls(register))
                    .forEach(register -> values.put(new InRegister(register), context.unknown()));
            flags = Optional.empty();
            return;
        }
        Function<Optional<Linear>, Optional<Polynomial>> sum =
                known -> linked ? known.map(this::value) : Optional.empty();
        Optional<Formula> formula = linked ? semantics.formula(instruction) : Optional.empty();
        Optional<Polynomial> result = formula.map(this::value);
        Map<Slot, Polynomial> written = new HashMap<>();
        for (int register : operation.writes()) {
            if (formula.isPresent() && formula.get().register().equals(OptionalInt.of(register))) {
                written.put(new InRegister(register), bounded(result));
            } else if (register < semantics.generalRegisters()) {
                written.put(
                        new InRegister(register),
                        bounded(sum.apply(
                                Optional.ofNullable(operation.results().get(register)))));
            }
        }
        for (Operation.Access access : operation.accesses()) {
            Polynomial address = value(access.address());
            address.names().stream().filter(name -> address.factor(name) == 1).forEach(context.bases::add);
            if (access.writes() && Context.isKnown(address)) {
                written.put(new InMemory(address), bounded(result.or(() -> sum.apply(access.stored()))));
            }
        }
        Supplier<Optional<Flags>> own = () -> formula.filter(known -> known.kind() == Formula.Kind.DIFFERENCE)
                .map(known -> new Flags(value(known.left()), value(known.right()), true))
                .or(() -> result.or(() -> sum.apply(operation.tested()))
                        .map(tested -> new Flags(tested, Polynomial.of(0), false)));
        if (operation.isConditional()) {
            branched = operation.reads().contains(semantics.flags()) ? flags : own.get();
        }
        if (operation.writes().contains(semantics.flags())) {
            flags = own.get();
        }
        values.putAll(written);
    }

    private Polynomial bounded(Optional<Polynomial> value) {
        return value.filter(known -> known.terms().size() <= MOST_TERMS && known.degree() <= HIGHEST_DEGREE)
                .orElseGet(context::unknown);
    }

    private Polynomial value(Formula formula) {
        Polynomial left = value(formula.left());
        Polynomial right = formula.right().equals(formula.left()) ? left : value(formula.right());
        Optional<Polynomial> result =
                switch (formula.kind()) {
                    case DIFFERENCE -> Optional.of(left.minus(right));
                    case PRODUCT -> Optional.of(left.times(right));
                    case SHIFT_RIGHT -> context.magnitudes.shiftedRight(left, right);
                    case AND -> context.magnitudes.and(left, right);
                    case OR -> context.magnitudes.or(left, right);
                    case SELECTION -> Optional.of(selected(formula.condition(), left, right));
                };
        return result.orElseGet(() -> context.named(formula.kind() + "(" + left + "," + right + ")"));
    }

    private Polynomial selected(Condition condition, Polynomial left, Polynomial right) {
        return holds(condition, flags).map(holds -> holds ? right : left).orElseGet(context::unknown);
    }

    private Polynomial value(Linear sum) {
        Polynomial total = Polynomial.of(sum.constant());
        for (var term : sum.terms().entrySet()) {
            Polynomial part =
                    switch (term.getKey()) {
                        case Linear.Held(int register) -> get(new InRegister(register));
                        case Linear.Cell cell -> get(new InMemory(value(cell.address())));
                        case Linear.Data(Reference place) -> context.named("&" + place.symbol() + place.offset());
                        case Linear.Opaque _ -> context.unknown();
                    };
            total = total.plus(part.times(Polynomial.of(term.getValue())));
        }
        return total;
    }
}
