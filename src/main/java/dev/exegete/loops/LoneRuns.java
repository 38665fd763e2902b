package dev.exegete.loops;

import dev.exegete.benchmark.Repeater;
import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.Routines;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the hot path of a running program's loop alone, on as much of its real data as is known. Thread-safe. */
public final class LoneRuns {
    /** A path that has less in common with the average iteration says nothing of it. */
    private static final double LEAST_LIKENESS = 0.5;

    /** With this share of the instructions off the hot path, none is sought. */
    private static final double MOST_COLD = 0.75;

    private static final String UNLIKE = "no one path is like most of its iterations";

    private final LoopResults results;
    private final Effort effort;

    /** {@code patience} is the longest that one loop waits for a quiet core. */
    public LoneRuns(LoopResults results, Duration patience) {
        this.results = results;
        this.effort = Effort.BULK.withBudget(patience);
    }

    /** What the instructions of the average iteration take to dispatch, if that is at least so many cycles. Nothing is run. */
    public Optional<Bottleneck.FrontEnd> dispatch(FoundLoop loop, SeenIteration seen, double least) {
        OptionalDouble width =
                results.loops().map(each -> each.runner().coreWidth()).orElse(OptionalDouble.empty());
        if (width.isEmpty() || seen.instructions() / width.getAsDouble() < least) {
            return Optional.empty();
        }
        Routines.Routine routine = results.loops().orElseThrow().routines().of(loop.function());
        IntToDoubleFunction runs =
                offset -> seen.executions().getOrDefault(loop.function().address() + offset, 0.0);
        double slots = 0;
        double taken = 0;
        for (Block block : loop.blocks()) {
            List<Instruction> code = runs.applyAsDouble(block.start()) > 0 ? routine.readable(block) : List.of();
            for (int at = 0; at < code.size(); at++) {
                Operation own = code.get(at).operation();
                double times = runs.applyAsDouble(code.get(at).place());
                boolean fuses = at + 1 < code.size()
                        && Anatomy.fuses(own, code.get(at + 1).operation());
                slots += fuses || ResourceSuspects.isNop(own) ? 0 : times;
                if (own.control() != Operation.Control.NEXT) {
                    taken += Math.max(0, times - (own.isConditional() ? runs.applyAsDouble(block.end()) : 0));
                }
            }
        }
        var cause = new Bottleneck.FrontEnd(
                (int) Math.round(seen.instructions()),
                (int) Math.max(1, Math.round(taken)),
                width.getAsDouble(),
                CycleEstimate.rounded(slots / width.getAsDouble()));
        return Optional.of(cause).filter(_ -> cause.cycles() >= least);
    }

