package dev.exegete.study;

import dev.exegete.code.Snippet;
import dev.exegete.results.Figure;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Copies;
import dev.exegete.target.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/** Finds the inverse throughput of one form: the best of its runs of independent copies. */
final class ThroughputStudy {
    /** Breakers can be the limit only when the loop runs at least two instructions a cycle. */
    private static final double CYCLES_PER_SLOT = 0.5;

    private static final double CLEARLY_FASTER = 0.97;

    /** Code slower than this draws too little power to be throttled. */
 private static final double SLOWEST_THROTTLED = 1.5;

 private final Form form;
    private final Copies copies;
    private final List<Copies.Run> usual;
    private final List<Copies.Run> rearranged = new ArrayList<>();

    ThroughputStudy(Form form, Copies copies) {
        this.form = form;
        this.copies = copies;
        this.usual = copies.of(form);
    }

    List<Snippet> first() {
        return usual.stream().map(Copies.Run::snippet).toList();
    }

    /** Saturated ports give one over a whole number, or whole and half cycles. Anything else may be bettered. */
    List<Snippet> followUp(Readings readings) {
        Copies.Run run = preferred(readings);
        if (readings.isInDoubt(run.snippet(), cycles -> Readings.isWhole(cycles < 1 ? 1 / cycles : 2 * cycles))) {
            rearranged.addAll(copies.rearranged(form, run));
            if (form.slots().stream().anyMatch(slot -> slot.bank().isVector()) && readings.rough(run.snippet()).orElse(0) < SLOWEST_THROTTLED) {
                rearranged.add(new Copies.Run(run.snippet().sustained(), run.breakers(), run.turn(), run.serial()));
            }
        }
        return rearranged.stream().map(Copies.Run::snippet).toList();
    }

    /** The figure so far, which later runs can only lower. */
    OptionalDouble cycles(Readings readings) {
        return readings.rough(preferred(readings).snippet());
    }

    /** The run without breakers wins only if it is known to be as fast as the one with them. */
    private Copies.Run preferred(Readings readings) {
        OptionalDouble with = readings.rough(usual.getFirst().snippet());
        OptionalDouble without = readings.total(usual.getLast().snippet());
        return with.isPresent() && without.isPresent() && with.getAsDouble() >= CLEARLY_FASTER * without.getAsDouble() ? usual.getLast() : usual.getFirst();
    }

    /** {@code recurrence} is the longest latency from a chosen output register back to itself. */
    OpcodeResult.Throughput result(Readings readings, double recurrence) {
        Function<Copies.Run, Trial> trialOf = run -> readings.trial(run.snippet(), List.of());
        Copies.Run best = preferred(readings);
        for (Copies.Run run : rearranged) {
            best = Trials.isBetter(trialOf.apply(run), trialOf.apply(best)) ? run : best;
        }
        Copies.Run run = best;
        Trial trial = trialOf.apply(run);
        Optional<Figure> figure = trial.trusted();
        Optional<String> limit = figure.flatMap(known -> limit(run, known.cycles(), recurrence));
        return new OpcodeResult.Throughput(form.variant(), limit.isEmpty() ? trial : trial.with(figure.get().atMost(0), limit.get()));
    }

    /** Why the figure may be that of something other than the instruction. */
    private Optional<String> limit(Copies.Run run, double cycles, double recurrence) {
        String companion = form.context().companion();
        if (companion != null) {
            return Optional.of("each copy is timed together with " + companion + " that balances the stack");
        }
        if (run.breakers() > 0 && cycles < CYCLES_PER_SLOT * (1 + run.breakers()) * CLEARLY_FASTER) {
            return Optional.of("each copy is timed together with a dependency breaker");
        }
        if (recurrence / run.turn() > 0.95 * cycles) {
            return Optional.of("there are too few registers to hide its latency");
        }
        return Optional.empty();
    }
}
