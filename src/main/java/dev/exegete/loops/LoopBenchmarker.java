package dev.exegete.loops;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.Trials;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.InstructionReader;
import dev.exegete.code.Snippet;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times a loop as a loop: passes of two lengths, whose difference is iterations alone. Thread-safe. */
public final class LoopBenchmarker {
    private static final int MOST_INSTRUCTIONS = 2000;

    /** The code before a loop is searched for its constants if it has no more bytes than this. */
    private static final int LONGEST_FUNCTION = 1 << 13;

    /** What came of a loop. {@code critical} has the offsets of the instructions that its bottleneck is about. */
    record Outcome(
            Trial trial, List<String> notes, Optional<Bottleneck> bottleneck, Set<Integer> critical, long stride) {
        static Outcome failed(Trial trial, List<String> notes) {
            return new Outcome(trial, notes, Optional.empty(), Set.of(), 0);
        }
    }

    private final Target target;
    private final LoopCode code;
    private final InstructionReader reader;
    private final BenchmarkRunner untimed;
    private final BenchmarkRunner timed;

    /** {@code untimed} only executes. */
    public LoopBenchmarker(Llvm llvm, Target target, BenchmarkRunner untimed, BenchmarkRunner timed) {
        this.target = target;
        this.code = target.loopCode().orElseThrow();
        this.reader = new InstructionReader(llvm, target.syntax(), target.semantics());
        this.untimed = untimed;
        this.timed = timed;
    }

    Semantics semantics() {
        return target.semantics();
    }

