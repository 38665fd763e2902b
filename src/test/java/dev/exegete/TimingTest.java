package dev.exegete;

import static dev.exegete.Timings.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times opcodes whose cost is common to the large x86-64 cores from Skylake and Zen 2 on. */
@Timed
class TimingTest {
    /** No such core has more integer units. */
    private static final int MOST_ADDERS = 6;

    /** A core picks a port from stale counts, so two loops of the same additions can differ by this factor. */
    private static final double SCHEDULING_LOSS = 1.15;

    private static Map<String, Map<String, String>> measured;

    @BeforeAll
    static void measure() {
        Fixtures.needX86Host();
        String command = "measure --format=csv IMUL64rr ADD64rr CMP64rr XOR32rr MOV64rm DIV64r ADD_FST0r ";
        measured = Cli.rows(Cli.run((Object[]) (command + Timings.BUDGET).split(" "))).stream()
                .collect(Collectors.toMap(row -> row.get("opcode"), row -> row));
    }

    @ParameterizedTest
    @CsvSource({
        "IMUL64rr, latency, 3",
        "IMUL64rr, inverse_throughput, 1 0.5 0.333",
        "ADD64rr, latency, 1",
        "CMP64rr, latency, 1",
        "XOR32rr, latency, 1",
        "MOV64rm, latency, 4 5"
    })
    void realInstructionsCostWhatTheyAreKnownTo(String opcode, String column, String right) {
        Map<String, String> row = measured.get(opcode);
        Timings.assertRightOrUnstable(
                row,
                column,
                Arrays.stream(right.split(" ")).mapToDouble(Double::parseDouble).toArray());
        if (!row.get(column).isEmpty()) {
            assertThat(row).extractingByKey("clock").isIn("calibrated-tsc", "cycle-counter");
        }
    }

    /** Noise can only slow the native loop, so its figure is an upper bound on any host. */
    @Test
    void additionsRunAsFastAsInANativeProgramAndNoFasterThanTheAddersAllow(@TempDir Path folder) {
        Fixtures.need("cc");
        String program = folder.resolve("additions").toString();
        assertThat(Processes.run(Map.of(), "cc", "-O2", "src/test/c/additions.c", "-o", program))
                .isEqualTo(new Processes.Done(0, "", ""));
        double seen = Double.parseDouble(Processes.run(Map.of(), program).out());
        if (Timings.areMeasured(measured.get("ADD64rr"))) {
            assertThat(number(measured.get("ADD64rr"), "inverse_throughput"))
                    .isBetween(0.97 / MOST_ADDERS, SCHEDULING_LOSS * Math.min(seen, 0.25));
        }
    }

    /** These have no figure in common, and not even a whole one. The ranges are those of the cores. */
    @ParameterizedTest
    @CsvSource({"DIV64r, 9, 110", "ADD_FST0r, 2.85, 7.35"})
    void microcodeAndTheX87StackAreTimedToo(String opcode, double least, double most) {
        if (Timings.areMeasured(measured.get(opcode))) {
            assertThat(number(measured.get(opcode), "latency")).isBetween(least, most);
        }
    }

    /** An idiom has a loop of its own, and is only a note if that alone was unsteady. {@code CountedCoreTest} demands it. */
    @Test
    void theZeroIdiomIsNotTakenForAnythingElse() {
        Map<String, String> row = measured.get("XOR32rr");
        if (Timings.tally(
                row.get("status").equals("measured") && !row.get("findings").isEmpty())) {
            assertThat(row).containsEntry("findings", "zero-idiom");
        }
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
