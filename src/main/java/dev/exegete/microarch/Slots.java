package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.scheduling.CoreProperty;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Counts the dispatch slots that instructions take, among so many fillers that nothing else limits the loop. */
record Slots(double width) {
    private static final int ROUNDS = 12;
    private static final int LENGTHS = 3;

    /** A count lies within these distances of a whole number, or is none. Stalls add to it, and noise goes either way. */
    private static final double BELOW = 0.3;

    private static final double ABOVE = 0.55;

    /** A pair that saves more slots is fused. On Skylake, branches at the end of a 32-byte block blur the count. */
    private static final double FUSED = 0.5;

    /** Pairs that take one slot run in less than this share of the time of two slots. */
    private static final double PAIRED = 0.87;

    List<Question> questions() {
        return List.of(
                fusion(CoreProperty.COMPARE_FUSION, Piece.COMPARE),
                fusion(CoreProperty.ARITHMETIC_FUSION, Piece.ARITHMETIC),
                fusion(CoreProperty.TEST_FUSION, Piece.TEST),
                fusion(CoreProperty.AND_FUSION, Piece.AND),
                fusion(CoreProperty.OR_FUSION, Piece.OR),
                fusion(CoreProperty.INCREMENT_FUSION, Piece.INCREMENT),
                fusion(CoreProperty.MEMORY_COMPARE_FUSION, Piece.MEMORY_COMPARE),
                fusion(CoreProperty.MEMORY_IMMEDIATE_FUSION, Piece.MEMORY_IMMEDIATE_COMPARE),
                Question.of(
                        CoreProperty.NOP_FUSION,
                        "a comparison and a NOP",
                        List.of(Probe.of(Piece.COMPARE, Piece.NOP)),
                        cycles -> Question.flag(cycles[0] < PAIRED * 2 / width)),
                slots(CoreProperty.LOAD_OPERATE_SLOTS, Piece.LOAD_OPERATE),
                slots(CoreProperty.INDEXED_LOAD_OPERATE_SLOTS, Piece.INDEXED_LOAD_OPERATE),
                slots(CoreProperty.INDEXED_THREE_OPERAND_SLOTS, Piece.INDEXED_THREE_OPERAND),
                slots(CoreProperty.STORE_SLOTS, Piece.STORE_AT),
                slots(CoreProperty.INDEXED_STORE_SLOTS, Piece.INDEXED_STORE_AT),
                slots(CoreProperty.THREE_PART_SUM_SLOTS, Piece.THREE_PART_SUM),
                slots(CoreProperty.UPDATE_SLOTS, Piece.UPDATE_AT),
                slots(CoreProperty.INDEXED_UPDATE_SLOTS, Piece.INDEXED_UPDATE_AT),
                Question.of(
                        CoreProperty.STACK_SYNCHRONISATION,
                        "twelve copies of the stack pointer among NOPs, and of another register",
                        List.of(reading(Piece.READ_STACK), reading(Piece.READ_OTHER)),
                        cycles -> whole(difference(cycles))));
    }

    private int padding() {
        return 3 * (int) width;
    }

    /** The slots that a round of the first loop has more than one of the second. */
    private double difference(double[] cycles) {
        return (cycles[0] - cycles[1]) * width / ROUNDS;
    }

    private static double whole(double slots) {
        double whole = Math.floor(slots + BELOW);
        return slots - whole < ABOVE ? whole : Question.UNCLEAR;
    }

    private Question fusion(CoreProperty property, Piece first) {
        List<Probe> probes = pairs(
                padding(),
                fillers -> Probe.of(first)
                        .fill(1)
                        .then(Piece.BRANCH, 1)
                        .fill(fillers - 1)
                        .times(ROUNDS),
                fillers -> Probe.of(first, Piece.BRANCH).fill(fillers).times(ROUNDS));
        return Question.of(
                property, "twelve pairs among NOPs, apart and together, at three lengths", probes, cycles -> {
                    double saved = middleDifference(cycles);
                    return saved < -FUSED ? Question.UNCLEAR : Question.flag(saved > FUSED);
                });
    }

    private Question slots(CoreProperty property, Piece piece) {
        List<Probe> probes =
                pairs(2 * (int) width, fillers -> padded(piece, fillers), fillers -> padded(Piece.ARITHMETIC, fillers));
        return Question.of(property, "twelve among NOPs and twelve additions, at three lengths", probes, cycles -> {
            double extra = whole(middleDifference(cycles));
            return extra < 0 ? Question.UNCLEAR : 1 + extra;
        });
    }

    /** A loop and its control at each length, from so many fillers on. */
    private static List<Probe> pairs(int fewest, IntFunction<Probe> loop, IntFunction<Probe> control) {
        return IntStream.range(fewest, fewest + LENGTHS)
                .boxed()
                .flatMap(fillers -> Stream.of(loop.apply(fillers), control.apply(fillers)))
                .toList();
    }

    /** A loop stalls at some lengths, and a slot is only a few percent of it, so the middle one of three counts. */
    private double middleDifference(double[] cycles) {
        return IntStream.range(0, LENGTHS)
                .mapToDouble(length -> difference(Arrays.copyOfRange(cycles, 2 * length, 2 * length + 2)))
                .sorted()
                .toArray()[LENGTHS / 2];
    }

    /** Each round has a word of its own, so that updates form no chain. */
    private static Probe padded(Piece piece, int fillers) {
        return IntStream.range(0, ROUNDS)
                .mapToObj(round -> Probe.at(piece, Long.BYTES * round).fill(fillers))
                .reduce(Probe.EMPTY.as(Probe.Shape.LOOP), Probe::then);
    }

    private Probe reading(Piece piece) {
        return Probe.of(Piece.PUSH, piece)
                .fill(padding())
                .then(Probe.of(Piece.POP, piece))
                .fill(padding())
                .times(ROUNDS / 2);
    }
}
