package dev.exegete.format.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.SnippetResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarkReaderTest {
    private static final String RECORD = """
            ---
            mode:            latency
            key:
              instructions:
                - 'ADD64ri8 R8 R8 i_0xffffffffffffffff'
              config:          ''
              register_initial_values:
                - 'R8=0x0'
            cpu_name:        znver3
            llvm_triple:     x86_64-pc-linux-gnu
            min_instructions: 10000
            measurements:
              - { key: latency, value: 1.0049, per_snippet_value: 2.5, validation_counters: { instructions-retired: 10 } }
            error:           ''
            info:            Repeating a single implicitly serial instruction
            assembled_snippet: 00e5
            ...
            """;

    private static List<BenchmarkReader.Entry> read(byte[] bytes) throws IOException {
        List<BenchmarkReader.Entry> entries = new ArrayList<>();
        BenchmarkReader.read(new ByteArrayInputStream(bytes), entries::add);
        return entries;
    }

    private static List<BenchmarkReader.Entry> read(String text) throws IOException {
        return read(text.getBytes(StandardCharsets.UTF_8));
    }

    private static Benchmark only(String text) throws IOException {
        List<BenchmarkReader.Entry> entries = read(text);
        assertThat(entries).singleElement().isInstanceOf(BenchmarkReader.Entry.Read.class);
        return ((BenchmarkReader.Entry.Read) entries.getFirst()).benchmark();
    }

    @Test
    void everyFieldIsRead() throws IOException {
        assertThat(only(RECORD))
                .isEqualTo(new Benchmark(
                        Benchmark.Mode.LATENCY,
                        List.of("ADD64ri8 R8 R8 i_0xffffffffffffffff"),
                        "",
                        List.of("R8=0x0"),
                        List.of(),
                        List.of(),
                        "znver3",
                        "x86_64-pc-linux-gnu",
                        10000,
                        List.of(new Benchmark.Measurement("latency", 1.0049, 2.5, Map.of("instructions-retired", 10L))),
                        "",
                        "Repeating a single implicitly serial instruction",
                        "00E5"));
    }

    @Test
    void oldSpellingsAndNullRegisterValuesAreRead() throws IOException {
        Benchmark old = only(RECORD.replace("min_instructions: 10000", "num_repetitions: 7")
                .replace("    - 'R8=0x0'\n", "")
                .replace("key: latency,", "key: '3', debug_string: HWPort0,"));
        assertThat(old.minInstructions()).isEqualTo(7);
        assertThat(old.registerValues()).isEmpty();
        assertThat(old.measurements().getFirst().key()).isEqualTo("HWPort0");
    }

    @Test
    void memoryValuesKeepTheirWidth() throws IOException {
        Benchmark read = only(RECORD.replace("cpu_name:", """
                  memory_values:
                    page: { size: 4096, value: 00000010 }
                  memory_mappings:
                    - { address: 65536, memory_value: page }
                cpu_name:"""));
        assertThat(read.memoryValues()).containsExactly(new SnippetResult.MemoryValue("page", 4096, "00000010"));
        assertThat(read.memoryMappings()).containsExactly(new SnippetResult.MemoryMapping(65536, "page"));
    }

    @Test
    void lineEndsAndByteOrderMarksChangeNothing() throws IOException {
        List<BenchmarkReader.Entry> expected = read(RECORD + RECORD);
        assertThat(expected).hasSize(2);
        assertThat(read(("\uFEFF" + RECORD).repeat(2).replace("\n", "\r\n"))).isEqualTo(expected);
        assertThat(read(RECORD.repeat(2).replace("\n", "\r"))).isEqualTo(expected);
        assertThat(read(("\uFEFF" + RECORD + RECORD).getBytes(StandardCharsets.UTF_16LE)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            value: 1.0049 | value: fast | 30 | 'fast' is not a finite number
            value: 1.0049 | value: 1e999 | 30 | not a finite number
            "mode:            latency" | mode: speed | 19 | 'speed' is not a mode
            cpu_name: | cpu: | 19 | lacks 'cpu_name'
            info: | error: | 32 | 'error' is there twice
            10000 | @ | 28 | not YAML
            """)
    void damageNamesItsLineAndCostsOneRecord(String right, String wrong, int line, String cause) throws IOException {
        List<BenchmarkReader.Entry> entries = read(RECORD + RECORD.replace(right, wrong) + RECORD);
        assertThat(entries)
                .hasSize(3)
                .filteredOn(BenchmarkReader.Entry.Read.class::isInstance)
                .hasSize(2);
        var damaged = (BenchmarkReader.Entry.Damaged) entries.get(1);
        assertThat(damaged.line()).isEqualTo(line);
        assertThat(damaged.cause()).contains(cause);
    }

    @Test
    void aFileCutAnywhereNeverGivesAWrongFigure() throws IOException {
        Benchmark whole = only(RECORD);
        for (int length = "---\nm".length(); length < RECORD.length(); length++) {
            List<BenchmarkReader.Entry> entries = read(RECORD + RECORD.substring(0, length));
            assertThat(entries).hasSize(2).first().isEqualTo(new BenchmarkReader.Entry.Read(whole, 2));
            if (entries.getLast() instanceof BenchmarkReader.Entry.Read cut) {
                assertThat(cut.benchmark().measurements()).isEqualTo(whole.measurements());
            }
        }
    }

    @Test
    void endlessNestingIsDamage() throws IOException {
        assertThat(read("- ".repeat(200_000) + "x\n" + RECORD))
                .hasSize(2)
                .first()
                .isInstanceOf(BenchmarkReader.Entry.Damaged.class);
    }

    @Test
    void theFastPathAgreesWithTheParserOnWhateverItAccepts() {
        String usual = RECORD.replace("{ instructions-retired: 10 }", "{}")
                .replace("---\n", "")
                .replace("...\n", "");
        assertThat(UsualLayout.read(usual)).isPresent();
        String alphabet = " \n\t'\"#:,-[]{}&*!|>%@~.0exF";
        Random random = new Random(7);
        int accepted = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder changed = new StringBuilder(usual);
            int at = random.nextInt(usual.length() - 4);
            changed.delete(at, at + random.nextInt(3));
            random.ints(random.nextInt(3), 0, alphabet.length())
                    .forEach(pick -> changed.insert(at, alphabet.charAt(pick)));
            Optional<Benchmark> fast = UsualLayout.read(changed.toString());
            if (fast.isPresent()) {
                accepted++;
                assertThat(BenchmarkDocument.parse(changed.toString(), 1))
                        .as("%s", changed)
                        .isEqualTo(new BenchmarkReader.Entry.Read(fast.get(), 1));
            }
        }
        assertThat(accepted).isBetween(1000, 19_000);
    }
}
