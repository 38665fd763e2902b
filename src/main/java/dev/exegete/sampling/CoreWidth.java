package dev.exegete.sampling;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Holds a core's calibration. Only the {@link Calibrator} changes it: code under test can slow the reference chain, which makes
 * the filler seem faster, so the rounds beside it do no more than ask for a check. Thread-safe.
 */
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
            return !mayBeShared
                    || reachesModel(width)
                    || (isWhole(width) && width > SamplingHeuristics.ABOVE_HALF * modelWidth.orElse(0));
        }

        /** Whether a steady sibling explains a rate below the stored width better than a false store does. */
        boolean blamesSibling(double rate, double stored) {
            boolean half = Math.abs(2 * rate / stored - 1) <= 2 * SamplingHeuristics.QUIET_TOLERANCE;
            boolean exact = Math.abs(stored - Math.rint(stored)) <= SamplingHeuristics.QUIET_TOLERANCE * stored;
            return mayBeShared && (reachesModel(rate) ? isWhole(stored) && !isWhole(rate) : exact || half);
        }

        private boolean reachesModel(double width) {
            return modelWidth.isPresent() && width > SamplingHeuristics.NEAR_MODEL * modelWidth.getAsInt();
        }

        private static boolean isWhole(double width) {
            return width >= SamplingHeuristics.SHORT_OF_WHOLE * Math.rint(width) && width <= 1.01 * Math.rint(width);
        }
    }

    private final Prior prior;
    private final Calibration.Memory memory;
    private Optional<Calibration> calibration;
    private FillerRates besideCode = new FillerRates();

    /** The width that the reference loops have reached since this process began. No lower one is believed after it. */
    private double reached;

    public CoreWidth(Prior prior, Calibration.Memory memory) {
        this.prior = prior;
        this.memory = memory;
        this.calibration =
                memory.recall().filter(stored -> prior.modelWidth().isEmpty() || prior.allows(stored.width()));
    }

    synchronized Optional<Calibration> calibration() {
        return calibration;
    }

    synchronized boolean isConfirmed() {
        return reached > 0;
    }

    /** Whether a steady rate of the reference loops could be the core's width. */
    synchronized boolean admits(double rate) {
        double known = calibration.map(Calibration::width).orElse(0.0);
        return prior.allows(rate)
                && rate >= reached * (1 - SamplingHeuristics.ALIKE)
                && (rate >= known || !prior.blamesSibling(rate, known));
    }

    /** Takes in a visit from a process that runs code under test. */
    synchronized void observe(List<Sample> visit) {
        besideCode.add(visit);
    }

    /** Whether such visits have been faster than the width. They are forgotten once they have said so. */
    synchronized boolean takeSurprise() {
        boolean surprised =
                calibration.isPresent() && besideCode.exceeds(calibration.get().width());
        if (surprised) {
            besideCode = new FillerRates();
        }
        return surprised;
    }

    /** The reference loops have run at this width, which may be the one that is held. */
    synchronized void adopt(Calibration seen) {
        reached = Math.max(reached, seen.width());
        if (calibration.filter(seen::isLike).isEmpty()) {
            calibration = Optional.of(seen);
            besideCode = new FillerRates();
            memory.remember(seen);
        }
    }

    /** The reference loops have beaten the width, and shown no other. */
    synchronized void drop() {
        calibration.ifPresent(beaten -> reached = beaten.width());
        calibration = Optional.empty();
        memory.forget();
    }
}
