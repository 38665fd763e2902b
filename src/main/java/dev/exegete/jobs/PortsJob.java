package dev.exegete.jobs;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.Progress;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.ExistingFile;
import dev.exegete.format.OutputFile;
import dev.exegete.format.RunReader;
import dev.exegete.format.RunWriter;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Run;
import dev.exegete.measurement.Status;
import dev.exegete.ports.PortFinder;
import dev.exegete.ports.SelfCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Copies a RUN file with uops, ports and intervals added, leaving out what the copy already has, and checks the result. */
public final class PortsJob {

    /** What the output holds now, and how well it predicts mixes. */
    public record Done(PortMap map, List<PortUsage> usages, SelfCheck.Summary check) {}

    private static final int MIXES_PER_BATCH = 100;
    private static final int TRAINING_MIXES = 150;
    /** So many times the mixes wanted are drawn. */
    private static final int SPARE = 2;

    private final Header machine;
    private final OpcodeCatalog catalog;
    private final long seed;
    private final Batches batches;
    private final Progress progress;
    private final PortFinder finder;
    private final Map<String, OpcodeResult> swept = new LinkedHashMap<>();
    private final Map<String, OpcodeResult> saved = new ConcurrentHashMap<>();

    public PortsJob(
            Header machine, OpcodeCatalog catalog, PortFinder finder, Batches batches, Progress progress, long seed) {
        this.machine = machine;
        this.catalog = catalog;
        this.finder = finder;
        this.batches = batches;
        this.progress = progress;
        this.seed = seed;
    }

    /** Runs once. {@code mixes} is how many the self-check should time. */
    public Done run(Path input, RunOutput output, int mixes, Consumer<String> warn) {
        OutputFile.keepApart(List.of(input.toString()), List.of(output.file().toString()));
        Run sweep = RunReader.read(input, warn);
        Header header = sweep.header();
        if (header.holdsSnippets()) {
            throw new BadInputException(
                    input + " holds snippets or blocks; ports are found for the opcodes of a sweep");
        }
        header.difference(machine).ifPresent(difference -> {
            throw new BadInputException("cannot add ports to " + input + ": it comes from " + difference
                    + "; use the machine, LLVM and options that it was made with");
        });
        sweep.opcodes().forEach(result -> swept.put(result.key(), result));
        return run(header.forPorts(null), input, output, mixes);
    }

    private Done run(Header bare, Path input, RunOutput output, int mixes) {
        // The file is opened before the map is learned, so that a bad one is found at once.
        PortMap map;
        try (RunWriter writer = open(output, bare)) {
            if (!writer.header().created().equals(bare.created())) {
                throw new BadInputException(
                        "cannot resume " + output.file() + ": it was made from another file than " + input);
            }
            PortMap stored = writer.header().portMap();
            map = stored == null ? finder.map(swept) : stored;
        }
        List<RunnableOpcode> subjects = subjects();
        try (RunWriter writer = open(
                new RunOutput(output.file(), saved.isEmpty() ? ExistingFile.REPLACE : ExistingFile.RESUME),
                bare.forPorts(map))) {
            Consumer<OpcodeResult> save = result -> {
                writer.add(result);
                saved.put(result.key(), result);
            };
            Set<String> runnable = subjects.stream().map(RunnableOpcode::key).collect(Collectors.toSet());
            swept.values().stream()
                    .filter(result -> !runnable.contains(result.key()) && !saved.containsKey(result.key()))
                    .forEach(save);
            finder.add(
                    subjects.stream()
                            .filter(subject -> !saved.containsKey(subject.key()))
                            .toList(),
                    swept,
                    map,
                    save);
        }
        return new Done(
                map,
                saved.values().stream()
                        .flatMap(result -> result.usage(PortUsage.Source.INFERRED).stream())
                        .toList(),
                check(subjects, map, mixes));
    }

    private RunWriter open(RunOutput output, Header header) {
        return output.open(header, result -> {
            if (result instanceof OpcodeResult opcode) {
                saved.put(opcode.key(), opcode);
            }
        });
    }

    private List<RunnableOpcode> subjects() {
        List<OpcodeResult> ran = swept.values().stream()
                .filter(result -> result.status() != Status.SKIPPED)
                .toList();
        Set<String> names = ran.stream()
                .filter(result -> result.selector() == null)
                .map(OpcodeResult::opcode)
                .collect(Collectors.toSet());
        List<String> lines = ran.stream()
                .map(OpcodeResult::selector)
                .filter(Objects::nonNull)
                .toList();
        return Stream.concat(catalog.named(names).stream(), catalog.select(lines).plan().subjects().stream())
                .filter(subject -> swept.containsKey(subject.key()))
                .toList();
    }

    private SelfCheck.Summary check(List<RunnableOpcode> subjects, PortMap map, int wanted) {
        SelfCheck check = finder.selfCheck(subjects, saved, map);
        int training = Math.min(TRAINING_MIXES, wanted / 5);
        progress.begin("checking", (long) training + wanted);
        Iterator<List<SelfCheck.Entry>> mixes =
                check.draw(SPARE * (training + wanted), new Random(seed)).iterator();
        List<SelfCheck.Outcome> unseen = time(check, mixes, wanted);
        return check.summary(time(check, mixes, training), unseen);
    }

    /** Takes further mixes in place of those that cannot be run. */
    private List<SelfCheck.Outcome> time(SelfCheck check, Iterator<List<SelfCheck.Entry>> mixes, int count) {
        List<SelfCheck.Outcome> outcomes = Collections.synchronizedList(new ArrayList<>());
        while (outcomes.size() < count && mixes.hasNext()) {
            List<List<SelfCheck.Entry>> next = new ArrayList<>();
            while (outcomes.size() + next.size() < count && mixes.hasNext()) {
                next.add(mixes.next());
            }
            batches.run(next, MIXES_PER_BATCH, batch -> {
                List<SelfCheck.Outcome> timed = check.run(batch);
                outcomes.addAll(timed);
                progress.advance(timed.size());
            });
        }
        return outcomes;
    }
}
