package dev.exegete.loops;

import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.input.Annotations;
import dev.exegete.input.UserSnippet;
import dev.exegete.llvm.Binaries;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.LoopFacts;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each loop of one instruction set its result: measured as a loop where that can be done, and otherwise predicted. Thread-safe. */
public record LoopResults(
        Llvm llvm,
        Predictor predictor,
        Optional<LoopBenchmarker> loops,
        Optional<SnippetBenchmarker> snippets,
        Effort effort) {
    /** A footprint limits a loop if that takes this many times as long there as in the first-level cache. */
    private static final double SLOWER = 1.15;

    /** The loops of some functions, in order. LLVM decodes one batch while the loops of another are found. */
    public List<FoundLoop> find(Stream<FunctionCode> functions) {
        List<List<FunctionCode>> batches = new ArrayList<>();
        long bytes = Long.MAX_VALUE;
        for (FunctionCode function : functions.toList()) {
            if (bytes > Binaries.BYTES_AT_ONCE / 2) {
                batches.add(new ArrayList<>());
                bytes = 0;
            }
            batches.getLast().add(function);
            bytes += function.code().size();
        }
        return batches.stream()
                .gather(Gatherers.mapConcurrent(3, batch -> {
                    Iterator<List<Branch>> branches = llvm.binaries()
                            .branches(batch.stream().map(FunctionCode::code).toList())
                            .iterator();
                    return batch.stream()
                            .flatMap(function -> LoopFinder.of(function, branches.next()).stream())
                            .toList();
                }))
                .flatMap(List::stream)
                .toList();
    }

    private static LoopFacts facts(
            FoundLoop loop,
            @Nullable String footprint,
            @Nullable Long stride,
            @Nullable String bottleneck,
            List<LoopFacts.Line> listing) {
        return new LoopFacts(
                loop.function().name(),
                loop.place(),
                loop.depth(),
                loop.isInnermost(),
                loop.percent() > 0 ? Double.valueOf(CycleEstimate.rounded(loop.percent())) : null,
                footprint,
                stride,
                bottleneck,
                listing);
    }

    private static Optional<Trial> refusal(FoundLoop loop) {
        return !loop.isInnermost()
                ? Optional.of(
                        Trial.withoutEstimate(Status.SKIPPED, Reason.OUTER_LOOP, "it has loops within it", List.of()))
                : loop.call()
                        .map(call -> Trial.withoutEstimate(
                                Status.SKIPPED,
                                Reason.CONTROL_TRANSFER,
                                "it has a call, at " + loop.function().places(List.of(List.of(call.place()))),
                                List.of()));
    }

    /** Its row in a list, for which nothing is run. */
    public static SnippetResult listed(String input, FoundLoop loop) {
        return SnippetResult.of(
                input,
                refusal(loop).orElse(Trial.of(Status.ASSEMBLED, null, List.of())),
                List.of(),
                null,
                null,
                facts(loop, null, null, null, List.of()));
    }

    /** One result for each footprint, if it is measured. */
    public List<SnippetResult> of(
            String input, FoundLoop loop, Assumptions assumptions, List<Assumptions.Footprint> footprints) {
        if (refusal(loop).isPresent()) {
            return List.of(listed(input, loop));
        }
        Bytes code = loops.flatMap(timer -> timer.bytes(loop))
                .orElseGet(() -> Bytes.join(loop.path().stream()
                        .map(block -> loop.function().code().slice(block.start(), block.end()))
                        .toList()));
        Prediction prediction = predictor.predict(code);
        List<String> notes = new ArrayList<>(path(loop).stream().toList());
        notes.addAll(prediction.notes());
        if (loops.isEmpty()) {
            return List.of(SnippetResult.of(
                    input,
                    asSnippet(loop, code, notes),
                    notes,
                    prediction.cycles(),
                    code.hex(),
                    facts(loop, null, null, null, listing(loop, Set.of()))));
        }
        Map<Assumptions.Footprint, LoopBenchmarker.Outcome> outcomes = new HashMap<>();
        Function<Assumptions.Footprint, LoopBenchmarker.Outcome> measured =
                footprint -> outcomes.computeIfAbsent(footprint, _ -> measure(loop, assumptions.with(footprint)));
        return footprints.stream()
                .map(footprint -> {
                    LoopBenchmarker.Outcome outcome = measured.apply(footprint);
                    LoopBenchmarker.Outcome near =
                            footprint.isNear() || outcome.trial().trusted().isEmpty()
                                    ? outcome
                                    : measured.apply(Assumptions.Footprint.FIRST_LEVEL);
                    Optional<CycleEstimate> nearby = near.trial().trusted();
                    Optional<String> far = nearby.filter(figure ->
                                    outcome.trial().trusted().orElse(figure).cycles() > SLOWER * figure.cycles())
                            .map(figure -> "its footprint of " + (footprint.bytes() >> 10) + " KiB; in L1 "
                                    + Bottleneck.spelled(figure.cycles()));
                    return SnippetResult.of(
                            input,
                            outcome.trial(),
                            Stream.concat(notes.stream(), outcome.notes().stream())
                                    .toList(),
                            prediction.cycles(),
                            code.hex(),
                            facts(
                                    loop,
                                    footprint.name(),
                                    outcome.stride(),
                                    far.or(near::bottleneck).orElse(null),
                                    listing(loop, far.isPresent() ? Set.of() : near.critical())));
                })
                .toList();
    }

    private LoopBenchmarker.Outcome measure(FoundLoop loop, Assumptions assumptions) {
        try {
            return loops.orElseThrow()
                    .measure(loop, assumptions, effort, assumptions.footprint().isNear());
        } catch (BadInputException | LlvmException e) {
            return new LoopBenchmarker.Outcome(
                    Trial.withoutEstimate(
                            Status.SKIPPED, Reason.UNSUPPORTED, String.valueOf(e.getMessage()), List.of()),
                    List.of(),
                    Optional.empty(),
                    Set.of(),
                    0);
        }
    }

    /** Copies laid end to end are as good as the loop only if it has one way round, and no dependence through memory. */
    private Trial asSnippet(FoundLoop loop, Bytes code, List<String> notes) {
        if (snippets.isEmpty()) {
            notes.addFirst(
                    "a prediction for " + llvm.cpu() + " (" + llvm.tables().architecture() + "), not a measurement");
            return Trial.of(Status.ASSEMBLED, null, List.of());
        }
        try {
            FoundLoop.Block first = loop.path().getFirst();
            SnippetBenchmarker.Prepared prepared =
                    snippets.get().prepare(new UserSnippet(loop.place(), null, code, List.of(), Annotations.NONE));
            if (loop.blocks().size() > 1
                    || (prepared.routine().loads() && prepared.routine().stores())
                    || !loop.function()
                            .references()
                            .subMap(first.start(), first.end())
                            .isEmpty()) {
                throw new BadInputException("on " + llvm.tables().architecture()
                        + " a loop runs only if it has one block, names no data, and does not both load and store");
            }
            notes.add("it ran as copies laid end to end");
            return snippets.get().measure(prepared, effort).trial();
        } catch (BadInputException e) {
            return Trial.withoutEstimate(Status.SKIPPED, Reason.UNSUPPORTED, String.valueOf(e.getMessage()), List.of());
        }
    }

    private static Optional<String> path(FoundLoop loop) {
        Function<List<FoundLoop.Block>, String> places = blocks -> {
            List<List<Integer>> runs = new ArrayList<>();
            for (FoundLoop.Block block : blocks) {
                if (runs.isEmpty() || runs.getLast().getLast() != block.start() - 1) {
                    runs.add(new ArrayList<>(List.of(block.start())));
                }
                runs.getLast().add(block.end() - 1);
            }
            return loop.function().places(runs);
        };
        boolean forks = loop.blocks().size() > loop.path().size()
                || loop.path().stream()
                        .flatMap(block -> block.branch().stream())
                        .anyMatch(branch -> branch.kind() == Branch.Kind.CONDITIONAL
                                && loop.blocks().stream()
                                                .filter(block -> block.start() == branch.target()
                                                        || block.start() == branch.end())
                                                .count()
                                        > 1);
        return Optional.of(loop.path())
                .filter(_ -> forks)
                .map(blocks -> "of its paths, this is the longest, through " + places.apply(blocks)
                        + ", with every branch predicted");
    }

    private List<LoopFacts.Line> listing(FoundLoop loop, Set<Integer> critical) {
        List<LoopFacts.Line> lines = new ArrayList<>();
        for (FoundLoop.Block block : loop.path()) {
            int place = block.start();
            for (Decoded decoded : llvm.decode(loop.function().code().slice(block.start(), block.end()))) {
                int end = place + decoded.size();
                // LLVM shows a distance, which says less than the place that it leads to.
                String text = block.branch()
                        .filter(branch -> branch.end() == end)
                        .map(branch -> decoded.text()
                                .replaceFirst(
                                        "[^\\s,]+$",
                                        branch.target() >= 0
                                                        && branch.target()
                                                                < loop.function()
                                                                        .code()
                                                                        .size()
                                                        && loop.function()
                                                                .references()
                                                                .subMap(branch.place(), end)
                                                                .isEmpty()
                                                ? loop.function().places(List.of(List.of((int) branch.target())))
                                                : "elsewhere"))
                        .orElse(decoded.text());
                lines.add(new LoopFacts.Line(loop.function().place(place), text, critical.contains(place)));
                place = end;
            }
        }
        return lines;
    }

    /**
     * A snippet's result as a loop, if it is one whose trips nothing in it fixes. Copies of such code would time a number of trips
     * that is only a guess.
     */
    public Optional<SnippetResult> ofSnippet(UserSnippet source) {
        Annotations annotations = source.annotations();
        if (loops.isEmpty()
                || !annotations.registers().isEmpty()
                || !annotations.liveIns().isEmpty()
                || annotations.memory().codeAddress().isPresent()
                || !annotations.memory().storages().stream().allMatch(AddressSpace.Storage::isSection)) {
            return Optional.empty();
        }
        NavigableMap<Integer, FunctionCode.Reference> references = new TreeMap<>();
        source.references()
                .forEach(each -> references.put(
                        each.offset(),
                        each.address().isPresent()
                                ? new FunctionCode.Reference("", each.address().getAsLong())
                                : new FunctionCode.Reference(each.symbol(), each.addend())));
        var function = new FunctionCode(
                "",
                0,
                source.code(),
                new TreeMap<>(),
                references,
                place -> annotations.memory().mappings().stream()
                        .filter(mapping -> place.symbol().isEmpty()
                                && place.offset() >= mapping.address()
                                && place.offset()
                                        < mapping.address()
                                                + mapping.storage().pattern().size())
                        .findFirst()
                        .map(mapping -> mapping.storage()
                                .pattern()
                                .slice(
                                        (int) (place.offset() - mapping.address()),
                                        mapping.storage().pattern().size())));
        if (llvm.decode(source.code()).stream().mapToInt(Decoded::size).sum()
                < source.code().size()) {
            return Optional.empty();
        }
        List<FoundLoop> found = find(Stream.of(function)).stream()
                .filter(FoundLoop::isInnermost)
                .toList();
        return Optional.of(found)
                .filter(all -> all.size() == 1
                        && all.getFirst().call().isEmpty()
                        && loops.get().isOpenEnded(all.getFirst()))
                .map(List::getFirst)
                .map(loop -> {
                    LoopBenchmarker.Outcome outcome = loops.get().measure(loop, Assumptions.USUAL, effort, false);
                    Bytes code = loops.get().bytes(loop).orElseThrow();
                    Prediction prediction = predictor.predict(code);
                    return SnippetResult.of(
                            source.name(),
                            outcome.trial(),
                            Stream.of(
                                            List.of("a pass is one iteration of its loop"),
                                            path(loop).stream().toList(),
                                            outcome.notes(),
                                            prediction.notes())
                                    .flatMap(List::stream)
                                    .toList(),
                            prediction.cycles(),
                            code.hex(),
                            null);
                });
    }
}
