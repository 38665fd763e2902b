package dev.exegete.profile;

import dev.exegete.benchmark.Batches;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.LoopSites;
import dev.exegete.loops.LoneLoop;
import dev.exegete.loops.LoneRuns;
import dev.exegete.loops.LoopResults;
import dev.exegete.loops.SeenIteration;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Observation;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.SourceLine;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.profile.copies.Findings;
import dev.exegete.profile.copies.LoopEvidence;
import dev.exegete.profile.sampling.LoopShare;
import dev.exegete.profile.sampling.ProgramLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each loop of a program's run its result, from its share, what the copies showed, and its hot path run alone. */
public final class ProfiledLoops {
    /** So many bytes of code are listed, for the loops with the largest own shares. Nested loops repeat each other's. */
    static final int MOST_LISTED = 200_000;

    /** A loop is run alone only if this share of its time is outside other loops. */
    private static final double LEAST_OWN = 0.3;

    /** Nor is one with a smaller share of the run, in percent, unless it is asked for. */
    private static final double LEAST_PERCENT = 0.3;

    /** A loop whose misses and mispredictions explain all of its time still wants a best case, with this weight. */
    private static final double LEAST_WEIGHT = 0.25;

    /** One loop may wait for a quiet core for this part of the time that is allowed. */
    private static final int WAITS = 6;

    /** One prepares while another times. */
    private static final int WORKERS = 3;

    /** All of a loop's result that needs nothing run. */
    private record Described(
            LoopShare share,
            LoopResult.Site site,
            List<Observation.Step> code,
            List<Observation.SourceText> source,
            Optional<Bottleneck> elsewhere) {}

    private final LoopResults loops;
    private final boolean timed;

    /** Unless the run was {@code timed}, no result has cycles, or a cause that rests on them. */
    public ProfiledLoops(LoopResults loops, boolean timed) {
        this.timed = timed;
        this.loops = loops;
    }

    /**
     * The largest share first. What is not known when the time is up is left out, with a note.
     *
     * @param functions names, globs and addresses that pick the loops; without any, all
     */
    public List<LoopResult> results(
            List<LoopShare> shares, Findings findings, List<String> functions, Duration allowed) {
        long end = System.nanoTime() + allowed.toNanos();
        BooleanSupplier open = () -> System.nanoTime() - end < 0;
        List<FoundLoop> found =
                shares.stream().map(share -> share.loop().found()).toList();
        LoopSites.prepare(found);
        List<LoopShare> chosen = shares.stream()
                .filter(share -> functions.isEmpty()
                        || functions.stream()
                                .anyMatch(pattern ->
                                        LoopSites.matches(share.loop().found(), pattern)))
                .sorted(Comparator.comparingDouble(LoopShare::percent).reversed())
                .toList();
        var runner = new LoneRuns(loops, allowed.dividedBy(WAITS));
        Map<ProgramLoop, LoneLoop> alone = new ConcurrentHashMap<>();
        CompletableFuture<Void> runs = start(chosen, findings, (share, evidence) -> {
            Consumer<LoneLoop> known = lone -> alone.put(share.loop(), lone);
            SeenIteration seen = seen(share.loop(), evidence);
            Optional<String> needless = whyNotRun(share, seen, functions.isEmpty());
            if (needless.isPresent()) {
                known.accept(LoneLoop.notRun(needless.get()));
            } else if (open.getAsBoolean()) {
                runner.run(share.loop().found(), seen, open, new Explanation(evidence)::isLike, known);
            }
        });
        var listings = new LoopListings(loops.llvm());
        List<Described> described = describe(chosen, shares, findings, listings, open);
        Batches.join(runs.completeOnTimeout(null, Math.max(0, end - System.nanoTime()), TimeUnit.NANOSECONDS));
        LoneLoop late = LoneLoop.notRun("the time for the report ran out");
        List<FunctionCode> code = found.stream().map(FoundLoop::function).toList();
        return described.stream()
                .map(each -> {
                    ProgramLoop loop = each.share().loop();
                    LoopEvidence evidence = findings.loops().get(loop);
                    if (evidence == null) {
                        return unobserved(each);
                    }
                    SeenIteration seen = seen(loop, evidence);
                    LoneLoop lone = alone.getOrDefault(loop, late);
                    if (!timed) {
                        return counted(each, evidence, lone);
                    }
                    Optional<Diagnosis> diagnosis = new Explanation(evidence)
                            .diagnosis(
                                    seen, lone, each.elsewhere(), least -> runner.dispatch(loop.found(), seen, least))
                            .map(own -> new Diagnosis(
                                    own.causes().stream()
                                            .map(cause -> listings.located(cause, loop, code))
                                            .toList(),
                                    own.unexplained()));
                    return result(each, evidence, lone, diagnosis);
                })
                .toList();
    }

