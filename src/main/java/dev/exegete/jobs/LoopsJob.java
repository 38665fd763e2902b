package dev.exegete.jobs;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.Progress;
import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.FunctionNames;
import dev.exegete.changes.LoopChanges;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Source;
import dev.exegete.loops.Assumptions;
import dev.exegete.loops.Builds;
import dev.exegete.loops.InputLoop;
import dev.exegete.loops.LoopBenchmarker;
import dev.exegete.loops.LoopResults;
import dev.exegete.loops.PredictedLoops;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.LoopWork;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** Finds the loops in some files, and measures them: alone, or in turn with those of an earlier build. */
public final class LoopsJob {
    /**
     * What is needed for the code of one instruction set.
     *
     * @param caches the bytes of each level
     * @param tracer where loops are only predicted, what derives their work; it runs nothing
     */
    public record Site(
            Header header, LoopResults results, Batches batches, List<Long> caches, Optional<LoopBenchmarker> tracer) {
        public Site(Header header, LoopResults results, Batches batches, List<Long> caches) {
            this(header, results, batches, caches, Optional.empty());
        }

        boolean givesFigures() {
            return results.loops().isPresent()
                    || results.snippets().isPresent()
                    || results.predictor().hasModel();
        }
    }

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

    /** A comparison, and the later build's own results if they were asked for. */
    public record Compared(LoopChanges changes, Optional<Done> done) {}

    /** The loops of some files, and how they are to run. {@code chosen} has the symbols that each of the user's names stands for. */
    private record Plan(
            Site site,
            Assumptions assumptions,
            List<Assumptions.Footprint> footprints,
            Map<String, Set<String>> chosen,
            List<InputLoop> loops,
            boolean lists) {
        Optional<Builds> builds() {
            return lists
                    ? Optional.empty()
                    : site.results()
                            .loops()
                            .map(timer -> new Builds(
                                    timer, assumptions, site.results().effort()));
        }

        /** Gives the predictions of some loops their work, where that can be derived. Not thread-safe. */
        BiFunction<FoundLoop, LoopResult, LoopResult> weighing(List<InputLoop> some) {
            if (lists || site.tracer().isEmpty()) {
                return (_, result) -> result;
            }
            Function<FoundLoop, LoopWork> work =
                    new Builds(site.tracer().get(), assumptions, site.results().effort()).work(some);
            return (loop, result) -> PredictedLoops.weighed(result, work.apply(loop));
        }

        List<LoopResult> results(InputLoop each) {
            if (lists) {
                return List.of(LoopResults.listed(each.input(), each.loop()));
            }
            return new PredictedLoops(site.results())
                    .of(each, assumptions, footprints)
                    .orElseGet(() -> site.results().of(each.input(), each.loop(), assumptions, footprints));
        }
    }

    private final FileLoops finder;
    private final Function<String, Site> sites;
    private final Progress progress;

    /** {@code sites} are by LLVM's name for an instruction set, or the first part of a triple. */
    public LoopsJob(
            List<Supplier<CodeFile.Candidate>> readers,
            Function<String, Site> sites,
            Progress progress,
            Consumer<String> warn) {
        this.finder = new FileLoops(readers, warn);
        this.sites = sites;
        this.progress = progress;
    }

    /** Every file is read before any loop runs. */
    public Done run(List<Source> sources, Request request, Optional<RunOutput> output) {
        Map<String, CodeFile> files = read(sources);
        Plan plan = plan(files, request, request.functions(), false);
        if (plan.loops().isEmpty()) {
            throw noLoop(
                    plan.chosen().isEmpty() ? files.keySet() : plan.chosen().keySet());
        }
        return measure(plan, output);
    }

    private static BadInputException noLoop(Collection<String> names) {
        return new BadInputException(
                "there is no loop in " + String.join(", ", names) + "; 'exegete snippet' measures straight code");
    }

    private Map<String, CodeFile> read(List<Source> sources) {
        Map<String, CodeFile> files = new LinkedHashMap<>();
        sources.forEach(source -> files.computeIfAbsent(source.name(), _ -> finder.read(source)));
        return files;
    }

