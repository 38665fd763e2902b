package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortMap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts an instruction's uops by the room that they take in the reorder buffer, which also works for microcode.
 *
 * <p>A chain of slow instructions keeps everything behind it from retiring. While a whole loop body fits in the buffer,
 * the next chain is already waiting when this one ends. One entry more, and the loop loses a pipeline's length. Each uop
 * of each copy in the body moves that step by one entry, and the time that decoding takes is hidden behind the chain.
 */
final class ReorderBuffer {
    private static final int COPIES = 8;

    /** Long microcode gets fewer copies, so that they fit. With one, a uop would move the step no more than noise does. */
    private static final int FEWEST_COPIES = 2;

    private static final int STRIDE = 16;
    private static final int LARGEST = 1100;
    private static final double LEAST_JUMP = 4;
    /** Long enough for the largest buffers to fill. */
    private static final double CHAIN_CYCLES = 160;
    /** More links than this could fill a scheduler. */
    private static final int MOST_LINKS = 24;

    private record Step(int nops, double jump) {}

    private final Core core;
    private final PortMap.Window window;
    private final double nopRate;

    ReorderBuffer(Core core, PortMap.Window window, double nopRate) {
        this.core = core;
        this.window = window;
        this.nopRate = nopRate;
    }

    /** Finds the step twice, with few and with many copies of an instruction that is one uop. */
    static Optional<PortMap.Window> learn(Core core, Profile anchor, Profile single) {
        int links = (int) Math.ceil(CHAIN_CYCLES / anchor.latency());
        IntFunction<Optional<Step>> step = copies -> step(
                core,
                nops -> new PortExperiment.Shadow(
                        anchor.key(), links, new PortExperiment.Term(single.key(), copies), nops));
        return links > MOST_LINKS
                ? Optional.empty()
                : step.apply(COPIES)
                        .flatMap(few -> step.apply(COPIES + 2 * STRIDE).flatMap(many -> {
                            double perUop = Math.rint((few.nops() - many.nops()) / (2.0 * STRIDE));
                            return perUop < 1
                                    ? Optional.empty()
                                    : Optional.of(new PortMap.Window(
                                            anchor.key(),
                                            Math.rint(anchor.latency()),
                                            few.nops() + (int) (perUop * (COPIES + links)),
                                            perUop,
                                            CycleEstimate.rounded(Math.min(few.jump(), many.jump()))));
                        }));
    }

    private static Optional<Step> step(Core core, IntFunction<PortExperiment> withNops) {
        double[] coarse =
                times(core, IntStream.iterate(STRIDE, nops -> nops < LARGEST, nops -> nops + STRIDE), withNops);
        for (int i = 2; i + 1 < coarse.length; i++) {
            double under = Math.max(coarse[i - 2], coarse[i - 1]);
            double jump = Math.min(coarse[i], coarse[i + 1]) - under;
            // Past the step the time goes on rising, but gently.
            if (jump >= LEAST_JUMP && jump > 1.5 * (coarse[i + 1] - coarse[i])) {
                double[] fine = times(core, IntStream.range(i * STRIDE, (i + 1) * STRIDE), withNops);
                return Optional.of(new Step(
                        i * STRIDE
                                + (int) Arrays.stream(fine)
                                        .filter(cycles -> cycles < under + jump / 2)
                                        .count(),
                        jump));
            }
        }
        return Optional.empty();
    }

    private static double[] times(Core core, IntStream nops, IntFunction<PortExperiment> withNops) {
        List<PortExperiment> experiments = nops.mapToObj(withNops).toList();
        Map<PortExperiment, Double> times = core.time(experiments);
        return experiments.stream()
                .mapToDouble(experiment -> times.getOrDefault(experiment, Double.NaN))
                .toArray();
    }

    /** The uops of each instruction for which the step shows clearly, given the slots that it takes. */
    Map<Profile, Integer> count(Map<Profile, Dispatch.Slots> slots) {
        List<Search> searches = slots.entrySet().stream()
                .map(entry -> new Search(entry.getKey(), entry.getValue()))
                .filter(search -> search.links <= MOST_LINKS)
                .toList();
        for (List<Search> open = searches;
                !open.isEmpty();
                open = open.stream().filter(Search::isOpen).toList()) {
            Map<PortExperiment, Double> times =
                    core.time(open.stream().map(Search::next).toList());
            open.forEach(search -> search.take(times.get(search.next())));
        }
        Map<Profile, Integer> counts = new HashMap<>();
        searches.forEach(search -> search.result().ifPresent(uops -> counts.put(search.profile, uops)));
        return counts;
    }

    /** Halves the range between room for too few uops a copy and room for enough. */
    private final class Search {
        private final Profile profile;
        private final int links;
        private final Map<Integer, Double> times = new HashMap<>();
        private final int copies;
        private final int most;
        private int tooFew;
        private int enough;
        private boolean failed;

        Search(Profile profile, Dispatch.Slots slots) {
            this.profile = profile;
            // Beyond half of the buffer, physical registers may run out first.
            int room = (int) (window.nops() / window.nopsPerUop() / 2);
            long taken = Math.max(1, Math.round(slots.count() + slots.error()) + profile.companions());
            this.copies = Math.clamp(room / taken, FEWEST_COPIES, COPIES);
            this.most = Math.clamp(taken, 1, Math.max(1, room / copies));
            double busy = copies * Math.max(profile.throughput(), slots.count() / nopRate) + profile.latency();
            this.links =
                    (int) Math.ceil(Math.max(CHAIN_CYCLES, 1.2 * (window.nops() / nopRate + busy)) / window.latency());
            this.tooFew = -1;
            this.enough = most;
        }

        private int trial() {
            return times.isEmpty() ? most : (tooFew + enough + 1) / 2;
        }

        PortExperiment next() {
            int nops = window.nops() - (int) (window.nopsPerUop() * (links + copies * (trial() + 0.5)));
            return new PortExperiment.Shadow(
                    window.anchor(), links, new PortExperiment.Term(profile.key(), copies), Math.max(0, nops));
        }

        void take(@Nullable Double cycles) {
            if (cycles == null) {
                failed = true;
                return;
            }
            int uops = trial();
            // The loop cannot beat its chain, although the difference of two loops may seem to.
            times.put(uops, Math.max(cycles, links * window.latency()));
            if (cycles > time(most) + window.jump() / 2) {
                tooFew = uops;
            } else {
                enough = uops;
            }
        }

        private double time(int uops) {
            return requireNonNull(times.get(uops));
        }

        boolean isOpen() {
            return !failed && enough - tooFew > 1;
        }

        OptionalInt result() {
            boolean stepped =
                    !failed && tooFew >= profile.companions() && time(tooFew) - time(enough) > window.jump() / 2;
            return stepped ? OptionalInt.of(enough - profile.companions()) : OptionalInt.empty();
        }
    }
}
