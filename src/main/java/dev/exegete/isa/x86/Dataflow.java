package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.UserCode;
import dev.exegete.isa.UserCode.Use;
import dev.exegete.isa.x86.DecodedFacts.Access;
import dev.exegete.isa.x86.X86Registers.Place;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds which registers user code reads before writing them, and what it uses them for. */
final class Dataflow {
    /** About 1 as a double, and 1 and 1.875 as two floats. */
    private static final Value NUMBERS = Value.of(0x3ff0_0000_3f80_0000L);

    private static final int X87_DEPTH = 4;
    private static final Value FLUSH_DENORMALS = Value.of(0x9fc0);
    private static final Place STACK = DecodedFacts.storage(RegisterFile.GENERAL, X86Registers.RSP);

    private static final Map<String, Integer> SEGMENTS = new TreeMap<>(
            Map.of("FS", com.github.icedland.iced.x86.Register.FS, "GS", com.github.icedland.iced.x86.Register.GS));

    private final List<DecodedFacts> code;
    private final boolean whole;
    private final X86Registers registers;
    private final Set<String> features;
    private final Set<Place> live = new LinkedHashSet<>();
    private final Set<Place> written = new HashSet<>();
    private final Map<Place, Use> uses = new HashMap<>();
    private boolean readsFlags;

    /** If the instructions are not the {@code whole} code, the rest may use any general register. */
    Dataflow(List<Instruction> instructions, boolean whole, X86Registers registers, Set<String> features) {
        this.code = instructions.stream().map(DecodedFacts::of).toList();
        this.whole = whole;
        this.registers = registers;
        this.features = features;
        forwards();
        // Twice, since one copy's results are the next one's inputs.
        for (int copy = 0; copy < 2; copy++) {
            Map<Place, Use> atStart = new HashMap<>(uses);
            code.reversed().forEach(this::backwards);
            atStart.forEach(uses::putIfAbsent);
        }
    }

    private void forwards() {
        boolean straight = code.stream()
                .limit(Math.max(0, code.size() - 1))
                .allMatch(facts -> facts.decoded().getFlowControl() == FlowControl.NEXT);
        int flagsSet = 0;
        for (DecodedFacts facts : code) {
            facts.registers().forEach((place, access) -> {
                if (access.reads() && !(straight && written.contains(place))) {
                    live.add(place);
                }
            });
            facts.registers().forEach((place, access) -> {
                if (access.writes()) {
                    written.add(place);
                }
            });
            readsFlags |= (facts.decoded().getRflagsRead() & ~flagsSet) != 0;
            flagsSet |= straight ? facts.decoded().getRflagsModified() : 0;
        }
        if (!whole) {
            IntStream.range(0, features.contains("egpr") ? 32 : 16)
                    .forEach(number -> live.add(DecodedFacts.storage(RegisterFile.GENERAL, number)));
            readsFlags = true;
        }
    }

    /** Carries "is used as an address" from each instruction's result back to its sources. */
    private void backwards(DecodedFacts facts) {
        Instruction instruction = facts.decoded();
        Optional<Place> result = operand(instruction, 0)
                .filter(place ->
                        facts.registers().getOrDefault(place, Access.NONE).writes());
        Optional<Use> wanted = result.map(uses::get);
        facts.registers().forEach((place, access) -> {
            if (access.writes() && !access.reads()) {
                uses.remove(place);
            }
        });
        int mnemonic = instruction.getMnemonic();
        if (mnemonic == Mnemonic.LEA) {
            wanted.ifPresent(use -> address(instruction.getMemoryBase(), instruction.getMemoryIndex(), use));
        } else if (mnemonic == Mnemonic.MOV
                || mnemonic == Mnemonic.MOVSXD
                || mnemonic == Mnemonic.XCHG
                || instruction.getConditionCode() != 0) {
            wanted.ifPresent(use -> operand(instruction, 1).ifPresent(source -> mark(source, use)));
        }
        facts.memory().forEach(use -> mark(DecodedFacts.storage(RegisterFile.GENERAL, use.base()), Use.POINTER));
        if (mnemonic != Mnemonic.LEA) {
            DecodedFacts.storage(instruction.getMemoryIndex()).ifPresent(index -> mark(index, Use.INDEX));
        }
    }

