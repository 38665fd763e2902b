package dev.exegete.benchmark;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.input.Annotations;
import dev.exegete.isa.Abi;
import dev.exegete.isa.UserCode;
import dev.exegete.isa.UserCode.Use;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The registers and memory that user code starts with: what its annotations give, and a guess at the rest.
 *
 * <p>Registers used as addresses point at different parts of one small area, whose words all point into it again, so
 * most code needs no other memory.
 *
 * @param inferred the registers that no annotation defined
 * @param perTrip brings back pointers that would otherwise walk out of the first-level cache
 */
record InitialState(
        List<RegisterValue> registers,
        List<RegisterValue> inferred,
        List<Code> perTrip,
        AddressSpace memory,
        Bytes pattern) {
    /** The guesses, in the order that they are tried. */
    enum Guess {
        /** Small integers, and one pointer in every word of memory. */
        PLAIN,
        /** Different pointers in neighbouring words, for code that overwrites what a loaded pointer points at. */
        SCATTERED,
        /** The same with pointers for integers, for code that uses as an address what did not look like one. */
        ALL_POINTERS,
        /** Brings back pointers that annotations define, too. */
        REWOUND
    }

    /** Half of a first-level cache; {@link PageMapper} adds the other half. */
    static final int AREA_BYTES = 4 * AddressSpace.PAGE;

    private static final long AREA_ADDRESS = 0x2000_0000L;
    private static final long AREA_STEP = 1 << 24;
    private static final int SCRATCH_BYTES = 1 << 20;

    // Offsets in the area: named data, then what registers point at, then what loaded pointers point at.
    private static final int REGISTERS_FROM = 0x700;
    private static final int REGISTERS_SPAN = 0x2800;
    private static final int LOADED_FROM = 0x2e00;
    private static final int SCATTERED_WORDS = 56;

    /** Keeps 16-byte alignment when added to a pointer, and is not zero as a divisor or a shift count. */
    private static final Value SMALL = Value.of(16);

    /** Where the area will be. Its start serves for data that the code names but does not define. */
    static long area(Annotations annotations) {
        return annotations.memory().findFree(AREA_ADDRESS, AREA_STEP);
    }

    static InitialState of(
            UserCode target,
            UserCode.Routine routine,
            Annotations annotations,
            List<RegisterValue> defined,
            Guess guess) {
        long area = area(annotations);
        AddressSpace memory = annotations.memory();
        List<RegisterValue> inferred = new ArrayList<>();
        List<Register> known =
                new ArrayList<>(defined.stream().map(RegisterValue::register).toList());
        Register scratch = target.scratchPointer();
        if (scratch.overlapsAny(annotations.liveIns()) && !scratch.overlapsAny(known)) {
            long address = memory.findFree(area + AREA_STEP, AREA_STEP);
            memory = memory.with(new AddressSpace.Mapping(
                    new AddressSpace.Storage("auto-scratch", SCRATCH_BYTES, Bytes.ofHex("00")), address));
            inferred.add(new RegisterValue(scratch, Value.of(address)));
            known.add(scratch);
        }

        List<UserCode.Input> open = routine.inputs().stream()
                .filter(input -> !input.register().overlapsAny(known))
                .toList();
        List<UserCode.Input> pointers = open.stream()
                .filter(input ->
                        input.use() == Use.POINTER || (guess == Guess.ALL_POINTERS && input.use() == Use.INTEGER))
                .toList();
        for (UserCode.Input input : open) {
            inferred.add(new RegisterValue(
                    input.register(),
                    pointers.contains(input) ? pointer(area, pointers.indexOf(input), pointers.size()) : value(input)));
        }
        // Whoever gives values of their own may be asking about denormals.
        boolean guessed = annotations.memory().storages().isEmpty()
                && routine.inputs().stream()
                        .noneMatch(input ->
                                input.use() == Use.OTHER && input.register().overlapsAny(known));
        routine.floatMode()
                .filter(mode -> guessed && !mode.register().overlapsAny(known))
                .ifPresent(inferred::add);

        Bytes pattern = pattern(area, guess, target.abi());
        boolean usesArea = !pointers.isEmpty()
                || routine.code().distances().stream().anyMatch(at -> Math.abs(at.target() - area) < AREA_BYTES);
        if (routine.usesMemory() && usesArea) {
            memory = memory.with(
                    new AddressSpace.Mapping(new AddressSpace.Storage(freeName(memory), AREA_BYTES, pattern), area));
        }
        List<RegisterValue> registers =
                Stream.concat(defined.stream(), inferred.stream()).toList();
        return new InitialState(
                registers,
                List.copyOf(inferred),
                rewinds(target, routine, guess == Guess.REWOUND ? registers : inferred),
                memory,
                pattern);
    }

    private static String freeName(AddressSpace memory) {
        return Stream.iterate("auto", name -> name + "-")
                .filter(name -> memory.storages().stream()
                        .noneMatch(storage -> storage.name().equals(name)))
                .findFirst()
                .orElseThrow();
    }

    private static Value value(UserCode.Input input) {
        return switch (input.use()) {
            case INDEX -> Value.ZERO;
            case POINTER, INTEGER -> SMALL;
            case OTHER -> input.proposal();
        };
    }

    /** The middle of an equal share of the span, shifted so that no two are a whole number of pages apart. */
    private static Value pointer(long area, int index, int count) {
        return Value.of(area
                + ((REGISTERS_FROM + REGISTERS_SPAN * (2L * index + 1) / (2L * count)) & ~0xffL)
                - 0x40L * (index % 3));
    }

    private static Bytes pattern(long area, Guess guess, Abi abi) {
        int words = guess == Guess.SCATTERED || guess == Guess.ALL_POINTERS ? SCATTERED_WORDS : 1;
        return abi.struct()
                .words(LongStream.range(0, words)
                        .map(word -> area + LOADED_FROM + 64 * ((word * 11 + 5) % words))
                        .toArray())
                .bytes();
    }

    private static List<Code> rewinds(UserCode target, UserCode.Routine routine, List<RegisterValue> allowed) {
        List<Code> code = new ArrayList<>();
        for (UserCode.Input input : routine.inputs()) {
            if (input.advances() && routine.usesMemory() && (input.use() == Use.POINTER || input.use() == Use.INDEX)) {
                allowed.stream()
                        .filter(start -> start.register() == input.register())
                        .flatMap(start ->
                                target.rewind(start.register(), start.value().word(0)).stream())
                        .forEach(code::add);
            }
        }
        return List.copyOf(code);
    }
}
