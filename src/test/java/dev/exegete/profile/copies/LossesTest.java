package dev.exegete.profile.copies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;

class LossesTest {
    private static final double MANY_COLD = 0.1;
    private static final double MANY_SURPRISES = 0.1;

    /** The filter on lookups of the trials: 52.3 cycles as found, 17.9 with warm lines and 2.5 once learned, for ten instructions. */
    @Test
    void warmLinesSaveFirstAndLearnedBranchesThen() {
        Losses losses = Losses.of(
                        new Replay(5.0, 1.79, 0.25, MANY_SURPRISES, 100), 1, OptionalDouble.of(5.23), MANY_COLD)
                .orElseThrow();
        assertThat(losses.cache()).isCloseTo(3.44, within(1e-9));
        assertThat(losses.branches()).isCloseTo(1.54, within(1e-9));
        assertThat(losses.base()).isCloseTo(0.25, within(1e-9));
    }

    @Test
    void aBusyHostIsNoCacheMissWhereFlushingChangesNothing() {
        assertThat(Losses.of(new Replay(0.51, 0.5, 0.5, 0, 100), 1, OptionalDouble.of(0.9), MANY_COLD))
                .contains(new Losses(0.5, 0, 0));
    }

    @Test
    void repeatsThatHelpCodeWithNoSurpriseAreNoMisprediction() {
        assertThat(Losses.of(new Replay(1, 1, 0.5, 0, 100), 1, OptionalDouble.of(1), 0))
                .contains(new Losses(1, 0, 0));
    }

    @Test
    void linesThatCouldMissButDoNotCostNothing() {
        assertThat(Losses.of(new Replay(5, 0.5, 0.5, 0, 100), 1, OptionalDouble.of(0.52), MANY_COLD))
                .contains(new Losses(0.5, 0, 0));
    }

    @Test
    void missesAreUnknownWhereTheProgramWasNotTimedOnLikeWork() {
        assertThat(Losses.of(new Replay(5, 0.5, 0.5, 0, 100), 1, OptionalDouble.empty(), MANY_COLD))
                .isEmpty();
    }
}
