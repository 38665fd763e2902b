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
import org.junit.jupiter.api.Test;

class CampaignTest {
    private static final List<RunnableOpcode> SUBJECTS =
            List.of(new RunnableOpcode(Fixtures.templates("BSWAP32r"), null));

    @Test
    void anUnstableOpcodeIsNotTriedUntilItPasses() {
        AtomicInteger chains = new AtomicInteger();
        var runner = new ScriptedRunner(title -> title.endsWith("throughput") && chains.incrementAndGet() <= 2
                ? -1
                : title.contains("arrangement") || title.contains("sustained") ? -1 : 1);
        Campaign campaign = new Campaign(Fixtures.opcodes(runner), Effort.BULK, new Batches(2), Progress.NONE);
        OpcodeResult result = campaign.results(SUBJECTS).getFirst();
        assertThat(result.reason()).isEqualTo(Reason.SPREAD);
        assertThat(campaign.lacksEvidence(Campaign.Standing.of(result))).isFalse();
    }

    @Test
    void whatWasTakenAtLessThanTheFullWidthIsTakenAgain() {
        var runner = new ScriptedRunner(_ -> 1);
        runner.width = 4;
        List<Double> widths = new ArrayList<>();
        new Campaign(Fixtures.opcodes(runner), Effort.BULK, new Batches(2), Progress.NONE).run(SUBJECTS, result -> {
            widths.add(result.coreWidth());
            runner.width = 6;
        });
        assertThat(widths).containsExactly(4.0, 6.0);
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
