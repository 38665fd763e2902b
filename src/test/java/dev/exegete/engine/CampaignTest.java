package dev.exegete.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.measure.Bench;
import dev.exegete.measure.Effort;
import dev.exegete.results.Status;
import dev.exegete.study.ScriptedBench;
import dev.exegete.study.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CampaignTest {
    @Test
    void anUnstableOpcodeIsTriedAgainAtTheEnd() {
        AtomicBoolean busy = new AtomicBoolean(true);
        Bench bench = new ScriptedBench(title ->
                title.startsWith("BSWAP32r") && busy.get() ? Double.NaN : title.contains("throughput") ? 0.5 : 1);

        List<String> events = new ArrayList<>();
        Progress progress = new Progress() {
            @Override
            public void begin(String stage, long items) {
                events.add(stage + " " + items);
            }

            @Override
            public void advance(int items) {
                busy.set(false);
            }
        };
        List<Subject> subjects = Stream.of("BSWAP32r", "BSWAP64r")
                .map(name -> new Subject(Fixtures.forms(name), null))
                .toList();
        new Campaign(Fixtures.opcodes(bench), Effort.BULK, progress)
                .run(subjects, 2, result -> events.add(result.opcode() + " " + result.status()));
        assertThat(events)
                .containsExactly(
                        "measuring 2", "BSWAP32r unstable", "BSWAP64r measured", "trying again 1", "BSWAP32r measured");
    }

    @Test
    void aResultTakenAtLessThanTheFullWidthIsDoubtful() {
        Campaign campaign = new Campaign(Fixtures.opcodes(new ScriptedBench(_ -> 1)), Effort.BULK, null);
        assertThat(campaign.isDoubtful(new Campaign.Standing(Status.MEASURED, null, 4.0)))
                .isTrue();
        assertThat(campaign.isDoubtful(new Campaign.Standing(Status.MEASURED, null, 5.98)))
                .isFalse();
    }
}