    /** With {@code whole}, an address names all loops of its function. */
    private Plan plan(Map<String, CodeFile> files, Request request, List<String> patterns, boolean whole) {
        List<String> architectures =
                files.values().stream().map(CodeFile::architecture).distinct().toList();
        if (architectures.size() > 1) {
            throw new BadInputException("the files are for " + String.join(" and ", architectures)
                    + "; give those of one instruction set at a time");
        }
        Site site = sites.apply(files.values().iterator().next().variant());
        if (!request.lists() && !site.givesFigures()) {
            throw new BadInputException("LLVM has no scheduling model for "
                    + site.header().mcpu() + " on " + site.header().triple()
                    + "; name a CPU that it models with --mcpu, or find the loops with --list");
        }
        List<Assumptions.Footprint> footprints = request.footprints().isEmpty()
                ? List.of(Assumptions.Footprint.FIRST_LEVEL)
                : request.footprints().stream()
                        .flatMap(text -> Assumptions.Footprint.parse(text, site.caches()).stream())
                        .distinct()
                        .toList();
        Assumptions assumptions = Assumptions.parse(
                request.registers(), request.fill(), request.aliased(), request.path(), site.results()::register);
        Map<String, Set<String>> chosen =
                FunctionNames.choose(files.values(), patterns, site.results().llvm());
        Set<String> wanted = chosen.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        List<InputLoop> loops = files.values().stream()
                .flatMap(file -> finder
                        .find(
                                file,
                                site.results().llvm(),
                                name -> request.functions().isEmpty() || wanted.contains(name),
                                whole ? List.of() : patterns)
                        .stream())
                .toList();
        return new Plan(site, assumptions, footprints, chosen, loops, request.lists());
    }

    /** Results are saved in order, as they arrive. */
    private Done measure(Plan plan, Optional<RunOutput> output) {
        List<LoopResult> results = new ArrayList<>();
        RunOutput.saving(output, plan.site().header(), _ -> {}, save -> {
            BiFunction<FoundLoop, LoopResult, LoopResult> stored =
                    output.isPresent() ? storing(plan) : (_, result) -> result;
            inOrder(plan.site(), plan.loops(), plan::results, (each, own) -> {
                results.addAll(own);
                own.forEach(result -> save.accept(stored.apply(each.loop(), result)));
            });
        });
        Set<String> succeeded = results.stream()
                .filter(result -> result.status().isSuccess())
                .map(result -> result.site().function())
                .collect(Collectors.toSet());
        return new Done(
                plan.site().header(),
                results,
                plan.chosen().values().stream().noneMatch(names -> Collections.disjoint(names, succeeded)));
    }

    /** Gives each result its work, and the first of each function that one's code. */
    private static BiFunction<FoundLoop, LoopResult, LoopResult> storing(Plan plan) {
        if (plan.builds().isEmpty()) {
            return plan.weighing(plan.loops());
        }
        Builds builds = plan.builds().get();
        Function<FoundLoop, LoopWork> work = builds.work(plan.loops());
        Set<FunctionCode> kept = Collections.newSetFromMap(new IdentityHashMap<>());
        return (loop, result) -> result.withWork(work.apply(loop))
                .withCode(
                        kept.add(loop.function())
                                ? builds.saved(loop.function()).orElse(null)
                                : null);
    }

