package dev.exegete.loops;

import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.binary.Block;
import dev.exegete.binary.FlowGraph;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.LikelyPath;
import dev.exegete.binary.LoopFinder;
import dev.exegete.binary.LoopSites;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.input.Annotations;
import dev.exegete.input.UserSnippet;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Reasoning;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.prediction.Course;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    /** The number of the register that LLVM calls so, if a loop can be started with a value in it. */
    public OptionalInt register(String name) {
        return llvm.tables()
                .findRegister(name)
                .flatMap(register ->
                        loops.map(timer -> timer.target().semantics().number(register)))
                .or(() -> loops.map(timer -> timer.target().semantics().general(name.toLowerCase(Locale.ROOT))))
                .orElse(OptionalInt.empty());
    }

    private static Trial skipped(Reason reason, @Nullable String why) {
        return Trial.withoutEstimate(Status.SKIPPED, reason, String.valueOf(why), List.of());
    }

    /** Its row in a list, for which nothing is run. */
    public static LoopResult listed(String input, FoundLoop loop) {
        return withoutFigure(input, loop, Trial.of(Status.ASSEMBLED, null, List.of()));
    }

    private static LoopResult withoutFigure(String input, FoundLoop loop, Trial trial) {
        return new LoopResult(
                LoopSites.of(loop),
                SnippetResult.of(input, trial, List.of(), null, null),
                null,
                null,
                null,
                null,
                List.of());
    }

    /** One result for each footprint, if it is measured. */
    public List<LoopResult> of(
            String input, FoundLoop loop, Assumptions assumptions, List<Assumptions.Footprint> footprints) {
        Optional<String> gap = ListingGaps.refusal(loop, llvm);
        if (gap.isPresent()) {
            return List.of(withoutFigure(input, loop, skipped(Reason.UNSUPPORTED, gap.get())));
        }
        if (loops.isEmpty()) {
            return List.of(withoutLoopCode(input, loop, assumptions.path()));
        }
        Map<Assumptions.Footprint, LoopBenchmarker.Outcome> outcomes = new HashMap<>();
        Function<Assumptions.Footprint, LoopBenchmarker.Outcome> measured = footprint -> outcomes.computeIfAbsent(
                footprint, _ -> measure(loop, assumptions.with(footprint), footprint.isNear()));
        List<LoopResult> results = new ArrayList<>();
        for (Assumptions.Footprint footprint : footprints) {
            LoopBenchmarker.Outcome outcome = measured.apply(footprint);
            if (outcome.loop().isEmpty()) {
                results.add(new LoopResult(
                        LoopSites.of(loop),
                        iteration(input, outcome, List.of()),
                        footprint.name(),
                        null,
                        null,
                        null,
                        List.of()));
                continue;
            }
            Optional<CycleEstimate> figure = outcome.trial().trusted();
            LoopBenchmarker.Outcome near = footprint.isNear() || figure.isEmpty()
                    ? outcome
                    : measured.apply(Assumptions.Footprint.FIRST_LEVEL);
            Optional<BottleneckSearch.Verdict> verdict = near.trial()
                    .trusted()
                    .filter(nearby -> figure.orElse(nearby).cycles() > SLOWER * nearby.cycles())
                    .map(nearby -> new BottleneckSearch.Verdict(
                            Diagnosis.of(new Bottleneck.Footprint(footprint.bytes(), nearby.cycles())), Set.of()))
                    .or(near::verdict);
            PreparedLoop prepared = outcome.loop().get();
            results.add(new LoopResult(
                    LoopSites.of(loop),
                    iteration(input, outcome, ListingGaps.notes(loop, llvm)),
                    footprint.name(),
                    stride(prepared),
                    verdict.map(BottleneckSearch.Verdict::diagnosis).orElse(null),
                    outcome.data(),
                    listing(
                            prepared.iteration(),
                            verdict.map(BottleneckSearch.Verdict::critical).orElse(Set.of()))));
        }
        return results;
    }

    private static @Nullable Long stride(PreparedLoop loop) {
        long stride = loop.state().walks().stream()
                .mapToLong(walk -> Math.abs(walk.stride()))
                .max()
                .orElse(0);
        return loop.trips() == 1 ? Long.valueOf(stride) : null;
    }

    /** The figure of an iteration, beside its prediction. */
    SnippetResult iteration(String input, LoopBenchmarker.Outcome outcome, List<String> firstNotes) {
        List<String> notes = new ArrayList<>(firstNotes);
        notes.addAll(outcome.notes());
        if (outcome.loop().isEmpty()) {
            return SnippetResult.of(input, outcome.trial(), notes, null, null);
        }
        PreparedLoop loop = outcome.loop().get();
        Bytes code = Bytes.join(loop.iteration().code());
        Double predicted = null;
        Reasoning reasoning = null;
        if (loop.iteration().has(each -> each.control() == Operation.Control.CALL)) {
            notes.add("no prediction: the simulator does not follow calls");
        } else {
            Prediction prediction = predictor.predict(code, loop.course());
            notes.addAll(prediction.notes());
            reasoning = CriticalPlaces.in(loop.iteration(), prediction.reasoning());
            predicted = prediction.cycles() == null
                    ? null
                    : Double.valueOf(CycleEstimate.rounded(prediction.cycles() / loop.trips()));
        }
        return SnippetResult.of(input, outcome.trial(), notes, predicted, code.hex())
                .with(reasoning);
    }

    private LoopBenchmarker.Outcome measure(FoundLoop loop, Assumptions assumptions, boolean explains) {
        Trial failure;
        try {
            return loops.orElseThrow().measure(loop, assumptions, effort, explains);
        } catch (Unrunnable e) {
            failure = e.trial();
        } catch (BadInputException | LlvmException e) {
            failure = skipped(Reason.UNSUPPORTED, e.getMessage());
        }
        return new LoopBenchmarker.Outcome(Optional.empty(), failure, List.of(), Optional.empty(), null);
    }

    /** For an instruction set whose loops cannot be run as loops, or for a CPU that is not here. */
    private LoopResult withoutLoopCode(String input, FoundLoop loop, LikelyPath.Choice choice) {
        if (!loop.isInnermost()) {
            return withoutFigure(input, loop, skipped(Reason.OUTER_LOOP, "it has loops within it"));
        }
        FunctionCode function = loop.function();
        FlowGraph graph = FlowGraph.of(llvm, function);
        List<Block> path =
                new LikelyPath(graph, choice, block -> graph.calls(block).isEmpty()).round(loop);
        Optional<Branch> call =
                path.stream().flatMap(block -> graph.calls(block).stream()).findFirst();
        if (call.isPresent()) {
            return withoutFigure(
                    input,
                    loop,
                    skipped(
                            Reason.CONTROL_TRANSFER,
                            "it has a call, at " + function.place(call.get().place())));
        }
        Bytes code = Bytes.join(path.stream()
                .map(block -> function.code().slice(block.start(), block.end()))
                .toList());
        Map<Integer, Long> addresses = new HashMap<>();
        NavigableMap<Integer, Reference> symbols = new TreeMap<>();
        int offset = 0;
        for (Block block : path) {
            addresses.put(offset, function.address() + block.start());
            int shift = offset - block.start();
            function.references()
                    .subMap(block.start(), block.end())
                    .forEach((field, place) -> symbols.put(field + shift, place));
            offset += block.end() - block.start();
        }
        Prediction prediction = predictor.predict(
                code, Course.loop(addresses, Map.of(), Map.of()).naming(symbols));
        List<String> notes = new ArrayList<>(ListingGaps.notes(loop, llvm));
        if (loop.blocks().stream()
                .anyMatch(block ->
                        graph.successors(block).stream().filter(loop::contains).count() > 1)) {
            notes.add(LoopNotes.path(
                    choice,
                    function.places(path.stream()
                            .map(block -> List.of(block.start(), block.end() - 1))
                            .toList())));
        }
        notes.addAll(prediction.notes());
        Reasoning reasoning = prediction.reasoning();
        NavigableSet<Integer> critical = CriticalPlaces.offsets(path, reasoning);
        SnippetResult iteration = SnippetResult.of(
                        input, asSnippet(loop, code, notes), notes, prediction.cycles(), code.hex())
                .with(reasoning == null ? null : reasoning.at(CriticalPlaces.of(llvm, function, path, critical)));
        return new LoopResult(
                LoopSites.of(loop),
                iteration,
                null,
                null,
                null,
                null,
                path.stream()
                        .flatMap(block -> lines(function, block, critical, Map.of()).stream())
                        .toList());
    }

    /** Copies laid end to end are as good as the loop only if it has one way round, and no dependence through memory. */
    private Trial asSnippet(FoundLoop loop, Bytes code, List<String> notes) {
        if (snippets.isEmpty()) {
            notes.addFirst(
                    "a prediction for " + llvm.cpu() + " (" + llvm.tables().architecture() + "), not a measurement");
            return Trial.of(Status.ASSEMBLED, null, List.of());
        }
        try {
            Block first = loop.header();
            SnippetBenchmarker.Prepared prepared =
                    snippets.get().prepare(new UserSnippet(loop.place(), null, code, List.of(), Annotations.NONE));
            if (loop.blocks().size() > 1
                    || (prepared.routine().loads() && prepared.routine().stores())
                    || loop.function().namesSymbol(first.start(), first.end())) {
                throw new BadInputException("on " + llvm.tables().architecture()
                        + " a loop runs only if it has one block, names no data, and does not both load and store");
            }
            notes.add("it ran as copies laid end to end");
            return snippets.get().measure(prepared, effort).trial();
        } catch (BadInputException e) {
            return skipped(Reason.UNSUPPORTED, e.getMessage());
        }
    }

    List<LoopResult.Line> listing(Iteration iteration, Set<Integer> critical) {
        Map<List<Object>, List<Integer>> byBlock = IntStream.range(0, iteration.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        index -> List.of(
                                iteration.steps().get(index).function().file(),
                                iteration.steps().get(index).function().address(),
                                iteration.steps().get(index).block()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<LoopResult.Line> lines = new ArrayList<>();
        for (List<Integer> indices : byBlock.values()) {
            Iteration.Step first = iteration.steps().get(indices.getFirst());
            Set<Integer> marked = indices.stream()
                    .filter(critical::contains)
                    .map(index -> iteration.get(index).place())
                    .collect(Collectors.toSet());
            Map<Integer, String> callees = new HashMap<>();
            for (int index : indices) {
                if (iteration.way(index) == Iteration.Way.CALLS) {
                    callees.put(
                            iteration.get(index).end(),
                            iteration.steps().get(index + 1).function().name());
                }
            }
            lines.addAll(lines(first.function(), first.block(), marked, callees));
        }
        return lines;
    }

    /** {@code critical} has offsets, and {@code callees} are by the offsets at which their calls end. */
    private List<LoopResult.Line> lines(
            FunctionCode function, Block block, Set<Integer> critical, Map<Integer, String> callees) {
        return BlockText.of(llvm, function, block, callees).entrySet().stream()
                .map(each -> new LoopResult.Line(
                        function.place(each.getKey()).bare(),
                        each.getValue(),
                        critical.contains(each.getKey()),
                        LoopSites.source(function, each.getKey()).orElse(null)))
                .toList();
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
                || !annotations.memory().storages().stream().allMatch(AddressSpace.Storage::isSection)
                || llvm.decode(source.code()).stream().mapToInt(Decoded::size).sum()
                        < source.code().size()) {
            return Optional.empty();
        }
        List<FoundLoop> found = LoopFinder.find(llvm, Stream.of(function(source))).stream()
                .filter(FoundLoop::isInnermost)
                .toList();
        try {
            if (found.size() != 1 || !loops.get().isOpenEnded(found.getFirst())) {
                return Optional.empty();
            }
            LoopBenchmarker.Outcome outcome = loops.get().measure(found.getFirst(), Assumptions.USUAL, effort, false);
            return Optional.of(iteration(source.name(), outcome, List.of("a pass is one iteration of its loop")));
        } catch (Unrunnable e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        }
    }

    private static FunctionCode function(UserSnippet source) {
        NavigableMap<Integer, Reference> references = new TreeMap<>();
        for (UserCode.Reference each : source.references()) {
            OptionalLong address = each.address();
            references.put(
                    each.offset(),
                    address.isPresent()
                            ? new Reference("", address.getAsLong())
                            : new Reference(each.symbol(), each.addend()));
        }
        return new FunctionCode(
                "",
                0,
                source.code(),
                new TreeMap<>(),
                references,
                place -> constant(source.annotations().memory(), place));
    }

    private static Optional<Bytes> constant(AddressSpace memory, Reference place) {
        for (AddressSpace.Mapping mapping : memory.mappings()) {
            Bytes section = mapping.storage().pattern();
            long offset = place.offset() - mapping.address();
            if (place.symbol().isEmpty() && offset >= 0 && offset < section.size()) {
                return Optional.of(section.slice((int) offset, section.size()));
            }
        }
        return Optional.empty();
    }
}
