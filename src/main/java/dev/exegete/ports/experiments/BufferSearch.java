package dev.exegete.ports.experiments;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Finds the number of entries at which a loop stops fitting in a buffer, and its time steps up. Loops are timed a stride apart, and
 * then one entry apart across the first rise.
 *
 * @param timer cycles for each loop that gave a reading
 * @param loop the loop with so many entries
 */
public record BufferSearch<L>(Function<List<L>, Map<L, Double>> timer, IntFunction<L> loop) {
    /** The time rises by {@code jump} from {@code low}, somewhere from {@code first} to {@code last} entries. */
    public record Rise(int first, int last, double low, double jump) {}

    /** The shape that a step has in one kind of loop. */
    @FunctionalInterface
    public interface Shape {
        /** The rise at one place among times that are a stride apart, if there is one. A missing time is NaN. */
        Optional<Rise> at(double[] times, int place);
    }

    /** The numbers of entries within a rise that were timed below half its height, and above it, in order. */
    public record Step(Rise rise, List<Integer> fast, List<Integer> slow) {}

    /** Tries the strides from {@code first} up to but without {@code end}. */
    public Optional<Step> find(int first, int end, Shape shape) {
        double[] coarse = times(IntStream.range(first, end).map(stride -> stride * PortHeuristics.BUFFER_STRIDE));
        for (int place = 0; place + 1 < coarse.length; place++) {
            Optional<Rise> rise = shape.at(coarse, place);
            if (rise.isPresent()) {
                return rise.map(this::across);
            }
        }
        return Optional.empty();
    }

    private Step across(Rise rise) {
        double[] fine = times(IntStream.rangeClosed(rise.first(), rise.last()));
        double half = rise.low() + rise.jump() / 2;
        List<Integer> fast = new ArrayList<>();
        List<Integer> slow = new ArrayList<>();
        for (int place = 0; place < fine.length; place++) {
            if (!Double.isNaN(fine[place])) {
                (fine[place] < half ? fast : slow).add(rise.first() + place);
            }
        }
        return new Step(rise, fast, slow);
    }

    /** The time with each number of entries, or NaN. */
    public double[] times(IntStream entries) {
        List<L> loops = entries.mapToObj(loop).toList();
        Map<L, Double> times = timer.apply(loops);
        return loops.stream()
                .mapToDouble(each -> times.getOrDefault(each, Double.NaN))
                .toArray();
    }
}
