package dev.exegete;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.format.OpcodeCsv;
import dev.exegete.format.OpcodeTable;
import dev.exegete.format.SnippetReport;
import dev.exegete.input.SnippetFile;
import dev.exegete.input.UserSnippet;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.prediction.McaPredictor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The whole way from the generated loops to the output, on a core whose costs are known. Unstable is a failure here. */
class CountedCoreTest {
    /** Less than one copy too few in the longest loop would make. */
    private static final double PERCENT = 0.3;

    private static CountedCore core;
    private static List<OpcodeResult> results;

    @BeforeAll
    static void measure(@TempDir Path cache) throws ReflectiveOperationException {
        core = new CountedCore(cache);
        var opcodes = core.machine().catalog().named(Set.of("IMUL64rr", "ADD64rr", "CMP64rr", "XOR32rr", "MOV64rm"));
        results = core.benchmarkers().opcodes(core.runner()).measure(opcodes, CountedCore.EFFORT);
    }

    @AfterAll
    static void close() {
        if (core != null) {
            core.close();
        }
    }

    private static String written(Consumer<Consumer<String>> writer) {
        StringBuilder text = new StringBuilder();
        writer.accept(text::append);
        return text.toString();
    }

    private static Map<String, String> row(String opcode) {
        return Cli.rows(written(out -> OpcodeCsv.write(results, out))).stream()
                .filter(row -> row.get("opcode").equals(opcode))
                .findFirst()
                .orElseThrow();
    }

    private static void assertMeasured(Map<String, String> row, String column, double cycles) {
        assertThat(row).containsEntry("status", "measured");
        assertThat(Timings.number(row, column)).as(row.toString()).isCloseTo(cycles, withinPercentage(PERCENT));
    }

    /** CMP's chain, and IMUL's through the flags, are closed by a helper that has to be taken out. */
    @ParameterizedTest
    @CsvSource({"IMUL64rr, 3, 1", "ADD64rr, 1, 0.25", "CMP64rr, 1, 0.25", "XOR32rr, 1, 0.25", "MOV64rm, 5, 0.25"})
    void anOpcodeHasItsLatencyAndThroughput(String opcode, double latency, double inverseThroughput) {
        assertMeasured(row(opcode), "latency", latency);
        assertMeasured(row(opcode), "typical_latency", latency);
        assertMeasured(row(opcode), "inverse_throughput", inverseThroughput);
    }

    @Test
    void everyPathHasItsHelpersTakenOut() {
        assertThat(row("IMUL64rr").get("paths").split("; "))
                .contains("src->dst = 3.00", "src->CF = 3.00")
                .allMatch(path -> path.endsWith(" = 3.00"));
    }

    @Test
    void theZeroIdiomIsFound() {
        assertThat(row("XOR32rr")).containsEntry("findings", "zero-idiom");
        assertThat(row("ADD64rr")).containsEntry("findings", "");
    }

    @Test
    void theTableHasTheSameFigures() {
        assertThat(written(out -> OpcodeTable.text(core.machine().header("measure"), results, false, out)))
                .containsPattern("IMUL64rr +3\\.00 .* 1\\.00 .* measured");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        imulq %rax, %rax                                       | 3
        imulq %rax, %rax; addq %rbx, %rax; imulq %rbx, %rbx  | 4
        .rept 200; addq %rax, %rbx; .endr                      | 200
        """)
    void aSnippetCostsItsLongestChain(String code, double cycles) throws IOException {
        Llvm llvm = core.machine().llvm();
        var text =
                new ByteArrayInputStream(code.replace("; ", "\n").concat("\n").getBytes(UTF_8));
        UserSnippet source = SnippetFile.read("a.s", text, llvm, core.machine().syntax(), null)
                .getFirst();
        SnippetBenchmarker snippets = core.benchmarkers().snippets(core.runner(), new McaPredictor(llvm));
        var result =
                snippets.measure(snippets.prepare(source), CountedCore.EFFORT).result();
        assertMeasured(
                Cli.rows(written(out -> SnippetReport.csv(List.of(result), out)))
                        .getFirst(),
                "cycles",
                cycles);
    }
}