    private void address(int base, int index, Use use) {
        DecodedFacts.storage(base).ifPresent(place -> mark(place, use));
        DecodedFacts.storage(index).ifPresent(place -> mark(place, Use.INDEX));
    }

    private void mark(Place place, Use use) {
        uses.merge(place, use, (old, next) -> old == Use.POINTER ? old : next);
    }

    private static Optional<Place> operand(Instruction instruction, int number) {
        return number < instruction.getOpCount() && instruction.getOpKind(number) == OpKind.REGISTER
                ? DecodedFacts.storage(instruction.getOpRegister(number))
                : Optional.empty();
    }

    UserCode.Routine routine(Code.Raw raw, Bytes own, List<String> notes) {
        List<UserCode.Input> inputs = new ArrayList<>();
        live.stream()
                .filter(place -> place.file() != RegisterFile.X87)
                .map(this::input)
                .flatMap(Optional::stream)
                .forEach(inputs::add);
        if (uses(RegisterFile.X87)) {
            IntStream.range(0, X87_DEPTH).forEach(depth -> inputs.add(other(registers.named("ST" + depth), X87.ONE)));
        }
        SEGMENTS.forEach((name, prefix) -> {
            if (any(instruction -> instruction.getSegmentPrefix() == prefix) && features.contains("fsgsbase")) {
                inputs.add(new UserCode.Input(registers.named(name), Use.POINTER, false, Value.ZERO));
            }
        });
        Access memory = code.stream().map(DecodedFacts::anyMemory).reduce(new Access(!whole, !whole), Access::and);
        return new UserCode.Routine(
                raw,
                own,
                Math.max(1, code.size()),
                (int) code.stream()
                        .filter(facts -> facts.uses(RegisterFile.VECTOR)
                                || !facts.anyMemory().equals(Access.NONE))
                        .count(),
                notes,
                List.copyOf(inputs),
                Stream.concat(live.stream(), written.stream())
                        .map(registers::at)
                        .toList(),
                memory.reads(),
                memory.writes(),
                readsFlags,
                uses(RegisterFile.VECTOR)
                        ? Optional.of(new RegisterValue(registers.named("MXCSR"), FLUSH_DENORMALS))
                        : Optional.empty());
    }

    /** Empty for a register that this CPU lacks; the instruction that reads it will fault. */
    private Optional<UserCode.Input> input(Place storage) {
        Place place = storage.file() == RegisterFile.VECTOR
                ? new Place(storage.file(), storage.number(), vectorBytes())
                : storage;
        if (!features.contains(place.feature())) {
            return Optional.empty();
        }
        Register register = registers.at(place);
        Use use = storage.equals(STACK) ? Use.POINTER : uses.getOrDefault(storage, Use.INTEGER);
        if (place.file() == RegisterFile.MASK) {
            return Optional.of(other(register, Value.ONES));
        }
        if (place.file() != RegisterFile.GENERAL) {
            return Optional.of(other(register, use == Use.INDEX ? Value.ZERO : NUMBERS));
        }
        boolean divides = any(
                instruction -> instruction.getMnemonic() == Mnemonic.DIV || instruction.getMnemonic() == Mnemonic.IDIV);
        if (divides && place.number() == X86Registers.RDX && use == Use.INTEGER) {
            return Optional.of(other(register, Value.ZERO)); // The high half of a dividend.
        }
        return Optional.of(new UserCode.Input(register, use, written.contains(storage), Value.ZERO));
    }

    /** The widest vector that the code names, so that set-up dirties no upper half that the code leaves clean. */
    private int vectorBytes() {
        return code.stream().mapToInt(DecodedFacts::widestVector).max().orElse(16);
    }

    private static UserCode.Input other(Register register, Value value) {
        return new UserCode.Input(register, Use.OTHER, false, value);
    }

    private boolean uses(RegisterFile kind) {
        return code.stream().anyMatch(facts -> facts.uses(kind));
    }

    private boolean any(Predicate<Instruction> test) {
        return code.stream().map(DecodedFacts::decoded).anyMatch(test);
    }
}
