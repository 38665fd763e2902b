package dev.exegete;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The few tests that time real code. Their margins hold on any x86-64 core of the last fifteen years. */
@Timed
class TimingTest {
    private static Map<String, Map<String, String>> measured;

    @BeforeAll
    static void measure() {
        Fixtures.needX86Host();
        measured = Cli.rows(Cli.run(
                        "measure",
                        "--budget=20",
                        "--format=csv",
                        "IMUL64rr",
                        "ADD64rr",
                        "CMP64rr",
                        "XOR32rr",
                        "MOV64rm",
                        "DIV64r",
                        "ADD_FST0r"))
                .stream()
                .collect(Collectors.toMap(row -> row.get("opcode"), row -> row));
        assumeFalse(Timed.SharedCore.isIn(measured.toString()), "the core was shared");
    }

    @ParameterizedTest
    @CsvSource({
        "IMUL64rr, latency, 2.7, 4.4",
        "IMUL64rr, inverse_throughput, 0.3, 1.2",
        "ADD64rr, latency, 0.9, 1.1",
        "ADD64rr, inverse_throughput, 0.15, 0.55",
        "CMP64rr, latency, 0.8, 2.2",
        "XOR32rr, latency, 0.9, 1.1",
        "MOV64rm, latency, 2.7, 6.5",
        "DIV64r, latency, 9, 110",
        "ADD_FST0r, latency, 2.7, 8"
    })
    void realInstructionsCostWhatTheyAreKnownTo(String opcode, String column, double least, double most) {
        assertThat(Double.parseDouble(measured.get(opcode).get(column))).isBetween(least, most);
        assertThat(measured.get(opcode)).extractingByKey("clock").isIn("calibrated-tsc", "cycle-counter");
    }

    @Test
    void theZeroIdiomIsFoundAndKeptOutOfTheLatency() {
        assertThat(measured.get("XOR32rr")).containsEntry("findings", "zero-idiom");
    }

    @Test
    void theDoctorReportsEachTopicWithAdvice() {
        List<Map<String, String>> checks = Cli.rows(Cli.run("doctor", "--format=csv"));
        assertThat(checks)
                .extracting(check -> check.get("topic"))
                .startsWith("CPU", "LLVM", "counters", "clock", "frequency", "noise", "self-test", "core");
        assertThat(checks).noneMatch(check -> check.get("advice").isBlank());
        assertThat(Double.parseDouble(checks.get(4).get("finding").split(" ")[0]))
                .isBetween(0.4, 8.0);
    }
}