    /**
     * Compares with an earlier build or its RUN file. Both are timed now, since a figure from another hour is no measure.
     *
     * @param explains whether the later build is also measured as by {@link #run}, which an output implies
     */
    public Compared compare(
            List<Source> sources, Path file, Request request, Optional<RunOutput> output, boolean explains) {
        Baseline baseline = Baseline.read(file, finder, sites);
        Map<String, CodeFile> files = read(sources);
        Set<String> names = files.values().stream()
                .flatMap(CodeFile::functions)
                .map(FunctionCode::name)
                .collect(Collectors.toSet());
        // A name that only the baseline has is no mistake: its function is gone.
        Plan plan = plan(
                files,
                request,
                request.functions().stream()
                        .filter(pattern -> matches(names, pattern) || !matches(baseline.names(), pattern))
                        .toList(),
                true);
        baseline.check(files.values().iterator().next().architecture());
        Predicate<String> gated = name -> request.functions().isEmpty()
                || plan.chosen().values().stream().anyMatch(symbols -> symbols.contains(name))
                || request.functions().stream().anyMatch(pattern -> matches(Set.of(name), pattern));
        List<InputLoop> earlier = baseline.loops(finder, plan.site().results().llvm(), gated);
        List<LoopResult> stored = baseline.stored(gated);
        if (plan.loops().isEmpty() && earlier.isEmpty() && stored.isEmpty()) {
            throw noLoop(request.functions().isEmpty() ? files.keySet() : request.functions());
        }
        Optional<Builds> builds = plan.builds();
        Optional<Done> done = explains || output.isPresent() || builds.isEmpty()
                ? Optional.of(measure(plan, output))
                : Optional.empty();
        List<LoopResult> before = new ArrayList<>();
        List<LoopResult> after = new ArrayList<>();
        if (builds.isEmpty()) {
            before.addAll(stored);
            var old = plan.weighing(earlier);
            inOrder(
                    plan.site(),
                    earlier,
                    plan::results,
                    (each, own) -> before.add(old.apply(each.loop(), own.getFirst())));
            // Where nothing is timed in turn, each loop has one result.
            var next = plan.weighing(plan.loops());
            Iterator<LoopResult> results = done.orElseThrow().results().iterator();
            plan.loops().forEach(each -> after.add(next.apply(each.loop(), results.next())));
            if (after.stream().anyMatch(LoopResult::onlyPredicted)) {
                finder.warn()
                        .accept("nothing was measured: this compares predictions for "
                                + plan.site().header().mcpu());
            }
        } else {
            inTurn(plan, builds.get(), earlier, stored, both -> {
                before.addAll(both.before());
                after.addAll(both.after());
            });
            done.ifPresent(own -> explain(after, own.results()));
        }
        Predicate<String> isNew = name -> request.functions().isEmpty() && baseline.lacks(name);
        return new Compared(LoopChanges.between(before, after, isNew), done);
    }

    private static boolean matches(Set<String> names, String pattern) {
        return names.stream().anyMatch(name -> FilenameUtils.wildcardMatch(name, pattern));
    }

    private static void explain(List<LoopResult> compared, List<LoopResult> explained) {
        Map<String, LoopResult> byKey = new HashMap<>();
        explained.forEach(result -> byKey.put(result.key(), result));
        compared.replaceAll(result -> result.explainedBy(byKey.getOrDefault(result.key(), result)));
    }

    /** Function by function. The earlier build has either loops or stored results. */
    private void inTurn(
            Plan plan, Builds builds, List<InputLoop> earlier, List<LoopResult> stored, Consumer<Builds.Both> each) {
        Map<String, List<InputLoop>> old = earlier.stream().collect(Collectors.groupingBy(InputLoop::function));
        Map<String, List<InputLoop>> next = plan.loops().stream().collect(Collectors.groupingBy(InputLoop::function));
        Map<String, List<LoopResult>> kept =
                stored.stream().collect(Collectors.groupingBy(row -> row.site().function()));
        List<String> names = Stream.concat(
                        Stream.concat(plan.loops().stream(), earlier.stream()).map(InputLoop::function),
                        stored.stream().map(row -> row.site().function()))
                .distinct()
                .toList();
        Function<String, List<Builds.Both>> timed = name -> {
            List<Builds.Entry> before = kept.containsKey(name)
                    ? builds.restored(kept.get(name))
                    : builds.entries(old.getOrDefault(name, List.of()));
            List<Builds.Entry> after = builds.entries(next.getOrDefault(name, List.of()));
            return plan.footprints().stream()
                    .map(footprint -> builds.timed(before, after, footprint))
                    .toList();
        };
        inOrder(plan.site(), names, timed, (_, both) -> both.forEach(each));
    }

    /** Does some tasks side by side, and hands over their results in order. */
    private <T, R> void inOrder(Site site, List<T> tasks, Function<T, R> each, BiConsumer<T, R> done) {
        progress.begin("measuring", tasks.size());
        ExecutorService pool = Executors.newFixedThreadPool(site.batches().threads());
        try {
            List<CompletableFuture<R>> pending = tasks.stream()
                    .map(task -> CompletableFuture.supplyAsync(() -> each.apply(task), pool))
                    .toList();
            for (int at = 0; at < tasks.size(); at++) {
                done.accept(tasks.get(at), Batches.join(pending.get(at)));
                progress.advance(1);
            }
        } finally {
            pool.shutdownNow();
            pool.close();
        }
    }
}
