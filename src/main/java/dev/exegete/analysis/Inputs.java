package dev.exegete.analysis;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Compression;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.format.TextInput;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkReader;
import dev.exegete.llvm.Subtarget;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What some RUN files and llvm-exegesis YAML files hold.
 *
 * @param damaged how many records could not be read
 */
public record Inputs(List<SpooledRun> runs, List<Located> benchmarks, int damaged) {
    private static final int SNIFFED_BYTES = 4096;

    /** A YAML record, and where it starts. */
    public record Located(Benchmark benchmark, String file, int line) {
        String place() {
            return file + ":" + line;
        }
    }

    /** Tells the two formats apart by content. Damage is reported with its line, and the rest is kept. */
    public static Inputs read(List<Source> sources, Spool spool, Consumer<String> warn) {
        List<SpooledRun> runs = new ArrayList<>();
        List<Located> benchmarks = new ArrayList<>();
        Warnings damage = new Warnings(warn);
        for (Source source : sources) {
            try (InputStream stored = source.opener().open()) {
                InputStream in = new BufferedInputStream(Compression.unpacked(stored));
                if (isRun(in)) {
                    runs.add(RunReader.salvage(new Source(source.name(), () -> in), spool, damage));
                    continue;
                }
                BenchmarkReader.read(in, entry -> {
                    switch (entry) {
                        case BenchmarkReader.Entry.Read read ->
                            benchmarks.add(new Located(read.benchmark(), source.name(), read.line()));
                        case BenchmarkReader.Entry.Damaged bad ->
                            damage.accept(source.name() + ":" + bad.line() + ": " + bad.cause());
                    }
                });
            } catch (IOException e) {
                throw BadInputException.cannot("read", Path.of(source.name()), e);
            }
        }
        return new Inputs(runs, benchmarks, damage.end());
    }

    private static boolean isRun(InputStream in) throws IOException {
        in.mark(SNIFFED_BYTES);
        byte[] start = in.readNBytes(SNIFFED_BYTES);
        in.reset();
        return TextInput.reader(new ByteArrayInputStream(start))
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .limit(1)
                .anyMatch(line -> line.startsWith("{"));
    }

    /** The machines that the measurements are from. Triples that differ only after the architecture count as one. */
    public List<Subtarget> machines() {
        Map<String, Subtarget> machines = new LinkedHashMap<>();
        Stream<Subtarget> ofRuns =
                runs.stream().map(SpooledRun::header).map(run -> new Subtarget(run.triple(), run.mcpu(), run.mattr()));
        Stream<Subtarget> ofRecords = benchmarks.stream()
                .map(Located::benchmark)
                .map(each -> new Subtarget(each.triple(), each.cpu(), List.of()));
        Stream.concat(ofRuns, ofRecords.distinct())
                .forEach(machine -> machines.putIfAbsent(
                        String.valueOf(machine.triple()).split("-", 2)[0] + " " + machine.cpu(), machine));
        return List.copyOf(machines.values());
    }
}