    /**
     * Works on the loops that have evidence, first on those with the most time that is still to be explained. A worker that is late is
     * not interrupted, which could cut a request to LLVM in half.
     */
    private static CompletableFuture<Void> start(
            List<LoopShare> shares, Findings findings, BiConsumer<LoopShare, LoopEvidence> work) {
        record Task(LoopShare share, LoopEvidence evidence) {
            double weight() {
                return share.ownPercent() * Math.max(LEAST_WEIGHT, new Explanation(evidence).openShare());
            }
        }
        ExecutorService workers = Executors.newFixedThreadPool(
                WORKERS, Thread.ofPlatform().daemon().name("lone-loop").factory());
        CompletableFuture<?>[] runs = shares.stream()
                .flatMap(share -> Stream.ofNullable(findings.loops().get(share.loop()))
                        .map(evidence -> new Task(share, evidence)))
                .sorted(Comparator.comparingDouble(Task::weight).reversed())
                .map(task -> CompletableFuture.runAsync(() -> work.accept(task.share(), task.evidence()), workers))
                .toArray(CompletableFuture[]::new);
        workers.shutdown();
        return CompletableFuture.allOf(runs);
    }

    private static Optional<String> whyNotRun(LoopShare share, SeenIteration seen, boolean unasked) {
        if (share.ownPercent() < LEAST_OWN * share.percent()) {
            return Optional.of("most of its time is that of other loops");
        }
        if (unasked && share.ownPercent() < LEAST_PERCENT) {
            return Optional.of("so small a loop is run alone only if --function names it");
        }
        return seen.instructions() == 0 ? Optional.of("its path was not traced") : Optional.empty();
    }

    private static SeenIteration seen(ProgramLoop loop, LoopEvidence evidence) {
        Map<Long, Double> executions = new HashMap<>(evidence.executions());
        executions.keySet().removeIf(address -> !loop.holds(address));
        Map<Long, Long> addresses = new HashMap<>();
        evidence.accesses().forEach(access -> addresses.putIfAbsent(access.place(), access.address()));
        return new SeenIteration(executions, evidence.registers(), addresses);
    }

    private static List<Described> describe(
            List<LoopShare> chosen,
            List<LoopShare> all,
            Findings findings,
            LoopListings listings,
            BooleanSupplier open) {
        var texts = new SourceTexts();
        List<Described> described = new ArrayList<>();
        int listed = 0;
        for (LoopShare share : chosen.stream()
                .sorted(Comparator.comparingDouble(LoopShare::ownPercent).reversed())
                .toList()) {
            LoopResult.Site bare = LoopSites.of(share.loop().found());
            var site = new LoopResult.Site(
                    bare.function(),
                    bare.demangled(),
                    bare.place(),
                    bare.depth(),
                    bare.innermost(),
                    CycleEstimate.rounded(share.percent()),
                    bare.source());
            int bytes = share.loop().found().blocks().stream()
                    .mapToInt(block -> block.end() - block.start())
                    .sum();
            List<Observation.Step> code = List.of();
            if (listed == 0 || (listed + bytes <= MOST_LISTED && open.getAsBoolean())) {
                code = steps(
                        share, listings.code(share.loop()), findings.loops().get(share.loop()));
                listed += bytes;
            }
            Stream<SourceLine> lines = code.stream()
                    .sorted(Comparator.comparingDouble(Observation.Step::percent)
                            .reversed())
                    .flatMap(step -> Stream.ofNullable(step.source()));
            described.add(new Described(
                    share,
                    site,
                    code,
                    texts.of(share.loop().file(), Stream.concat(Stream.ofNullable(site.source()), lines)),
                    Delegation.of(share, all, listings.calls(share.loop()))));
        }
        List<ProgramLoop> ranks = chosen.stream().map(LoopShare::loop).toList();
        described.sort(
                Comparator.comparingInt(each -> ranks.indexOf(each.share().loop())));
        return described;
    }