    /** The code of an iteration, if all of it is whole instructions. */
    Optional<Bytes> bytes(FoundLoop loop) {
        try {
            return Optional.of(Bytes.join(Iteration.of(loop, reader, code).code()));
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    /** Whether a loop has an exit, and the code before it does not fix when that is taken. */
    boolean isOpenEnded(FoundLoop loop) {
        Iteration iteration = Iteration.of(loop, reader, code);
        // Code that goes on elsewhere afterwards is more than a loop with its set-up.
        boolean goesOn =
                reader
                        .read(
                                loop.function(),
                                loop.blocks().getLast().end(),
                                loop.function().code().size())
                        .stream()
                        .map(Instruction::operation)
                        .anyMatch(each -> each.refusal().isPresent()
                                || each.control() == Operation.Control.JUMP
                                || each.control() == Operation.Control.CALL);
        Set<Linear.Symbol> known =
                constants(loop).keySet().stream().map(Linear.Held::new).collect(Collectors.toSet());
        Map<Integer, Linear> tests = iteration.inductions(semantics()).tests();
        boolean fixed = iteration.exits().stream()
                .flatMap(exit -> Stream.ofNullable(tests.get(exit)))
                .anyMatch(test -> known.containsAll(test.symbols()));
        return !goesOn && !iteration.exits().isEmpty() && !fixed;
    }

    /** What the last write before the loop leaves in each register, where that is a constant. */
    private Map<Integer, Long> constants(FoundLoop loop) {
        Map<Integer, Long> constants = new HashMap<>();
        int end = loop.blocks().getFirst().start();
        try {
            for (Instruction each : reader.read(loop.function(), 0, end > LONGEST_FUNCTION ? 0 : end)) {
                each.operation().writes().forEach(constants::remove);
                each.operation().results().forEach((register, sum) -> {
                    if (sum.isConstant() && !loop.function().namesSymbol(each.place(), each.end())) {
                        constants.put(register, sum.constant());
                    }
                });
            }
            return constants;
        } catch (BadInputException e) {
            return Map.of();
        }
    }

    /** Throws {@link BadInputException} with the reason if the loop cannot be run truthfully. */
    Outcome measure(FoundLoop loop, Assumptions assumptions, Effort effort, boolean explains) {
        LoopState state = state(loop, assumptions);
        Iteration iteration = state.iteration();
        LoopLayout layout = new LoopLayout(state, code);
        TrialRuns trials = new TrialRuns(state, layout, target, untimed, effort);
        List<String> notes = new ArrayList<>(state.notes());
        if (trials.worst().witnessed().isEmpty()) {
            return Outcome.failed(trial(trials.worst(), state), notes);
        }
        checkValues(iteration, trials.worst());
        notes.addAll(trials.notes(layout));

        Repeater repeater = new Repeater(timed, effort);
        Reading reading = repeater.read(List.of(layout.timed(loop.place(), trials.version())), trials.memory())
                .getFirst();
        checkValues(iteration, reading);
        if (!reading.exceptions().isEmpty()) {
            notes.add("floating-point exceptions: " + String.join(", ", reading.exceptions()));
        }
        Trial trial = trial(reading, state);
        Optional<BottleneckSearch.Verdict> verdict = Optional.empty();
        if (explains && trial.trusted().isPresent()) {
            BottleneckSearch.Timer timer = versions -> {
                List<Snippet> changed = versions.stream()
                        .map(each -> layout.timed(loop.place() + ", changed", each))
                        .toList();
                return cycles(versions, repeater.read(changed, trials.memory()), state);
            };
            verdict = new BottleneckSearch(state, trials.version(), code)
                    .find(trial.trusted().get().cycles(), timed.coreWidth().orElse(1), timer);
            if (verdict.isEmpty()) {
                notes.add("no experiment showed what limits it");
            }
        }
        Set<Integer> critical = verdict.stream()
                .flatMap(found -> found.critical().stream())
                .map(index -> iteration.get(index).place())
                .collect(Collectors.toSet());
        long stride = state.walks().stream()
                .mapToLong(walk -> Math.abs(walk.stride()))
                .max()
                .orElse(0);
        return new Outcome(trial, notes, verdict.map(BottleneckSearch.Verdict::bottleneck), critical, stride);
    }

    /** Throws {@link BadInputException} if it cannot be given one. */
    LoopState state(FoundLoop loop, Assumptions assumptions) {
        Iteration iteration = Iteration.of(loop, reader, code);
        for (int index : iteration.where(each -> each.refusal().isPresent())) {
            throw new BadInputException("it has "
                    + iteration.operation(index).refusal().orElseThrow() + " at " + iteration.places(Set.of(index)));
        }
        int mostBranches = Long.BYTES * code.tallied().size();
        if (iteration.size() > MOST_INSTRUCTIONS
                || iteration.where(Operation::isConditional).size() > mostBranches) {
            throw new BadInputException(
                    "an iteration may have " + MOST_INSTRUCTIONS + " instructions and " + mostBranches + " branches");
        }
        LoopState state = new LoopState(iteration, constants(loop), assumptions, target);
        if (!state.advances() && !assumptions.footprint().isNear()) {
            throw new BadInputException("none of its addresses advances by a stride, so it has no footprint to set");
        }
        return state;
    }

    private static void checkValues(Iteration iteration, Reading reading) {
        if (!reading.exceptions().isEmpty() && iteration.has(each -> each.is(Operation.Trait.SLOW_ON_SPECIAL_VALUES))) {
            throw new BadInputException(
                    "its values did not stay ordinary numbers (" + String.join(", ", reading.exceptions()) + ")");
        }
    }

    /** A changed loop may have two rhythms, and is then taken at the one that it can be relied on to reach. */
    private static Map<LoopLayout.Version, Double> cycles(
            List<LoopLayout.Version> versions, List<Reading> readings, LoopState state) {
        Map<LoopLayout.Version, Double> cycles = new HashMap<>();
        for (int at = 0; at < versions.size(); at++) {
            LoopLayout.Version version = versions.get(at);
            readings.get(at)
                    .per(state.iterations())
                    .timed()
                    .ifPresent(seen -> cycles.put(
                            version, seen.processes().confirmedBound().orElse(seen.median())));
        }
        return cycles;
    }

    private Trial trial(Reading reading, LoopState state) {
        List<String> text =
                state.iteration().instructions().stream().map(Instruction::text).toList();
        return Trials.of(
                reading.per(state.iterations()), state.iteration().loop().place(), text, 1, timed.clock());
    }
}
