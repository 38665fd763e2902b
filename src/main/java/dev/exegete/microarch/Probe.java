package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A loop of pieces and fillers. Its time is for the whole. */
public record Probe(List<Run> runs, Shape shape) {
    /** So many copies of a piece at an offset, or without a piece, of the filler. */
    public record Run(Optional<Piece> piece, int copies, int offset) {}

    public enum Shape {
        /** Laid end to end, so that the loop's own instructions do not count. */
        UNROLLED,
        /** The same after a warm-up, since cores throttle dense accesses to memory at first. */
        SUSTAINED,
        /** The whole body of a loop that starts a 64-byte line. Its count and its branch are in the time. */
        LOOP,
        /** The same from eight bytes before the end of a line. */
        LOOP_ACROSS_LINES;

        boolean isLoop() {
            return this == LOOP || this == LOOP_ACROSS_LINES;
        }
    }

    /** Times probes. Tests put a simulated core behind this. */
    @FunctionalInterface
    public interface Timer {
        /** Cycles for each probe that gave a figure to trust. */
        Map<Probe, Double> time(List<Probe> probes);

        /** As {@link CoreProbes#slowChainsAreAlike}. */
        default boolean slowChainsAreAlike() {
            return true;
        }

        /** Whether the instruction set has all of its pieces. One that it lacks gets no time. */
        default boolean has(Probe probe) {
            return true;
        }
    }

    static final Probe EMPTY = new Probe(List.of(), Shape.UNROLLED);

    static Probe of(Piece... pieces) {
        return EMPTY.then(Stream.of(pieces).map(piece -> new Run(Optional.of(piece), 1, 0)));
    }

    /** One copy of a piece for each offset. */
    static Probe at(Piece piece, int... offsets) {
        return EMPTY.then(IntStream.of(offsets).mapToObj(offset -> new Run(Optional.of(piece), 1, offset)));
    }

    static Probe loop(Piece piece, int copies) {
        return EMPTY.then(piece, copies).as(Shape.LOOP);
    }

    Probe then(Piece piece, int copies) {
        return then(Stream.of(new Run(Optional.of(piece), copies, 0)));
    }

    Probe fill(int copies) {
        return then(Stream.of(new Run(Optional.empty(), copies, 0)));
    }

    Probe then(Probe next) {
        return then(next.runs.stream());
    }

    private Probe then(Stream<Run> more) {
        return new Probe(Stream.concat(runs.stream(), more).toList(), shape);
    }

    Probe times(int copies) {
        return new Probe(
                Collections.nCopies(copies, runs).stream().flatMap(List::stream).toList(), shape);
    }

    Probe as(Shape other) {
        return new Probe(runs, other);
    }

    public boolean has(Piece piece) {
        return pieces().contains(piece);
    }

    Set<Piece> pieces() {
        return runs.stream().flatMap(run -> run.piece().stream()).collect(Collectors.toSet());
    }

    /** How many pieces and fillers it has. */
    int size() {
        return runs.stream().mapToInt(Run::copies).sum();
    }
}
