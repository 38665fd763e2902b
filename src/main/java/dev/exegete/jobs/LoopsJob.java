package dev.exegete.jobs;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.Progress;
import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.FunctionNames;
import dev.exegete.binary.LoopFinder;
import dev.exegete.binary.LoopSites;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.loops.Assumptions;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the loops in some files, and measures each innermost one. */
public final class LoopsJob {
    /** What is needed for the code of one instruction set. {@code caches} has the bytes of each level. */
    public record Site(Header header, LoopResults results, Batches batches, List<Long> caches) {}

    /**
     * What to measure, and how.
     *
     * @param functions names, demangled names and globs; without any, all
     * @param registers such as {@code rsi=0x40}
     * @param fill hex digits
     * @param lists whether to run nothing
     */
    public record Request(
            List<String> functions,
            List<String> footprints,
            List<String> registers,
            Optional<String> fill,
            boolean aliased,
            List<String> path,
            boolean lists) {
        public static Request of(List<String> functions) {
            return new Request(functions, List.of(), List.of(), Optional.empty(), false, List.of(), false);
        }
    }

    /** The results, and whether each function that was asked for has one that is all that could be had. */
    public record Done(Header header, List<LoopResult> results, boolean complete) {}

    private record Work(String input, FoundLoop loop) {}

    private final List<Supplier<CodeFile.Candidate>> readers;
    private final Function<String, Site> sites;
    private final Progress progress;

    /** {@code sites} are by LLVM's name for an instruction set. */
    public LoopsJob(List<Supplier<CodeFile.Candidate>> readers, Function<String, Site> sites, Progress progress) {
        this.readers = readers;
        this.sites = sites;
        this.progress = progress;
    }

    /** Every file is read before any loop runs. */
    public Done run(List<Source> sources, Request request, Optional<RunOutput> output) {

        Map<String, CodeFile> files = new LinkedHashMap<>();
        sources.forEach(source -> files.computeIfAbsent(source.name(), _ -> CodeFile.read(source, readers)));
        List<String> architectures =
                files.values().stream().map(CodeFile::architecture).distinct().toList();
        if (architectures.size() > 1) {
            throw new BadInputException("the files are for " + String.join(" and ", architectures)
                    + "; give those of one instruction set at a time");
        }
        Site site = sites.apply(architectures.getFirst());
        List<Assumptions.Footprint> footprints = request.footprints().isEmpty()
                ? List.of(Assumptions.Footprint.FIRST_LEVEL)
                : request.footprints().stream()
                        .flatMap(text -> Assumptions.Footprint.parse(text, site.caches()).stream())
                        .distinct()
                        .toList();
        Assumptions assumptions = Assumptions.parse(
                request.registers(), request.fill(), request.aliased(), request.path(), site.results()::register);
        Map<String, Set<String>> chosen = FunctionNames.choose(
                files.values(), request.functions(), site.results().llvm());
        Set<String> wanted = chosen.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        List<Work> work = new ArrayList<>();
        files.forEach((name, file) -> {
            Stream<FunctionCode> functions =
                    file.functions().filter(function -> chosen.isEmpty() || wanted.contains(function.name()));
            LoopSites.chosen(LoopFinder.find(site.results().llvm(), functions), request.functions())
                    .forEach(loop -> work.add(new Work(name, loop)));
        });
        if (work.isEmpty()) {
            throw new BadInputException("there is no loop in "
                    + (chosen.isEmpty() ? String.join(", ", files.keySet()) : String.join(", ", chosen.keySet()))
                    + "; 'exegete snippet' measures straight code");
        }
        List<LoopResult> results = measure(
                work,
                site,
                output,
                each -> request.lists()
                        ? List.of(LoopResults.listed(each.input(), each.loop()))
                        : site.results().of(each.input(), each.loop(), assumptions, footprints));
        Set<String> succeeded = results.stream()
                .filter(result -> result.status().isSuccess())
                .map(result -> result.site().function())
                .collect(Collectors.toSet());
        return new Done(
                site.header(),
                results,
                chosen.values().stream().noneMatch(names -> Collections.disjoint(names, succeeded)));
    }

    /** The loops of an earlier build, which are measured now; or those that a RUN file has. */
    public List<LoopResult> baseline(Path file, Request request, Consumer<String> warn) {
        Optional<Header> header = RunReader.header(file);
        if (header.isEmpty()) {
            return run(List.of(Source.of(file)), request, Optional.empty()).results();
        }
        Header stored = header.get();
        if (!stored.holdsLoops()) {
            throw new BadInputException(file + " holds no loops");
        }
        Header own = sites.apply(stored.triple().split("-", 2)[0]).header();
        if (!Objects.equals(own.cpuSignature(), stored.cpuSignature())) {
            throw new BadInputException(file + " is from another CPU (" + stored.cpuSignature() + ", not "
                    + own.cpuSignature() + "); pass the earlier build itself");
        }
        return RunReader.read(file, warn).loops();
    }

    /** Results are saved in order, as they arrive. */
    private List<LoopResult> measure(
            List<Work> work, Site site, Optional<RunOutput> output, Function<Work, List<LoopResult>> each) {
        List<LoopResult> results = new ArrayList<>();
        progress.begin("measuring", work.size());
        ExecutorService pool = Executors.newFixedThreadPool(site.batches().threads());
        try {
            RunOutput.saving(output, site.header(), _ -> {}, save -> {
                List<CompletableFuture<List<LoopResult>>> pending = work.stream()
                        .map(one -> CompletableFuture.supplyAsync(() -> each.apply(one), pool))
                        .toList();
                pending.stream().map(Batches::join).forEachOrdered(own -> {
                    results.addAll(own);
                    own.forEach(save);
                    progress.advance(1);
                });
            });
        } finally {
            pool.shutdownNow();
            pool.close();
        }
        return results;
    }
}