    /**
     * Hands over what it knows after each step: the prediction, the best case, the causes. It starts no process once {@code open} is
     * false.
     *
     * @param explains whether the causes of a best case are wanted
     */
    public void run(
            FoundLoop loop,
            SeenIteration seen,
            BooleanSupplier open,
            Predicate<LoneLoop> explains,
            Consumer<LoneLoop> known) {
        if (results.loops().isEmpty()) {
            known.accept(LoneLoop.notRun("loops are not run alone on this machine"));
            return;
        }
        var run = new Run(results.loops().get(), loop, seen, open, known);
        try {
            run.all(explains);
        } catch (Unrunnable | BadInputException | EnvironmentException | LlvmException e) {
            run.fail(String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            // The program has run, and its profile is worth more than one best case.
            run.fail("Exegete failed on it, with " + e);
        }
    }

    private final class Run {
        private final LoopBenchmarker benchmarker;
        private final FoundLoop found;
        private final SeenIteration seen;
        private final BooleanSupplier open;
        private final Consumer<LoneLoop> known;

        private LoneLoop last = LoneLoop.notRun("it has not been run");

        Run(
                LoopBenchmarker benchmarker,
                FoundLoop found,
                SeenIteration seen,
                BooleanSupplier open,
                Consumer<LoneLoop> known) {
            this.benchmarker = benchmarker;
            this.found = found;
            this.seen = seen;
            this.open = open;
            this.known = known;
        }

        void all(Predicate<LoneLoop> explains) {
            // The search for a way through an interpreter takes seconds.
            if (seen.coldShare() > MOST_COLD) {
                throw new Unrunnable(UNLIKE);
            }
            LoopPreparer preparer = benchmarker.preparer();
            Prologue prologue = preparer.prologue(found);
            Assumptions invented = SeenData.path(found, seen);
            Assumptions real = SeenData.of(
                    preparer.trace(found, prologue, invented, false),
                    benchmarker.target().semantics(),
                    seen);
            if (seen.likeness(preparer.trace(found, prologue, real, true), 1) < LEAST_LIKENESS) {
                throw new Unrunnable(UNLIKE);
            }
            checkTime();
            PreparedLoop loop = prepared(real)
                    .filter(PreparedLoop::runs)
                    .orElseGet(() -> preparer.prepare(found, invented, effort, 0));
            SnippetResult predicted = results.iteration(
                    "",
                    new LoopBenchmarker.Outcome(
                            Optional.of(loop),
                            Trial.of(Status.ASSEMBLED, null, List.of()),
                            List.of(),
                            Optional.empty(),
                            null),
                    List.of());
            report(loop, predicted, null, Optional.empty(), List.of("no best case: the time for the report ran out"));
            if (!loop.runs()) {
                throw new Unrunnable("alone, on invented data, it does not run: "
                        + loop.trial(loop.trials().worst(), benchmarker.runner().clock())
                                .detail());
            }
            Repeater repeater = new Repeater(benchmarker.runner(), effort);
            Trial trial = benchmarker.timed(loop, versions -> read(loop, versions, repeater), new HashSet<>());
            CycleEstimate best = trial.trusted()
                    .orElseThrow(() -> new Unrunnable(
                            trial.reason() == Reason.CORE_SHARED
                                    ? "no core was quiet for long enough"
                                    : String.valueOf(trial.detail())));
            report(loop, predicted, best, Optional.empty(), List.of());
            if (explains.test(last)) {
                report(
                        loop,
                        predicted,
                        best,
                        Optional.empty(),
                        List.of("the time for the report ran out before its best case was explained"));
                Optional<BottleneckSearch.Verdict> verdict = new BottleneckSearch(
                                loop,
                                benchmarker.runner().coreWidth().orElse(1),
                                versions -> read(loop, versions, repeater))
                        .find(best.cycles());
                report(
                        loop,
                        predicted,
                        best,
                        verdict,
                        verdict.isPresent() ? List.of() : List.of("no experiment showed what limits its best case"));
            }
        }

        /** Real values among invented ones may lead it anywhere. */
        private Optional<PreparedLoop> prepared(Assumptions real) {
            try {
                return Optional.of(benchmarker.preparer().prepare(found, real, effort, 0));
            } catch (Unrunnable e) {
                return Optional.empty();
            }
        }

        private void checkTime() {
            if (!open.getAsBoolean()) {
                throw new Unrunnable("the time for the report ran out");
            }
        }

        private List<Reading> read(PreparedLoop loop, List<Version> versions, Repeater repeater) {
            checkTime();
            return loop.read(versions, loop.memory(), repeater);
        }

        private void report(
                PreparedLoop loop,
                SnippetResult predicted,
                @Nullable CycleEstimate best,
                Optional<BottleneckSearch.Verdict> verdict,
                List<String> notes) {
            last = new LoneLoop(
                    predicted.predictedCycles(),
                    predicted.prediction(),
                    best,
                    seen.likeness(loop.iteration(), loop.trips()),
                    verdict.map(BottleneckSearch.Verdict::diagnosis).orElse(null),
                    results.listing(
                            loop.iteration(),
                            verdict.map(BottleneckSearch.Verdict::critical).orElse(Set.of())),
                    Stream.concat(notes.stream(), predicted.notes().stream()).toList());
            known.accept(last);
        }

        void fail(String why) {
            String note = (last.bestCase() == null ? "no best case: " : "its best case is not explained: ") + why;
            known.accept(new LoneLoop(
                    last.predicted(),
                    last.reasoning(),
                    last.bestCase(),
                    last.likeness(),
                    null,
                    last.listing(),
                    List.of(note)));
        }
    }
}
