package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.format.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportCommandTest {
    private static final Path RUN = Fixtures.ROOT.resolve("src/test/resources/format-1.run");

    @ParameterizedTest
    @ValueSource(strings = {"csv", "yaml", "markdown", "table"})
    void eachFormatIsTheSameUnderADecimalComma(String format) {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        try {
            assertThat(RUN.resolveSibling("export." + format))
                    .hasContent(Cli.run("export", RUN, "--format", format).out());
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void jsonIsOneDocumentWithTheResultsOfTheFile() throws IOException {
        var document = new com.fasterxml.jackson.databind.ObjectMapper()
                .readTree(Cli.run("export", RUN, "--format", "json").out());
        assertThat(document.at("/header/format").asInt()).isEqualTo(2);
        assertThat(document.get("results")).hasSize(Files.readAllLines(RUN).size() - 1);
    }

    @Test
    void llvmExegesisAnalysesTheYaml(@TempDir Path folder) throws IOException {
        Fixtures.need("llvm-exegesis-22");
        Path yaml = Files.writeString(
                folder.resolve("a.yaml"),
                Cli.run("export", RUN, "--format", "yaml", "--mode", "latency").out());
        Processes.Done done = Processes.run(
                Map.of(),
                "llvm-exegesis-22",
                "--mode=analysis",
                "--benchmarks-file=" + yaml,
                "--analysis-clusters-output-file=-",
                "--analysis-numpoints=1");
        assertThat(done.code()).isZero();
        assertThat(done.out()).containsPattern("imulq.*,3\\.0\\d");
    }

    @Test
    void textFromInputIsNotAFormulaInASpreadsheet() {
        assertThat(Rows.csvLine(List.of("=1+1", "a,b", "-", "3.5"))).isEqualTo("'=1+1,\"a,b\",-,3.5\n");
    }
}
