package dev.exegete.isa.risc;

import dev.exegete.code.AddressSpace;
import dev.exegete.llvm.Register;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** An {@link Operation} in the making. It starts with the registers that LLVM lists, and goes on to the next instruction. */
public final class OperationDraft {
    private static final int PAGE = AddressSpace.PAGE;

    private final Instance instance;
    private final RegisterNumbers numbers;
    private final long address;
    private final Optional<Reference> relocation;
    private final Set<Integer> reads;
    private final Set<Integer> writes;
    private final Set<Operation.Trait> traits = EnumSet.noneOf(Operation.Trait.class);
    private final List<Operation.Access> accesses = new ArrayList<>();
    private final Map<Integer, Linear> results = new HashMap<>();
    private final Set<Integer> masks = new TreeSet<>();
    private Operation.Control control = Operation.Control.NEXT;
    private Condition condition = Condition.OTHER;
    private Optional<Linear> tested = Optional.empty();
    private Optional<Operation.Field> field = Optional.empty();
    private Operation.Element element = Operation.Element.NONE;
    private Optional<String> refusal = Optional.empty();

    OperationDraft(Instance instance, RegisterNumbers numbers, long address, Optional<Reference> relocation) {
        this.instance = instance;
        this.numbers = numbers;
        this.address = address;
        this.relocation = relocation;
        this.reads = numbers.carrying(instance.reads());
        this.writes = numbers.carrying(instance.writes());
        reads.stream()
                .filter(number -> numbers.file(number).kind() == RiscBank.Kind.PREDICATE)
                .forEach(masks::add);
    }

    /** Where the instruction lies. */
    public long address() {
        return address;
    }

    /** What a linker has yet to put in its field. */
    public Optional<Reference> relocation() {
        return relocation;
    }

    public int number(Register register) {
        return numbers.of(register).orElseThrow();
    }

    public void reads(Register register) {
        reads.add(number(register));
    }

    public void writes(Register register) {
        writes.add(number(register));
    }

    public void mask(Register register) {
        masks.add(number(register));
    }

    /** Gives it each trait whose pattern matches its mnemonic. */
    public void traits(Map<Operation.Trait, Pattern> patterns) {
        patterns.forEach((trait, pattern) -> {
            if (pattern.matcher(instance.mnemonic()).matches()) {
                traits.add(trait);
            }
        });
    }

    public void trait(Operation.Trait trait) {
        traits.add(trait);
    }

    public void control(Operation.Control onward) {
        control = onward;
    }

    /** A conditional branch. Without a value of its own to test, it goes by the flags or by something that is no sum. */
    public void branch(Condition taken, Optional<Linear> own) {
        control = Operation.Control.CONDITIONAL;
        condition = taken;
        tested = own;
    }

    /** What it sets the flags by. */
    public void tested(Optional<Linear> value) {
        tested = value;
    }

    /** Nothing comes of a result for the zero register, or of one that is no sum. */
    public void result(OptionalInt register, Optional<Linear> value) {
        if (register.isPresent() && value.isPresent() && writes.contains(register.getAsInt())) {
            results.put(register.getAsInt(), value.get());
        }
    }

    /** It adds a step to the base of its address. */
    public void writeBack(int base, Linear step) {
        traits.add(Operation.Trait.WRITES_BACK);
        results.put(base, Linear.register(base).plus(step, 1));
    }

    public void access(Operation.Access access) {
        accesses.add(access);
    }

    /**
     * It puts an address, or the high part of one, in a register. A relocation names the whole, since the low part then reads as zero.
     *
     * @param linked the address that its bytes say; empty if they look as they do before linking
     */
    public void addressOf(OptionalInt register, OptionalLong linked) {
        long low = relocation.isEmpty() ? Math.floorMod(linked.orElse(0), PAGE) : 0;
        Reference unknown = new Reference("unlinked at " + address, 0);
        Reference place = relocation.orElse(linked.isPresent() ? new Reference("", linked.getAsLong() - low) : unknown);
        pointer(register, place, low);
    }

    /** It puts in a register the address so many bytes from a place. */
    public void pointer(OptionalInt register, Reference place, long offset) {
        if (register.isPresent()) {
            field = Optional.of(new Operation.Field(0, false, place, Operation.Field.Part.HIGH));
            result(register, Optional.of(Linear.of(new Linear.Data(place)).plus(offset)));
        }
    }

    public void element(Operation.Element kind) {
        element = kind;
    }

    public void refuse(String why) {
        refusal = Optional.of(why);
    }

    Operation operation() {
        Optional<Operation.Field> low = relocation
                .filter(_ -> control == Operation.Control.NEXT)
                .map(place -> new Operation.Field(0, false, place, Operation.Field.Part.LOW));
        return new Operation(
                instance.mnemonic(),
                control,
                condition,
                traits,
                reads,
                writes,
                accesses,
                results,
                tested,
                field.or(() -> low),
                masks,
                Set.of(),
                element,
                refusal);
    }
}
