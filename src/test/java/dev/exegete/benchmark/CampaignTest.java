package dev.exegete.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class CampaignTest {
    private static final List<RunnableOpcode> SUBJECTS =
            List.of(new RunnableOpcode(Fixtures.templates("BSWAP32r"), null));

    @Test
    void anUnstableOpcodeIsNotTriedUntilItPasses() {
        AtomicInteger chains = new AtomicInteger();
        var runner = new ScriptedRunner(title -> {
            boolean early = title.endsWith("throughput") && chains.incrementAndGet() <= 2;
            return early || title.contains("arrangement") || title.contains("sustained") ? -1 : 1;
        });
        Campaign campaign = new Campaign(Fixtures.opcodes(runner), Effort.BULK, new Batches(2), Progress.NONE);
        OpcodeResult result = campaign.results(SUBJECTS).getFirst();
        assertThat(result.reason()).isEqualTo(Reason.SPREAD);
        assertThat(campaign.lacksEvidence(Campaign.Standing.of(result))).isFalse();
    }

    /** The widths of the results that are handed over, on a core whose width changes after each. */
    private static List<Double> widths(double first, DoubleUnaryOperator next) {
        var runner = new ScriptedRunner(_ -> 1);
        runner.width = first;
        List<Double> widths = new ArrayList<>();
        new Campaign(Fixtures.opcodes(runner), Effort.BULK, new Batches(2), Progress.NONE).run(SUBJECTS, result -> {
            widths.add(result.coreWidth());
            runner.width = next.applyAsDouble(runner.width);
        });
        return widths;
    }

    @Test
    void whatWasTakenAtAnotherWidthIsTakenAgain() {
        assertThat(widths(4, _ -> 6)).containsExactly(4.0, 6.0);
        assertThat(widths(8.69, _ -> 6)).containsExactly(8.69, 6.0);
        assertThat(widths(5.98, _ -> 6)).containsExactly(5.98);
    }

    @Test
    void aSweepEndsThoughTheWidthNeverSettles() {
        assertThat(widths(4, width -> width + 1)).containsExactly(4.0, 5.0, 6.0, 7.0);
    }

    @Test
    void aResultThatABusyCoreSpoiltLacksEvidence() {
        Campaign campaign =
                new Campaign(Fixtures.opcodes(new ScriptedRunner(_ -> 1)), Effort.BULK, new Batches(2), Progress.NONE);
        assertThat(campaign.lacksEvidence(new Campaign.Standing(Status.UNSTABLE, Reason.CORE_SHARED, 6.0)))
                .isTrue();
        assertThat(campaign.lacksEvidence(new Campaign.Standing(Status.MEASURED, null, 5.98)))
                .isFalse();
    }
}
