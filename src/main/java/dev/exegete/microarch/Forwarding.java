package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.scheduling.CoreProperty;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds how a stored value reaches a load of it. A core that renames memory hands it over in a register, but may track only a few
 * pairs, so the size of the loop counts.
 */
final class Forwarding {
    /** No load from the cache or the store queue is so quick, in cycles. */
    private static final double RENAMED = 2.5;

    private static final List<Integer> PAIRS =
            List.of(1, 2, 4, 8, 12, 16, 20, 24, 28, 32, 48, 64, CoreProperty.MOST_RENAMED_PAIRS);
    private static final List<Integer> DISTANCES = List.of(1, 2, 4, 6, 8, 12, 16, 24, 32, 48);

    /** Their chain takes longer than the most stores that lie between a pair. */
    private static final int PRODUCTS = 24;

    private static final int FEW = 4;
    private static final int MANY = 64;
    private static final int RINGS = 96;
    private static final Probe PRODUCT = Probe.of(Piece.PRODUCT);

    private Forwarding() {}

    static List<Question> questions() {

        return List.of(
                chain(CoreProperty.STORE_FORWARDING, "rings of a store and a load", Piece.FORWARD, RINGS),
                Question.cycles(
                        CoreProperty.VECTOR_STORE_FORWARDING,
                        "a ring of a store and a load",
                        Probe.of(Piece.VECTOR_FORWARD)),
                Question.cycles(
                        CoreProperty.FAILED_FORWARDING,
                        "a ring of a store and a wider load",
                        Probe.of(Piece.WIDER_LOAD)),
                reload(CoreProperty.MEMORY_RENAMING, Piece.NEAR_FORWARD, cycles -> Question.flag(cycles < RENAMED)),
                reload(CoreProperty.RELOAD_LATENCY, Piece.NEAR_FORWARD),
                reload(CoreProperty.FAR_RELOAD_LATENCY, Piece.FORWARD),
                reload(CoreProperty.ALIASED_RELOAD_LATENCY, Piece.ALIASED_FORWARD),
                reload(CoreProperty.RELOAD_LATENCY_32, Piece.FORWARD_32),
                reload(CoreProperty.RELOAD_LATENCY_8, Piece.FORWARD_8),
                reload(CoreProperty.INDEXED_RELOAD_LATENCY, Piece.INDEXED_FORWARD),
                reload(CoreProperty.STACK_RELOAD_LATENCY, Piece.STACK_FORWARD),
                reload(CoreProperty.PUSH_POP_LATENCY, Piece.PUSH_POP),
                chain(CoreProperty.UPDATE_LATENCY, "updates", Piece.UPDATE_AT, FEW),
                chain(CoreProperty.UNROLLED_UPDATE_LATENCY, "updates", Piece.UPDATE_AT, MANY),
                chain(CoreProperty.UPDATE_LATENCY_8, "updates of a byte", Piece.BYTE_UPDATE_AT, FEW),
                renamedPairs(CoreProperty.RENAMED_PAIRS, Piece.NEAR_FORWARD),
                renamedPairs(CoreProperty.STACK_RENAMED_PAIRS, Piece.STACK_FORWARD),
                new Ladder(
                                CoreProperty.RENAMING_DISTANCE,
                                "stores may lie within a renamed pair",
                                DISTANCES,
                                Forwarding::apart,
                                Probe.loop(Piece.PRODUCT, PRODUCTS))
                        .question((_, cycles, products) -> cycles - products < RENAMED, true));
    }

    /** The product keeps the ring slower than the ports and the loop's branch, so that a latency of zero shows. */
    private static Probe pairs(Piece pair, int count) {
        return Probe.of(pair, Piece.PRODUCT).times(count).as(Probe.Shape.LOOP);
    }

    private static Question reload(CoreProperty property, Piece pair) {
        return reload(property, pair, cycles -> cycles);
    }

    private static Question reload(CoreProperty property, Piece pair, DoubleUnaryOperator formula) {
        return Question.of(
                property,
                "a loop of a store, its reload and a product, and the product",
                List.of(pairs(pair, 1), PRODUCT),
                cycles -> formula.applyAsDouble(cycles[0] - cycles[1]));
    }

    private static Question chain(CoreProperty property, String what, Piece link, int count) {
        return Question.of(
                property,
                "a loop of " + count + " " + what,
                List.of(Probe.loop(link, count)),
                cycles -> cycles[0] / count);
    }

    private static Question renamedPairs(CoreProperty property, Piece pair) {
        return new Ladder(property, "pairs in a loop are renamed", PAIRS, count -> pairs(pair, count), PRODUCT)
                .question((count, cycles, product) -> cycles / count - product < RENAMED, true);
    }

    private static Probe apart(int stores) {
        return Probe.of(Piece.SPILL)
                .then(Probe.at(
                        Piece.STORE_AT,
                        IntStream.range(0, stores)
                                .map(store -> Long.BYTES * store)
                                .toArray()))
                .then(Piece.RELOAD, 1)
                .then(Piece.PRODUCT, PRODUCTS)
                .as(Probe.Shape.LOOP);
    }
}
