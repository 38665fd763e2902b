package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Mutations;
import dev.exegete.Profiles;
import dev.exegete.analysis.Tolerance;
import dev.exegete.changes.ProfileChanges;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkWriter;
import dev.exegete.format.yaml.YamlExport;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.Result;
import dev.exegete.measurement.Run;
import dev.exegete.measurement.SnippetResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A RUN file is refused by name, or all of it can be shown, and comes back the same after it is saved. */
public class RunFuzzTest {

    @Property(tries = 1500, seed = "1")
    void holdsForDamagedSamples(@ForAll long seed) throws IOException {
        fuzzerTestOneInput(Mutations.of("runs", seed).getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {

        List<Result> results = new ArrayList<>();
        Header header;
        try {
            header = read(file, results);
        } catch (BadInputException e) {
            assertThat(e).hasMessageStartingWith("f");
            return;
        } catch (IOException e) {
            assertThat(file[0]).as("only a compressed file can fail to be read").isNotEqualTo((byte) '{');
            return;
        }
        List<Result> again = new ArrayList<>();
        String saved = saved(header, results);
        assertThat(saved(read(saved.getBytes(UTF_8), again), again)).isEqualTo(saved);
        if (header.holdsSnippets()) {
            Run run = new Run(header, results);
            List<SnippetResult> snippets = run.snippets();
            if (header.holdsProfile()) {
                LoopReport.csv(run.loops(), _ -> {});
                run.program()
                        .map(program -> new Profile(header, program, run.loops()))
                        .ifPresent(profile -> {
                            ProfileReport.table(profile, _ -> {});
                            new ProfileChanges(profile, Profiles.demo())
                                    .difference(new Tolerance.Usual())
                                    .rows()
                                    .csv();
                        });
            } else if (header.holdsLoops()) {
                LoopReport.csv(run.loops(), _ -> {});
                LoopReport.table(header, run.loops(), true, _ -> {});
            } else {
                SnippetReport.csv(snippets, _ -> {});
                SnippetReport.table(header, snippets, _ -> {});
            }
            snippets.forEach(
                    each -> BenchmarkWriter.of(YamlExport.of(header, each, List.of(), Benchmark.Mode.LATENCY)));
        } else {
            List<OpcodeResult> opcodes =
                    results.stream().map(OpcodeResult.class::cast).toList();
            OpcodeCsv.write(opcodes, _ -> {});
            OpcodeTable.text(header, opcodes, true, _ -> {});
            CoreSummary.of(header.core()).aligned();
            opcodes.forEach(
                    each -> YamlExport.of(header, each, Benchmark.Mode.LATENCY).map(BenchmarkWriter::of));
        }
    }

    private static Header read(byte[] file, List<Result> results) throws IOException {
        return RunReader.scan(Path.of("f"), new ByteArrayInputStream(file), _ -> {}, results::add)
                .header();
    }

    private static String saved(Header header, List<Result> results) {
        return Stream.concat(Stream.of(header), results.stream()).map(Json::of).collect(Collectors.joining("\n"));
    }
}
