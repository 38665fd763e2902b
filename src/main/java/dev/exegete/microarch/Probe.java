package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A loop of pieces and fillers. Its time is for the whole. */
public record Probe(List<Run> runs) {
    /** So many copies of a piece, or without one, of the filler. */
    public record Run(Optional<CoreProbes.Piece> piece, int copies) {}

    /** Times probes. Tests put a simulated core behind this. */
    @FunctionalInterface
    public interface Timer {
        /** Cycles for each probe that gave a figure to trust. */
        Map<Probe, Double> time(List<Probe> probes);
    }

    static final Probe EMPTY = new Probe(List.of());

    static Probe of(CoreProbes.Piece... pieces) {
        return new Probe(
                Stream.of(pieces).map(piece -> new Run(Optional.of(piece), 1)).toList());
    }

    Probe then(CoreProbes.Piece piece, int copies) {
        return then(new Probe(List.of(new Run(Optional.of(piece), copies))));
    }

    Probe fill(int copies) {
        return then(new Probe(List.of(new Run(Optional.empty(), copies))));
    }

    Probe then(Probe next) {
        return new Probe(Stream.concat(runs.stream(), next.runs.stream()).toList());
    }

    Probe times(int copies) {
        return Collections.nCopies(copies, this).stream().reduce(EMPTY, Probe::then);
    }

    public boolean has(CoreProbes.Piece piece) {
        return runs.stream().anyMatch(run -> run.piece().equals(Optional.of(piece)));
    }
}
