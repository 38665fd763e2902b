package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** A core whose ports, uops and intervals are known, and whose readings are noisy. */
final class SimulatedPorts implements Core {
    /** One cycle on any of some ports, so long after the instruction's register inputs are ready. */
    record Uop(int ports, int at) {}

    /**
     * An instruction.
     *
     * @param entries what it takes in the reorder buffer
     * @param divider how long it holds the divider
     */
    record Truth(
            String name,
            Profile.Shape shape,
            PortMap.Access access,
            int slots,
            int entries,
            List<Uop> uops,
            int latency,
            int divider) {}

    static final int LOAD_CYCLES = 6;

    private static final int PIPELINE = 14;
    /** The burst is set off this much later than the fuse's latency says. */
    private static final int BYPASS = 1;

    private final int width;
    private final int buffer;
    private final int loads;
    private final Random random;
    private final Map<String, Truth> truths = new LinkedHashMap<>();

    SimulatedPorts(int width, int buffer, int loads, List<Truth> instructions, long seed) {
        this.width = width;
        this.buffer = buffer;
        this.loads = loads;
        this.random = new Random(seed);
        instructions.forEach(truth -> truths.put(truth.name(), truth));
    }

    /** What a sweep of this core would give. */
    List<Profile> profiles() {
        return truths.values().stream()
                .map(truth -> new Profile(
                        truth.name(),
                        truth.shape(),
                        truth.access(),
                        cycles(List.of(new PortExperiment.Term(truth.name(), 1)), 0),
                        true,
                        truth.latency(),
                        0,
                        truth.access() == PortMap.Access.LOAD && truth.latency() > 0
                                ? new PortUsage.Span(LOAD_CYCLES, LOAD_CYCLES, LOAD_CYCLES)
                                : null,
                        0,
                        Optional.empty(),
                        truth.latency()))
                .toList();
    }

    @Override
    public Set<Side> sides(String key) {
        return Set.of(Side.GENERAL);
    }

    @Override
    public Map<PortExperiment, Double> time(Collection<? extends PortExperiment> experiments) {
        Map<PortExperiment, Double> times = new HashMap<>();
        for (PortExperiment experiment : experiments) {
            double cycles =
                    switch (experiment) {
                        // One first order in fifty falls into a poor rhythm.
                        case PortExperiment.Mix mix ->
                            cycles(mix.terms(), mix.nops())
                                    * (mix.nops() == 0 && mix.attempt() == 0 && random.nextInt(50) == 0 ? 1.05 : 1);
                        case PortExperiment.Shadow shadow -> shadow(shadow);
                        case PortExperiment.Burst burst -> burst(burst);
                    };
            times.put(experiment, cycles * (1 + 0.002 * random.nextGaussian()));
        }
        return times;
    }

    private Truth truth(String key) {
        return requireNonNull(truths.get(key));
    }

    /** Tries every subset of the ports, which is slow but has nothing in common with the code under test. */
    private double cycles(List<PortExperiment.Term> terms, int nops) {
        double slots = nops;
        double divider = 0;
        int used = 0;
        for (PortExperiment.Term term : terms) {
            slots += term.count() * truth(term.key()).slots();
            divider += term.count() * truth(term.key()).divider();
            used |= truth(term.key()).uops().stream().mapToInt(Uop::ports).reduce(0, (a, b) -> a | b);
        }
        double most = Math.max(slots / width, divider);
        for (int subset = used; subset > 0; subset = (subset - 1) & used) {
            double confined = 0;
            for (PortExperiment.Term term : terms) {
                for (Uop uop : truth(term.key()).uops()) {
                    confined += (uop.ports() & ~subset) == 0 ? term.count() : 0;
                }
            }
            most = Math.max(most, confined / Integer.bitCount(subset));
        }
        return most;
    }

    private double shadow(PortExperiment.Shadow shadow) {
        int over = shadow.links()
                + shadow.nops()
                + shadow.subject().count() * truth(shadow.subject().key()).entries()
                - buffer;
        return shadow.links() * truth(shadow.anchor()).latency() + (over >= 0 ? PIPELINE + (double) over / width : 0);
    }

    private double burst(PortExperiment.Burst burst) {
        Truth subject = truth(burst.subject());
        int fuse = truth(burst.fuse()).latency();
        int taken = truth(burst.burst().key()).uops().getFirst().ports();
        int start = fuse + BYPASS - burst.steps();
        int end = start + burst.burst().count() / Integer.bitCount(taken);
        int delay = subject.uops().stream()
                .filter(uop ->
                        uop.ports() != loads && (uop.ports() & ~taken) == 0 && uop.at() >= start && uop.at() < end)
                .mapToInt(uop -> end - uop.at())
                .max()
                .orElse(0);
        return burst.steps() + subject.latency() + delay + fuse;
    }
}
