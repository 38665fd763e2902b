package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Median;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Repeatability;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Reading;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes one figure of a loop's times at several addresses and in several processes.
 *
 * <p>A short loop can keep to one of a few speeds for the life of a process, and to another in the next, at the same address: on Zen 5
 * to 1 cycle or to 2, in a native program too. It can lose time so but never gain any. So only its fastest speed repeats, and that is
 * the figure; the interval covers the others.
 */
final class Placements {
    /** A loop is timed at its own address, and so many bytes on: whole lines, into other sets of every cache and predictor. */
    static final List<Integer> SHIFTS = List.of(0, 13 * 64, 26 * 64, 39 * 64);

    /** Two speeds are told apart from this factor on. */
    private static final double APART = 1.05;

    /** So many processes must agree on a speed, unless two steady ones do. */
    private static final int WITNESSES = 3;

    /** Without any steady address, the speeds that they agree on must hold this share of all processes. */
    private static final double MOST = 0.6;

    /** How far the median of a process may be from that of the next at one speed. */
    private static final double MARGIN = 0.01;

    /** What came of a loop at one address, and the processes whose figures mean anything. */
    record Placed(Trial trial, List<Repeatability.Vote> votes) {
        /** Of a reading for one iteration, and its trial. */
        static Placed of(Trial trial, Reading reading) {
            boolean counts = trial.status() == Status.MEASURED
                    || trial.reason() == Reason.NOT_REPEATABLE
                    || trial.reason() == Reason.SPREAD
                    || trial.reason() == Reason.NOT_LINEAR;
            List<Repeatability.Vote> votes =
                    reading.timed().map(seen -> seen.processes().processes()).orElse(List.of());
            return new Placed(
                    trial,
                    votes.stream()
                            .filter(vote -> counts && vote.cycles().isPresent())
                            .toList());
        }
    }

    private Placements() {}

    /** One for each of {@link #SHIFTS}, or for the first alone, and as many again for each further round. */
    static Trial combined(List<Placed> placed) {
        List<Trial> trials = placed.stream().map(Placed::trial).toList();
        Repeatability seen = new Repeatability(
                placed.stream().flatMap(each -> each.votes().stream()).toList());
        // Beyond the first-level cache, times vary by themselves.
        Repeatability votes = placed.size() > 1 ? seen.reconciled() : seen;
        List<Double> all =
                votes.figures().stream().filter(cycles -> cycles > 0).sorted().toList();
        List<Double> steady = new Repeatability(votes.processes().stream()
                        .filter(Repeatability.Vote::steady)
                        .toList())
                .figures();
        List<Double> confirmed = all.stream()
                .filter(cycles -> alike(all, cycles).size() >= WITNESSES
                        || alike(steady, cycles).size() > 1)
                .toList();
        boolean anySteady = trials.stream().anyMatch(trial -> trial.trusted().isPresent());
        if (confirmed.isEmpty() || (!anySteady && confirmed.size() < MOST * all.size())) {
            return trials.stream()
                    .filter(trial -> trial.trusted().isEmpty())
                    .findFirst()
                    .orElse(trials.getFirst());
        }
        List<Double> fastest = confirmed.stream()
                .filter(cycles -> cycles < APART * confirmed.getFirst())
                .toList();
        double cycles = Median.of(fastest, Double::doubleValue);
        Trial nearest = trials.stream()
                .filter(trial -> trial.estimate() != null)
                .min(Comparator.comparingDouble(
                        trial -> Math.abs(requireNonNull(trial.estimate()).cycles() - cycles)))
                .orElseThrow();
        CycleEstimate own = requireNonNull(nearest.estimate());
        // The next run may confirm a speed that only one process has shown in this.
        double low = Math.min(all.getFirst(), cycles) * (1 - MARGIN);
        double high = confirmed.getLast() * (1 + MARGIN);
        int samples = trials.stream()
                .flatMap(trial -> Stream.ofNullable(trial.estimate()))
                .mapToInt(CycleEstimate::samples)
                .sum();
        var spread = new CycleEstimate.Spread(requireNonNull(own.spread()).within(), all);
        var figure = new CycleEstimate(cycles, low, high, own.kind(), samples, own.clock(), spread, own.experiment());
        Trial measured = Trial.of(Status.MEASURED, figure, nearest.evidence());
        if (confirmed.getLast() < APART * cycles) {
            return measured;
        }
        double slow = Median.of(alike(all, confirmed.getLast()), Double::doubleValue);
        return measured.with(
                figure,
                "it has two speeds, " + Labels.cycles(cycles) + " and " + Labels.cycles(slow) + " cycles, and "
                        + (addressDecides(placed)
                                ? "where in a page its code lies decides"
                                : "keeps to either for the life of a process, even at one address"));
    }

    /** Whether some processes differ so much that more of them may show a faster speed. */
    static boolean differ(List<Placed> placed) {
        DoubleSummaryStatistics speeds = placed.stream()
                .flatMap(each -> each.votes().stream())
                .mapToDouble(vote -> vote.cycles().orElseThrow())
                .summaryStatistics();
        return speeds.getMax() > APART * speeds.getMin();
    }

    private static boolean addressDecides(List<Placed> placed) {
        return IntStream.range(0, SHIFTS.size())
                .noneMatch(place -> differ(IntStream.range(0, placed.size())
                        .filter(at -> at % SHIFTS.size() == place)
                        .mapToObj(placed::get)
                        .toList()));
    }

    private static List<Double> alike(List<Double> all, double cycles) {
        return all.stream().filter(other -> Repeatability.agree(other, cycles)).toList();
    }
}
