package dev.exegete.sampling;

import dev.exegete.code.Snippet;
import dev.exegete.harness.ClockLoops;
import dev.exegete.isa.Frames;
import java.util.Optional;

/**
 * What has been learned of one kind of core.
 *
 * @param filler which of the target's fillers it runs fastest
 * @param width how many of those it runs in a cycle when no other thread shares it
 * @param slowCycles what a step of the target's slow chain takes; zero if that is no whole number, or there is none
 */
public record Calibration(int filler, double width, int slowCycles) {
    /** Where calibrations are kept from one run to the next. */
    public interface Memory {
        Optional<Calibration> recall();

        void remember(Calibration calibration);

        void forget();
    }

    public Calibration {
        if (filler < 0 || !(width > 0) || slowCycles < 0) {
            throw new IllegalArgumentException("not a calibration");
        }
    }

    boolean isLike(Calibration other) {
        return filler == other.filler
                && slowCycles == other.slowCycles
                && Math.abs(width / other.width - 1) <= SamplingHeuristics.ALIKE;
    }

    public ClockLoops loops(Frames frames) {
        Snippet chosen = frames.fillers().get(Math.min(filler, frames.fillers().size() - 1));
        return slowCycles > 0 && frames.slowChain().isPresent()
                ? new ClockLoops(frames.slowChain().get(), slowCycles, chosen)
                : new ClockLoops(frames.referenceChain(), 1, chosen);
    }
}
