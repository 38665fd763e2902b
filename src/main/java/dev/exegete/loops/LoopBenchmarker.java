package dev.exegete.loops;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Repeater;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.InstructionReader;
import dev.exegete.binary.Routines;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.DataCase;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times a loop as a loop: passes of two lengths, whose difference is iterations alone. Thread-safe. */
public final class LoopBenchmarker {

    /**
     * What came of a loop.
     *
     * @param loop missing if it could not be prepared
     */
    record Outcome(
            Optional<PreparedLoop> loop,
            Trial trial,
            List<String> notes,
            Optional<BottleneckSearch.Verdict> verdict,
            @Nullable DataCase data) {}

    private final Target target;
    private final Routines routines;
    private final LoopPreparer preparer;
    private final BenchmarkRunner timed;

    /** {@code untimed} only executes. */
    public LoopBenchmarker(Llvm llvm, Target target, BenchmarkRunner untimed, BenchmarkRunner timed) {
        this.target = target;
        this.routines = new Routines(new InstructionReader(llvm, target.syntax(), target.semantics()));
        this.preparer = new LoopPreparer(target, routines, untimed);
        this.timed = timed;
    }

    Target target() {
        return target;
    }

    Routines routines() {
        return routines;
    }

    LoopPreparer preparer() {
        return preparer;
    }

    BenchmarkRunner runner() {
        return timed;
    }

    /** Whether a loop has an exit and no call, and the code before it does not fix when the exit is taken. */
    boolean isOpenEnded(FoundLoop loop) {
        Routines.Routine routine = routines.of(loop.function());
        // Code that goes on elsewhere afterwards is more than a loop with its set-up.
        boolean goesOn = routine.graph().blocks().stream()
                .filter(block -> block.start() >= loop.blocks().getLast().end())
                .flatMap(block -> routine.code(block).stream())
                .map(Instruction::operation)
                .anyMatch(each -> each.refusal().isPresent()
                        || each.control() == Operation.Control.JUMP
                        || each.control() == Operation.Control.CALL);
        if (goesOn
                || loop.blocks().stream()
                        .anyMatch(block -> !routine.graph().calls(block).isEmpty())) {
            return false;
        }
        Prologue prologue = preparer.prologue(loop);
        Iteration iteration = preparer.trace(loop, prologue, Assumptions.USUAL, false);
        Set<Linear.Symbol> known = prologue.constants(Map.of()).keySet();
        Map<Integer, Linear> tests = iteration.inductions(target.semantics()).tests();
        return !iteration.exits().isEmpty()
                && iteration.exits().stream()
                        .flatMap(exit -> Stream.ofNullable(tests.get(exit)))
                        .noneMatch(test -> known.containsAll(test.symbols()));
    }

    /** Throws {@link Unrunnable} with the reason if the loop cannot be run truthfully. */
    Outcome measure(FoundLoop found, Assumptions assumptions, Effort effort, boolean explains) {
        PreparedLoop loop = preparer.prepare(found, assumptions, effort, 0);
        List<String> notes = new ArrayList<>(LoopNotes.of(loop));
        if (!loop.runs()) {
            return new Outcome(
                    Optional.of(loop), loop.trial(loop.trials().worst(), timed.clock()), notes, Optional.empty(), null);
        }
        Repeater repeater = new Repeater(timed, effort);
        Set<String> exceptions = new LinkedHashSet<>();
        Trial trial = timed(loop, versions -> loop.read(versions, loop.memory(), repeater), exceptions);
        if (!exceptions.isEmpty()) {
            notes.add("floating-point exceptions: " + String.join(", ", exceptions));
        }
        LoopCode code = target.loopCode().orElseThrow();
        AdverseCase.Found data =
                AdverseCase.of(loop, code, trial, explains ? Optional.of(repeater) : Optional.empty(), timed.clock());
        notes.addAll(data.notes());
        Optional<BottleneckSearch.Verdict> verdict = Optional.empty();
        if (explains && trial.trusted().isPresent()) {
            verdict = BottleneckSearch.of(
                    loop, trial.trusted().get().cycles(), timed.coreWidth().orElse(1), repeater);
            if (verdict.isEmpty()) {
                notes.add("no experiment showed what limits it");
            }
        }
        return new Outcome(Optional.of(loop), trial, notes, verdict, data.data());
    }

    /** The figure of a loop that runs. Adds the floating-point {@code exceptions} that it raises. */
    Trial timed(PreparedLoop loop, VersionTimes.Timer timer, Set<String> exceptions) {
        checkValues(loop, loop.trials().worst());
        return Placements.timed(loop.state().isFar(), shifts -> {
                    List<Reading> readings = timer.read(
                            shifts.stream().map(loop.plain()::shifted).toList());
                    checkValues(loop, readings.getFirst());
                    exceptions.addAll(readings.getFirst().exceptions());
                    return List.of(readings.stream()
                            .map(reading -> Placements.Placed.of(loop.trial(reading, timed.clock()), reading))
                            .toList());
                })
                .getFirst();
    }

    static void checkValues(PreparedLoop loop, Reading reading) {
        if (!reading.exceptions().isEmpty()
                && loop.iteration().has(each -> each.is(Operation.Trait.SLOW_ON_SPECIAL_VALUES))) {
            throw new Unrunnable(
                    "its values did not stay ordinary numbers (" + String.join(", ", reading.exceptions()) + ")");
        }
    }
}
