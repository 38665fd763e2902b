package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.measurement.Labels;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Finds the sizes of a core's buffers. Two slow chains take turns, with entries of one kind between them. While those fit, the
 * chains overlap; once they do not, the loop takes twice as long.
 */
final class Buffers {
    private static final int LINKS = 12;
    private static final int STRIDE = 16;
    private static final int LARGEST_BUFFER = 1100;
    private static final int LARGEST_QUEUE = 320;

    /** The step is at least this share of the time that overlapping chains take. */
    private static final double STEP = 0.5;

    /** A rate of retirement is a whole number to within this share. */
    private static final double WHOLE = 0.12;

    private final Probe.Timer timer;

    Buffers(Probe.Timer timer) {
        this.timer = timer;
    }

    List<CoreFigure> figures(double width) {
        // The chains still overlap by half where half of one is in the buffer, and not at all where none of it is.
        CoreFigure reorder = size(
                CoreProperty.REORDER_BUFFER,
                "NOPs",
                LARGEST_BUFFER,
                LINKS / 4 + 1,
                count -> between(Probe.EMPTY.fill(count)));
        CoreFigure stores = size(
                CoreProperty.STORE_QUEUE,
                "stores",
                LARGEST_QUEUE,
                0,
                count -> between(Probe.EMPTY.then(Piece.STORE, count)));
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
                size(
                        CoreProperty.LOAD_QUEUE,
                        "loads",
                        LARGEST_QUEUE,
                        0,
                        count -> between(Probe.EMPTY.then(Piece.LOAD, count))),
                stores);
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

    private double[] times(IntStream counts, IntFunction<Probe> probe) {
        List<Probe> probes = counts.mapToObj(probe).toList();
        Map<Probe, Double> times = timer.time(probes);
        return probes.stream()
                .mapToDouble(each -> times.getOrDefault(each, Double.NaN))
                .toArray();
    }

    /** Loops within the step are often unsteady, so the step lies between the last that is clearly before it and the first after. */
    private CoreFigure size(CoreProperty property, String what, int largest, int ownEntries, IntFunction<Probe> probe) {
        double[] coarse = times(IntStream.range(0, largest / STRIDE).map(stride -> stride * STRIDE), probe);
        for (int before = 0; before + 1 < coarse.length; before++) {
            int after = Double.isNaN(coarse[before + 1]) ? Math.min(before + 2, coarse.length - 1) : before + 1;
            int past = Math.min(after + 1, coarse.length - 1);
            double threshold = coarse[before] + STEP * coarse[0];
            double high = Double.isNaN(coarse[past]) ? coarse[after] : coarse[past];
            if (high > threshold && coarse[after] > (coarse[before] + high) / 2) {
                double middle = (coarse[before] + high) / 2;
                double[] fine = times(IntStream.rangeClosed(before * STRIDE, after * STRIDE), probe);
                int fits = IntStream.range(0, fine.length)
                        .filter(count -> fine[count] < middle)
                        .max()
                        .orElse(0);
                int full = IntStream.range(0, fine.length)
                        .filter(count -> fine[count] > middle)
                        .min()
                        .orElse(fine.length - 1);
                int count = before * STRIDE + (fits + full) / 2;
                return Math.abs(full - fits) > STRIDE / 2
                        ? new CoreFigure(property, null, "the step near " + count + " " + what + " is not sharp")
                        : new CoreFigure(
                                property,
                                (double) (count + ownEntries),
                                "two slow chains stop overlapping with " + count + " " + what + " between them");
            }
        }
        return new CoreFigure(property, null, "no number of " + what + " was seen to keep two slow chains apart");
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
        double[] times = most < 2 * STRIDE
                ? new double[] {0, 0}
                : times(
                        IntStream.of(fewest, most),
                        nops -> between(Probe.EMPTY.fill(nops).then(Piece.STORE, queued)));
        double rate = 2 * (most - fewest) / (times[1] - times[0]);
        return Math.abs(rate / Math.rint(rate) - 1) < WHOLE && Math.rint(rate) >= width && rate < 4 * width
                ? new CoreFigure(
                        CoreProperty.RETIRE_WIDTH,
                        Math.rint(rate),
                        "NOPs before a full store queue retire at " + Labels.cycles(rate) + " a cycle")
                : new CoreFigure(
                        CoreProperty.RETIRE_WIDTH,
                        null,
                        "NOPs before a full store queue did not retire at a whole rate");
    }
}
