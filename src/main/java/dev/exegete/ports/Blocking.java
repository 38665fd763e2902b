package dev.exegete.ports;

import dev.exegete.measurement.PortMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The experiment that keeps some ports busy with a blocker, and sees how much longer one more instruction makes it. */
record Blocking(PortExperiment.Mix mix, int ports, int cycles, double throughput) {

    private static final int LEAST_CYCLES = 4;
    private static final int BODY = 96;
    private static final double ERROR = 0.004;
    private static final double MARGIN = 1.25;
    private static final double NOISE_CYCLES = 0.15;

    /** Whether a blocker of so many ports leaves the front end any room. One that does not shows only slots. */
    static boolean leavesRoom(int ports, double width) {
        return ports < PortHeuristics.BELOW_WIDTH * width;
    }

    /** Enough blockers that neither the instruction's own limits nor the front end is the bottleneck. */
    static Blocking of(Profile subject, double slots, String blocker, int ports, double width) {
        double frontEnd = (slots + subject.companions()) / (PortHeuristics.BELOW_WIDTH * width - ports);
        int cycles = (int) Math.ceil(Math.max(
                Math.max(LEAST_CYCLES, frontEnd), Math.max(2 * subject.throughput() - 0.1, subject.recurrence() / 2)));
        List<PortExperiment.Term> terms =
                List.of(new PortExperiment.Term(subject.key(), 1), new PortExperiment.Term(blocker, cycles * ports));
        return new Blocking(
                new PortExperiment.Mix(terms, 0, Math.clamp(BODY / (cycles * ports), 3, 6), 0),
                ports,
                cycles,
                subject.throughput());
    }

    /** How far noise can move a reading, in uops. */
    double error() {
        return ERROR * cycles * ports;
    }

    /** The most uops that could not avoid the blocker's ports; empty if it was disturbed by more than {@code stall} cycles. */
    OptionalDouble uops(@Nullable Double time, int stall) {
        return time == null || isDisturbed(time - cycles - stall, throughput)
                ? OptionalDouble.empty()
                : OptionalDouble.of(Math.max(0, (time - cycles) * ports));
    }

    /** Whether a copy added more time to a stream than it takes alone, which nothing that they share can cause. */
    static boolean isDisturbed(double added, double throughput) {
        return added > MARGIN * throughput + NOISE_CYCLES;
    }

    /** The same stream with NOPs in place of the instruction, if it is so near the core's width that those may slow it. */
    Optional<PortExperiment.Mix> control(double slots, PortMap map) {
        return Optional.of(new PortExperiment.Mix(
                        mix.terms().subList(1, 2),
                        (int) Math.round(slots * map.nopRate() / map.width()),
                        mix.rounds(),
                        0))
                .filter(_ -> ports > PortHeuristics.NEAR_WIDTH * map.width());
    }
}
