package dev.exegete.loops;

import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.LoopFinder;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.input.Annotations;
import dev.exegete.input.UserSnippet;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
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
                .flatMap(register -> loops.map(timer -> timer.semantics().number(register)))
                .orElse(OptionalInt.empty());
    }

    private static LoopResult.Site site(FoundLoop loop) {
        Double percent = loop.percent() > 0 ? Double.valueOf(CycleEstimate.rounded(loop.percent())) : null;
        return new LoopResult.Site(loop.function().name(), loop.place(), loop.depth(), loop.isInnermost(), percent);
    }

    private static Optional<Trial> refusal(FoundLoop loop) {
        if (!loop.isInnermost()) {
            return Optional.of(skipped(Reason.OUTER_LOOP, "it has loops within it"));
        }
        return loop.call()
                .map(call -> skipped(
                        Reason.CONTROL_TRANSFER,
                        "it has a call, at " + loop.function().place(call.place())));
    }

    private static Trial skipped(Reason reason, @Nullable String why) {
        return Trial.withoutEstimate(Status.SKIPPED, reason, String.valueOf(why), List.of());
    }

    /** Its row in a list, for which nothing is run. */
    public static LoopResult listed(String input, FoundLoop loop) {
        Trial trial = refusal(loop).orElse(Trial.of(Status.ASSEMBLED, null, List.of()));
        return new LoopResult(
                site(loop), SnippetResult.of(input, trial, List.of(), null, null), null, null, null, List.of());
    }

    /** One result for each footprint, if it is measured. */
    public List<LoopResult> of(
            String input, FoundLoop loop, Assumptions assumptions, List<Assumptions.Footprint> footprints) {
        if (refusal(loop).isPresent()) {
            return List.of(listed(input, loop));
        }
        Bytes code = loops.flatMap(timer -> timer.bytes(loop))
                .orElseGet(() -> Bytes.join(loop.path().stream()
                        .map(block -> loop.function().code().slice(block.start(), block.end()))
                        .toList()));
        Prediction prediction = predictor.predict(code);
        List<String> notes = new ArrayList<>(pathNotes(loop));
        notes.addAll(prediction.notes());
        if (loops.isEmpty()) {
            SnippetResult iteration =
                    SnippetResult.of(input, asSnippet(loop, code, notes), notes, prediction.cycles(), code.hex());
            return List.of(new LoopResult(site(loop), iteration, null, null, null, listing(loop, Set.of())));
        }
        Map<Assumptions.Footprint, LoopBenchmarker.Outcome> outcomes = new HashMap<>();
        Function<Assumptions.Footprint, LoopBenchmarker.Outcome> measured =
                footprint -> outcomes.computeIfAbsent(footprint, _ -> measure(loop, assumptions.with(footprint)));
        List<LoopResult> results = new ArrayList<>();
        for (Assumptions.Footprint footprint : footprints) {
            LoopBenchmarker.Outcome outcome = measured.apply(footprint);
            Optional<CycleEstimate> figure = outcome.trial().trusted();
            LoopBenchmarker.Outcome near = footprint.isNear() || figure.isEmpty()
                    ? outcome
                    : measured.apply(Assumptions.Footprint.FIRST_LEVEL);
            Optional<Bottleneck> far = near.trial()
                    .trusted()
                    .filter(nearby -> figure.orElse(nearby).cycles() > SLOWER * nearby.cycles())
                    .map(nearby -> new Bottleneck.Footprint(footprint.bytes(), nearby.cycles()));
            List<String> all =
                    Stream.concat(notes.stream(), outcome.notes().stream()).toList();
            results.add(new LoopResult(
                    site(loop),
                    SnippetResult.of(input, outcome.trial(), all, prediction.cycles(), code.hex()),
                    footprint.name(),
                    outcome.stride(),
                    far.or(near::bottleneck).orElse(null),
                    listing(loop, far.isPresent() ? Set.of() : near.critical())));
        }
        return results;
    }

    private LoopBenchmarker.Outcome measure(FoundLoop loop, Assumptions assumptions) {
        try {
            return loops.orElseThrow()
                    .measure(loop, assumptions, effort, assumptions.footprint().isNear());
        } catch (BadInputException | LlvmException e) {
            return LoopBenchmarker.Outcome.failed(skipped(Reason.UNSUPPORTED, e.getMessage()), List.of());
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

    private static List<String> pathNotes(FoundLoop loop) {
        return loop.forks()
                ? List.of(
                        "of its paths, this is the longest, through " + loop.places() + ", with every branch predicted")
                : List.of();
    }

    private List<LoopResult.Line> listing(FoundLoop loop, Set<Integer> critical) {
        FunctionCode function = loop.function();
        List<LoopResult.Line> lines = new ArrayList<>();
        for (FoundLoop.Block block : loop.path()) {
            int place = block.start();
            for (Decoded decoded : llvm.decode(function.code().slice(block.start(), block.end()))) {
                String text = decoded.text();
                if (place + decoded.size() == block.end() && block.branch().isPresent()) {
                    // LLVM shows a distance, which says less than the place that it leads to.
                    OptionalInt target = function.target(block.branch().get());
                    text = text.replaceFirst(
                            "[^\\s,]+$",
                            target.isPresent()
                                    ? function.place(target.getAsInt()).toString()
                                    : "elsewhere");
                }
                lines.add(new LoopResult.Line(function.place(place).bare(), text, critical.contains(place)));
                place += decoded.size();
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
                || !annotations.memory().storages().stream().allMatch(AddressSpace.Storage::isSection)
                || llvm.decode(source.code()).stream().mapToInt(Decoded::size).sum()
                        < source.code().size()) {
            return Optional.empty();
        }
        List<FoundLoop> found = LoopFinder.find(llvm, Stream.of(function(source))).stream()
                .filter(FoundLoop::isInnermost)
                .toList();
        if (found.size() != 1
                || found.getFirst().call().isPresent()
                || !loops.get().isOpenEnded(found.getFirst())) {
            return Optional.empty();
        }
        FoundLoop loop = found.getFirst();
        LoopBenchmarker.Outcome outcome = loops.get().measure(loop, Assumptions.USUAL, effort, false);
        Bytes code = loops.get().bytes(loop).orElseThrow();
        Prediction prediction = predictor.predict(code);
        List<String> notes = Stream.of(
                        List.of("a pass is one iteration of its loop"),
                        pathNotes(loop),
                        outcome.notes(),
                        prediction.notes())
                .flatMap(List::stream)
                .toList();
        return Optional.of(SnippetResult.of(source.name(), outcome.trial(), notes, prediction.cycles(), code.hex()));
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
