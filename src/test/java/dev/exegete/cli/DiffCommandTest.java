package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.findings.Runs;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffCommandTest {
    private static final String IMUL = "IMUL64rr RSI RSI RDI";

    @TempDir
    Path folder;

    private Processes.Done diff(String first, String second) throws IOException {
        return Cli.run(
                "diff",
                Files.writeString(folder.resolve("a.run"), first),
                Files.writeString(folder.resolve("b.run"), second),
                "--format",
                "csv",
                "--fail-on-change");
    }

    private static String latency(Trial trial) {
        return Runs.HEADER + Runs.opcode(IMUL, 1, Runs.path("dst", 1, "dst", 0, trial));
    }

    @Test
    void aChangeMustExceedBothIntervalsAndTheTolerance() throws IOException {
        for (Trial same : List.of(
                Runs.exact(3.08),
                Runs.bound(0, 9),
                Runs.trial(CycleEstimate.of(3.6, 3.1, 4, CycleEstimate.Kind.EXACT, 9, "test")))) {
            assertThat(diff(latency(Runs.exact(3)), latency(same)).code()).isZero();
        }
        Processes.Done done = diff(latency(Runs.exact(3)), latency(Runs.exact(4.5)));
        assertThat(done.code()).isOne();
        assertThat(done.out()).isEqualTo("name,what,first,second,ratio\nIMUL64rr,latency dst->dst,3.00,4.50,1.50\n");
        assertThat(diff(latency(Runs.exact(3)), latency(Runs.bound(0, 2))).out())
                .endsWith(",3.00,at most 2.00,\n");
    }

    @Test
    void whatIsUnstableOrInOneRunOnlyIsCountedAndNotListed() throws IOException {
        Processes.Done done = diff(
                latency(Runs.exact(3)) + Runs.opcode("NOOP", 1),
                latency(Runs.exact(9)).replace("\"measured\"", "\"unstable\""));
        assertThat(done.code()).isZero();
        assertThat(done.err())
                .contains(
                        "0 changed; 0 measured in both, 1 unstable in either, 1 only in the first, 0 only in the second");
    }

    @Test
    void anotherLlvmsModelAndNamesAreCompared() throws IOException {
        String first = Files.readString(Path.of("src/test/resources/format-1.run"));
        String second = first.replace("20.1.7", "22.1.8")
                .replace("IMUL64rr", "MULTIPLY")
                .replace("\"model\":{\"latency\":3,", "\"model\":{\"latency\":4,")
                .replace("\"XOR32rr\",\"status\":\"measured\"", "\"XOR32rr\",\"status\":\"faulted\"");
        assertThat(diff(first, second).out().lines().skip(1))
                .containsExactly("IMUL64rr = MULTIPLY,model latency,3.00,4.00,", "XOR32rr,status,measured,faulted,");
    }

    @Test
    void portsAndSnippetsAreCompared() throws IOException {
        String ports = Runs.HEADER + Runs.withPorts();
        assertThat(diff(ports, ports.replace("p23", "p2")).out()).endsWith("\nVADDPSrr,ports (inferred),1*p23,1*p2,\n");
        String snippets = Files.readString(Path.of("src/test/resources/format-1-snippets.run"));
        assertThat(diff(snippets, snippets).code()).isZero();
        assertThat(diff(
                                snippets,
                                snippets.replaceFirst(
                                        "\"cycles\":\\{[^}]*\"high\":[\\d.]+",
                                        "\"cycles\":{\"cycles\":99,\"low\":98,\"high\":100"))
                        .out())
                .contains(",cycles,", ",99.00,");
        assertThat(diff(ports, snippets).err()).contains("one run is of opcodes");
    }
}
