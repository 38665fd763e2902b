package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.measurement.Labels;
import dev.exegete.ports.experiments.BufferSearch;
import dev.exegete.ports.experiments.PortHeuristics;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Finds the sizes of a core's buffers. Two slow chains take turns, with entries of one kind between them. While those fit, the
 * chains overlap; once they do not, the loop takes twice as long.
 */
record Buffers(Probe.Timer timer) {
    private static final int LINKS = 12;
    private static final int PAIRS = 7;
    private static final int STRIDE = PortHeuristics.BUFFER_STRIDE;
    private static final int LARGEST_QUEUE = 320;

    /** The step is at least this share of the time that overlapping chains take. */
    private static final double STEP = 0.5;

    private static final double LOW_STEP = 0.15;
    private static final double STEEP = 3;

    /** A rate of retirement is a whole number to within this share. */
    private static final double WHOLE = 0.12;

    List<CoreFigure> figures(double width) {
        // The chains still overlap by half where half of one is in the buffer, and not at all where none of it is.
        CoreFigure reorder = size(
                CoreProperty.REORDER_BUFFER,
                "NOPs",
                PortHeuristics.LARGEST_BUFFER,
                LINKS / 4 + 1,
                count -> between(Probe.EMPTY.fill(count)));
        CoreFigure stores = queue(CoreProperty.STORE_QUEUE, "stores", Piece.STORE);
        return List.of(
                retireWidth(reorder, stores, width),
                reorder,
                size(
                        CoreProperty.SCHEDULER,
                        "waiting instructions",
                        LARGEST_QUEUE,
                        0,
                        count -> between(
                                Probe.of(Piece.RESULT).then(Piece.WAITER, count),
                                Probe.of(Piece.OTHER_RESULT).then(Piece.OTHER_WAITER, count))),
                queue(CoreProperty.LOAD_QUEUE, "loads", Piece.LOAD),
                stores);
    }

    private CoreFigure queue(CoreProperty property, String what, Piece entry) {
        return size(property, what, LARGEST_QUEUE, 0, count -> between(Probe.EMPTY.then(entry, count)));
    }

    private static Probe between(Probe entries) {
        return between(entries, entries);
    }

    private static Probe between(Probe first, Probe second) {
        return Probe.EMPTY
                .then(Piece.SLOW, LINKS)
                .then(first)
                .then(Piece.OTHER_SLOW, LINKS)
                .then(second);
    }

    /** Loops within the step are often unsteady, so the step lies between the last that is clearly before it and the first after. */
    private CoreFigure size(CoreProperty property, String what, int largest, int ownEntries, IntFunction<Probe> probe) {
        if (!timer.has(probe.apply(1))) {
            return new CoreFigure(property, null, Question.LACKING);
        }
        BufferSearch.Step step = new BufferSearch<>(timer::time, probe)
                .find(0, largest / STRIDE, timer.slowChainsAreAlike() ? Buffers::rise : Buffers::jump)
                .orElse(null);
        if (step == null) {
            return new CoreFigure(property, null, "no number of " + what + " was seen to keep two slow chains apart");
        }
        int fits = step.fast().isEmpty() ? step.rise().first() : step.fast().getLast();
        int full = step.slow().isEmpty() ? step.rise().last() : step.slow().getFirst();
        int count = (fits + full) / 2;
        if (Math.abs(full - fits) > STRIDE / 2) {
            return new CoreFigure(property, null, "the step near " + count + " " + what + " is not sharp");
        }
        String evidence = "two slow chains stop overlapping with " + count + " " + what + " between them";
        return new CoreFigure(property, (double) (count + ownEntries), evidence);
    }

    /** The step is a ramp, which may take in a stride whose loop gave no reading. */
    private static Optional<BufferSearch.Rise> rise(double[] times, int before) {
        int after = Double.isNaN(times[before + 1]) ? Math.min(before + 2, times.length - 1) : before + 1;
        int past = Math.min(after + 1, times.length - 1);
        double low = times[before];
        double high = Double.isNaN(times[past]) ? times[after] : times[past];
        return high > low + STEP * times[0] && times[after] > (low + high) / 2
                ? Optional.of(new BufferSearch.Rise(before * STRIDE, after * STRIDE, low, high - low))
                : Optional.empty();
    }

    /** Chains of unlike lengths give a lower step. It must stand out from the slope of the entries' own time, on either side. */
    private static Optional<BufferSearch.Rise> jump(double[] times, int before) {
        if (before == 0 || before + 2 >= times.length) {
            return Optional.empty();
        }
        double height = times[before + 1] - times[before];
        double slope = Math.max(times[before] - times[before - 1], times[before + 2] - times[before + 1]);
        return height > LOW_STEP * times[0] && height > STEEP * slope
                ? Optional.of(new BufferSearch.Rise(before * STRIDE, (before + 1) * STRIDE, times[before], height))
                : Optional.empty();
    }

    /** The NOPs are a twentieth of the loop's time, so one pair of loops can be a whole slot off. */
    private static double rate(BufferSearch<Probe> search, int fewest, int most) {
        double[] times =
                search.times(IntStream.range(0, PAIRS).flatMap(less -> IntStream.of(fewest - less, most - less)));
        double[] added = IntStream.range(0, PAIRS)
                .mapToDouble(pair -> times[2 * pair + 1] - times[2 * pair])
                .filter(Double::isFinite)
                .sorted()
                .toArray();
        return added.length == 0 ? Double.NaN : 2 * (most - fewest) / added[added.length / 2];
    }

    /** The next chain waits for room in the store queue, which comes only when the NOPs before the stores have retired. */
    private CoreFigure retireWidth(CoreFigure reorder, CoreFigure stores, double width) {
        if (reorder.value() == null || stores.value() == null) {
            return new CoreFigure(
                    CoreProperty.RETIRE_WIDTH, null, "it takes the sizes of the reorder buffer and the store queue");
        }
        int queued = stores.value().intValue() + STRIDE / 2;
        int most = reorder.value().intValue() - queued - LINKS - STRIDE;
        int fewest = most / 4;
        var search = new BufferSearch<>(
                timer::time, nops -> between(Probe.EMPTY.fill(nops).then(Piece.STORE, queued)));
        double rate = most < 2 * STRIDE ? Double.NaN : rate(search, fewest, most);
        String retiring = "NOPs before a full store queue ";
        if (Math.abs(rate / Math.rint(rate) - 1) < WHOLE && Math.rint(rate) >= width && rate < 4 * width) {
            String evidence = retiring + "retire at " + Labels.cycles(rate) + " a cycle";
            return new CoreFigure(CoreProperty.RETIRE_WIDTH, Math.rint(rate), evidence);
        }
        return new CoreFigure(CoreProperty.RETIRE_WIDTH, null, retiring + "did not retire at a whole rate");
    }
}
