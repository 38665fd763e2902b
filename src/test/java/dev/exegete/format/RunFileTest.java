package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.exegete.Fixtures;
import dev.exegete.failure.BadInputException;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Result;
import dev.exegete.measurement.Run;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunFileTest {

    private static Header header(String cpu) {
        return new Header(
                Header.FORMAT,
                "sweep",
                "test",
                "2026-01-01T00:00:00Z",
                "A CPU",
                cpu,
                "znver3",
                "x86_64",
                List.of(),
                "Linux",
                "20",
                "calibrated-tsc",
                0,
                List.of(),
                null,
                null,
                List.of(),
                null);
    }

    private static OpcodeResult result(String opcode) {
        return OpcodeResult.skipped(opcode, null, Reason.PSEUDO, "d\u00e9tail");
    }

    private static Path written(Path folder, String... opcodes) {
        Path file = folder.resolve("a.run");
        try (RunWriter writer = RunWriter.create(file, header("zen"), false)) {
            Arrays.stream(opcodes).map(RunFileTest::result).forEach(writer::add);
        }
        return file;
    }

    private static List<String> keys(Path file) {
        return RunReader.read(file, _ -> {}).results().stream().map(Result::key).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1.run", "format-1-snippets.run"})
    void aFileOfFormatOneOpensWhole(String name) throws IOException {
        Path fixture = Fixtures.ROOT.resolve("src/test/resources").resolve(name);
        Run run = RunReader.read(fixture, warning -> {
            throw new AssertionError(warning);
        });
        List<String> stored = Files.readAllLines(fixture);
        List<String> read = Stream.concat(Stream.of(run.header()), run.results().stream())
                .map(Json::of)
                .toList();
        assertThat(read).hasSameSizeAs(stored);
        for (int line = 0; line < stored.size(); line++) {
            assertKept("", Json.MAPPER.readTree(stored.get(line)), Json.MAPPER.readTree(read.get(line)));
        }
    }

    /** Every value must be where it was. Only the format's number, and a figure that the migration corrects, may be another. */
    private static void assertKept(String place, JsonNode stored, JsonNode read) {
        if (stored.isArray()) {
            assertThat(read.size()).as(place).isEqualTo(stored.size());
            IntStream.range(0, stored.size()).forEach(i -> assertKept(place, stored.get(i), read.get(i)));
        } else if (stored.isObject()) {
            stored.forEachEntry((key, value) -> assertKept(place + "/" + key, value, read.path(key)));
        } else if (place.endsWith("/figure/low")) {
            assertThat(read.asDouble(-1)).as(place).isBetween(0.0, stored.asDouble());
        } else if (place.endsWith("/figure/high")) {
            assertThat(read.asDouble(-1)).as(place).isGreaterThanOrEqualTo(stored.asDouble());
        } else if (!place.equals("/format")) {
            assertThat(read).as(place).isEqualTo(stored);
        }
    }

    @Property(tries = 300, seed = "1")
    void aFileCutAnywhereResumesWithEveryFinishedResult(@ForAll @IntRange(max = 700) int length) throws IOException {
        Path folder = Files.createTempDirectory("run");
        Path file = written(folder, "A", "B", "C");
        byte[] cut = Arrays.copyOf(Files.readAllBytes(file), (int) Math.min(length, Files.size(file)));
        Files.write(file, cut);
        List<String> finished = Pattern.compile("\"opcode\":\"(.)\"[^\n]*}")
                .matcher(new String(cut, UTF_8))
                .results()
                .map(found -> found.group(1))
                .toList();

        List<String> kept = new ArrayList<>();
        try (RunWriter writer = RunWriter.resume(file, header("zen"), result -> kept.add(result.key()))) {
            writer.add(result("Z"));
        }
        assertThat(kept).isEqualTo(finished);
        assertThat(keys(file))
                .isEqualTo(Stream.concat(finished.stream(), Stream.of("Z")).toList());
        Files.delete(file);
        Files.delete(folder);
    }

    @Test
    void aFileFromAnotherCpuIsRefusedAndLeftAlone(@TempDir Path folder) throws IOException {
        Path file = written(folder, "A");
        String before = Files.readString(file);
        assertThatThrownBy(() -> RunWriter.resume(file, header("lake"), _ -> {}))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("another CPU (zen, not lake)");
        assertThatThrownBy(() -> RunWriter.create(file, header("zen"), false)).hasMessageContaining("--force");
        assertThat(file).hasContent(before);
    }

    @Test
    void aFileOfAnotherKindIsNeverResumedOver(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("notes"), "my notes");
        assertThatThrownBy(() -> RunWriter.resume(file, header("zen"), _ -> {}))
                .hasMessageContaining("is not a RUN file");
        assertThat(file).hasContent("my notes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsOtherLineEndsBlankLinesAndAByteOrderMark(String charset, @TempDir Path folder) throws IOException {
        Path file = written(folder, "A", "B");
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n\r\n"), Charset.forName(charset));
        assertThat(RunReader.read(file, _ -> {}).results()).containsExactly(result("A"), result("B"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format":2          | "format":3       | has format 3
            "opcode":"A"        | "opcode":"A      | a.run:2: damaged line
            "status":"skipped", | ''               | a.run:2: damaged line: it lacks status
            """)
    void damageIsNamedWithItsLine(String from, String to, String message, @TempDir Path folder) throws IOException {
        Path file = written(folder, "A", "B");
        Files.writeString(file, Files.readString(file).replace(from, to));
        assertThatThrownBy(() -> keys(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        "cycles":3.0044,     | "cycles":null,    | latency.cycles is missing
        "cycles":3.0044,     | ''                | latency.cycles is missing
        "cycles":3.0044,     | "cycles":"n/a",   | latency.cycles cannot be 'n/a'
        "status":"measured"  | "status":"good"   | status cannot be 'good'
        """)
    void aFigureThatWasEditedAwayIsNeverReadAsZero(String old, String edited, String message, @TempDir Path scratch)
            throws IOException {
        Path file = Files.writeString(
                scratch.resolve("a.run"),
                Files.readString(Path.of("src/test/resources/format-1.run")).replace(old, edited));
        assertThatThrownBy(() -> RunReader.read(file, _ -> {}))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("a.run:3: damaged line: " + message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "xz", "zst"})
    void aCompressedFileCutAnywhereKeepsItsFinishedResultsAndResumes(String suffix, @TempDir Path folder)
            throws IOException {
        Path file = folder.resolve("a.run." + suffix);
        List<Long> ends = new ArrayList<>();
        try (RunWriter writer = RunWriter.create(file, header("zen"), false)) {
            for (String opcode : List.of("A", "B", "C")) {
                writer.add(result(opcode));
                ends.add(Files.size(file));
            }
        }
        byte[] whole = Files.readAllBytes(file);
        assertThat(whole[0]).isNotEqualTo((byte) '{');
        for (int length = 4; length <= whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            List<String> kept = new ArrayList<>();
            try (RunWriter writer = RunWriter.resume(file, header("zen"), result -> kept.add(result.key()))) {
                writer.add(result("Z"));
            }
            long cut = length;
            assertThat(kept).hasSizeGreaterThanOrEqualTo((int)
                    ends.stream().filter(end -> end <= cut).count());
            assertThat(RunReader.read(file, warning -> {
                                throw new AssertionError(warning);
                            })
                            .results())
                    .extracting(Result::key)
                    .isEqualTo(Stream.concat(Stream.of("A", "B", "C").limit(kept.size()), Stream.of("Z"))
                            .toList());
        }
        assertThat(folder.toFile().list()).hasSize(1);
    }

    @Test
    void aPlainFileOpensUnderAnySuffix(@TempDir Path folder) throws IOException {
        assertThat(keys(Files.move(written(folder, "A"), folder.resolve("a.run.gz"))))
                .containsExactly("A");
    }

    @Test
    void resultsBeyondWhatMemoryHoldsComeBackTheSame(@TempDir Path folder) {
        Path file = written(
                folder,
                IntStream.range(0, 50_000)
                        .mapToObj(i -> "OP" + (99_999 - i % 49_000))
                        .toArray(String[]::new));
        try (Spool spool = new Spool()) {
            assertThat(RunReader.spool(file, spool, _ -> {}).opcodes())
                    .isEqualTo(RunReader.read(file, _ -> {}).opcodes().reversed())
                    .hasSize(49_000);
        }
    }
}
