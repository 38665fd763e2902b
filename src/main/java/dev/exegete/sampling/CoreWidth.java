package dev.exegete.sampling;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** Holds a core's calibration, and keeps checking its width against the rounds that are timed. Thread-safe. */
public final class CoreWidth {
    /**
     * What is known of a core beforehand. It only ever rules a width out.
     *
     * @param mayBeShared whether it can have a sibling thread at all
     * @param modelWidth the issue width in LLVM's model of this very CPU
     */
    public record Prior(boolean mayBeShared, OptionalInt modelWidth) {
        /** Without a sibling any steady rate is the core's own, whatever a model says: Neoverse N1's has twice its width. */
        boolean allows(double width) {
            boolean whole =
                    width >= SamplingHeuristics.SHORT_OF_WHOLE * Math.rint(width) && width <= 1.01 * Math.rint(width);
            return !mayBeShared
                    || (modelWidth.isPresent()
                            ? width
                                    > modelWidth.getAsInt()
                                            * (whole ? SamplingHeuristics.ABOVE_HALF : SamplingHeuristics.NEAR_MODEL)
                            : whole);
        }
    }

    private final Prior prior;
    private final Calibration.Memory memory;
    private Optional<Calibration> calibration;
    private FillerRates rates = new FillerRates();
    private int refutations;

    public CoreWidth(Prior prior, Calibration.Memory memory) {
        this.prior = prior;
        this.memory = memory;
        this.calibration = memory.recall();
    }

    public synchronized Optional<Calibration> calibration() {
        return calibration;
    }

    public synchronized OptionalDouble full() {
        return calibration.isPresent() ? OptionalDouble.of(calibration.get().width()) : OptionalDouble.empty();
    }

    /** How often a calibration has been dropped. A program that was built before that may have the wrong filler. */
    synchronized int refutations() {
        return refutations;
    }

    Prior prior() {
        return prior;
    }

    synchronized void adopt(Calibration learned) {
        calibration = Optional.of(learned);
        rates = new FillerRates();
        memory.remember(learned);
    }

    /** Takes in the visits of a pass. A width that they refute is raised, or else dropped until it is learned again. */
    synchronized void check(List<List<Sample>> visits) {
        if (calibration.isEmpty()) {
            return;
        }
        Calibration known = calibration.get();
        visits.forEach(rates::add);
        OptionalDouble peak = rates.peak();
        if (peak.isPresent()
                && peak.getAsDouble() > known.width() * (1 + 2 * SamplingHeuristics.ALIKE)
                && prior.allows(peak.getAsDouble())) {
            adopt(new Calibration(known.filler(), peak.getAsDouble(), known.slowCycles()));
        } else if (rates.refutes(known.width())) {
            calibration = Optional.empty();
            refutations++;
            memory.forget();
        }
    }
}
