package dev.exegete.loops;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.Routines;
import dev.exegete.isa.Target;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a way round a loop, and data on which that runs. Thread-safe. */
final class LoopPreparer {
    /** Up to so many trips, those of one run of an inner loop overlap much with those of the next. */
    private static final int SHORT = 64;

    /** A short loop is timed within the one around it if it has this share of that one's instructions. */
    private static final double MOST_OF_IT = 0.5;

    private final Target target;
    private final Routines routines;
    private final BenchmarkRunner untimed;

    LoopPreparer(Target target, Routines routines, BenchmarkRunner untimed) {
        this.target = target;
        this.routines = routines;
        this.untimed = untimed;
    }

    Prologue prologue(FoundLoop loop) {
        return new Prologue(routines.of(loop.function()), loop, target.semantics());
    }

    /** Throws {@link Unrunnable} with the reason if there is no way round that can be run. */
    Iteration trace(FoundLoop loop, Prologue prologue, Assumptions assumptions, boolean unrolls) {
        Map<Linear.Symbol, Long> known = assumptions.constants(prologue);
        known.keySet().removeIf(prologue::changes);
        return new Tracer(routines, target, loop, assumptions.path(), known, unrolls).trace();
    }

    /** Loops of different {@code region}s, 0 or 1, can be in one process. Throws {@link Unrunnable}. */
    PreparedLoop prepare(FoundLoop loop, Assumptions assumptions, Effort effort, int region) {
        Optional<PreparedLoop> within = routines.of(loop.function())
                .graph()
                .around(loop)
                .flatMap(outer -> within(outer, loop, assumptions, effort, region));
        if (within.isPresent()) {
            return within.get();
        }
        Prologue prologue = prologue(loop);
        PreparedLoop prepared =
                tried(loop, 1, trace(loop, prologue, assumptions, true), prologue, assumptions, effort, region);
        if (prepared.runs() && !prepared.trials().innerLoopsEnd()) {
            return tried(loop, 1, trace(loop, prologue, assumptions, false), prologue, assumptions, effort, region);
        }
        return prepared;
    }

    private Optional<PreparedLoop> within(
            FoundLoop outer, FoundLoop loop, Assumptions assumptions, Effort effort, int region) {
        try {
            Prologue prologue = prologue(outer);
            Iteration nest = trace(
                    outer,
                    prologue,
                    assumptions.through(loop.function().number(loop.header().start())),
                    true);
            return nest.inner().stream()
                    .filter(inner -> inner.loop().header().equals(loop.header())
                            && inner.loop().function().address()
                                    == loop.function().address())
                    .filter(inner -> inner.trips().orElse(0) > 1
                            && inner.trips().orElse(0) <= SHORT
                            && inner.instructions() >= MOST_OF_IT * nest.size())
                    .findFirst()
                    .map(inner -> tried(loop, inner.trips().orElseThrow(), nest, prologue, assumptions, effort, region))
                    .filter(prepared -> prepared.runs() && prepared.trials().innerLoopsEnd());
        } catch (Unrunnable e) {
            return Optional.empty();
        }
    }

    /** With longer vectors than were assumed, a loop uses up its count early and goes on with no lane at work. */
    private static PreparedLoop checked(PreparedLoop loop) {
        boolean steps = loop.iteration()
                .has(each ->
                        each.is(Operation.Trait.SCALABLE) && each.accesses().isEmpty());
        if (steps
                && loop.runs()
                && loop.state().exit().isPresent()
                && !loop.trials().endsByItself()) {
            throw new Unrunnable(
                    "it steps by the length of a vector, and does not end where it would with the shortest");
        }
        return loop;
    }

    /** With the first guess at its data on which it runs. */
    private PreparedLoop tried(
            FoundLoop loop,
            int trips,
            Iteration iteration,
            Prologue prologue,
            Assumptions assumptions,
            Effort effort,
            int region) {
        List<PreparedLoop> tried = new ArrayList<>();
        for (Guess guess : Guess.ALL) {
            LoopState state = new LoopState(iteration, prologue, assumptions, guess, target, region);
            if (!state.advances() && !assumptions.footprint().isNear()) {
                throw new Unrunnable("none of its addresses advances by a stride, so it has no footprint to set");
            }
            LoopLayout layout = new LoopLayout(state, target.loopCode().orElseThrow());
            tried.add(new PreparedLoop(
                    loop, trips, state, layout, new TrialRuns(state, layout, target, untimed, effort)));
            if (!(tried.getLast().trials().worst() instanceof Reading.Faulted)) {
                return checked(tried.getLast());
            }
        }
        return tried.getFirst();
    }
}