    /** The share of a call may be given for any address within it. */
    private static List<Observation.Step> steps(
            LoopShare share, List<LoopListings.Listed> code, @Nullable LoopEvidence evidence) {
        NavigableMap<Long, Double> percents = new TreeMap<>();
        code.forEach(each -> percents.put(each.address(), 0.0));
        share.byAddress()
                .forEach((address, percent) -> Optional.ofNullable(percents.floorKey(address))
                        .ifPresent(start -> percents.merge(start, percent, Double::sum)));
        Map<Long, Double> executions = evidence == null ? Map.of() : evidence.executions();
        return code.stream()
                .map(each -> {
                    double runs = executions.getOrDefault(each.address(), 0.0);
                    return new Observation.Step(
                            each.address(),
                            each.text(),
                            each.source(),
                            CycleEstimate.rounded(percents.getOrDefault(each.address(), 0.0)),
                            executions.isEmpty() ? null : CycleEstimate.rounded(runs),
                            runs >= SeenIteration.HOT);
                })
                .toList();
    }

    private static List<String> notes(Described loop) {
        return loop.code().isEmpty()
                ? List.of("its code is not listed, since larger loops took the room or the time")
                : List.of();
    }

    private static LoopResult unobserved(Described loop) {
        Trial unseen = Trial.withoutEstimate(
                Status.SKIPPED, Reason.NOT_OBSERVED, "no copy of the program counted its iterations", List.of());
        return new LoopResult(
                loop.site(),
                SnippetResult.of(loop.share().loop().file(), unseen, notes(loop), null, null),
                null,
                null,
                loop.elsewhere().map(Diagnosis::of).orElse(null),
                null,
                List.of(),
                null,
                null,
                new Observation(
                        CycleEstimate.rounded(loop.share().ownPercent()),
                        null,
                        null,
                        null,
                        null,
                        null,
                        loop.code(),
                        loop.source()));
    }

    private static LoopResult counted(Described loop, LoopEvidence evidence, LoneLoop lone) {
        Trial executed = Trial.of(Status.EXECUTED, null, List.of());
        return new LoopResult(
                loop.site(),
                SnippetResult.of(loop.share().loop().file(), executed, notes(loop), lone.predicted(), null)
                        .with(lone.reasoning()),
                null,
                null,
                loop.elsewhere().map(Diagnosis::of).orElse(null),
                null,
                lone.listing(),
                null,
                null,
                new Observation(
                        CycleEstimate.rounded(loop.share().ownPercent()),
                        iterations(loop.share(), evidence),
                        evidence.trips(),
                        null,
                        null,
                        null,
                        loop.code(),
                        loop.source()));
    }

    private static @Nullable Long iterations(LoopShare share, LoopEvidence evidence) {
        return evidence.nanos() > 0 ? Long.valueOf(Math.round(share.seconds() * 1e9 / evidence.nanos())) : null;
    }

    private static LoopResult result(
            Described loop, LoopEvidence evidence, LoneLoop lone, Optional<Diagnosis> diagnosis) {
        LoopShare share = loop.share();
        String file = share.loop().file();
        double own = CycleEstimate.rounded(share.ownPercent());
        List<String> notes = new ArrayList<>(notes(loop));
        var explanation = new Explanation(evidence);
        CycleEstimate best = lone.bestCase();
        if (best != null && !explanation.admits(best)) {
            notes.add("no best case: alone, on invented data, it is slower than it really ran");
            best = null;
        } else if (best != null && !explanation.isLike(lone) && explanation.openShare() > LEAST_WEIGHT) {
            notes.add(
                    "what limits its best case is not named, since the real loop differs from that even when it is warm");
        }
        notes.addAll(lone.notes());
        return new LoopResult(
                loop.site(),
                SnippetResult.of(
                                file,
                                Trial.of(Status.MEASURED, evidence.cycles(), List.of()),
                                notes,
                                lone.predicted(),
                                null)
                        .with(lone.reasoning()),
                null,
                null,
                diagnosis.orElse(null),
                null,
                lone.listing(),
                null,
                null,
                new Observation(
                        own,
                        iterations(share, evidence),
                        evidence.trips(),
                        best,
                        evidence.cacheCycles(),
                        evidence.branchCycles(),
                        loop.code(),
                        loop.source()));
    }
}
