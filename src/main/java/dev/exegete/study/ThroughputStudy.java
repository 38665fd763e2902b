package dev.exegete.study;

import dev.exegete.code.Snippet;
import dev.exegete.results.Figure;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Copies;
import dev.exegete.target.Form;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Finds the inverse throughput of one form: the best of its runs of independent copies. */
final class ThroughputStudy {
    /** Breakers can be the limit only when the loop runs at least two instructions a cycle. */
    private static final double CYCLES_PER_SLOT = 0.5;

    private static final double CLEARLY_FASTER = 0.97;

    private final Form form;
    private final List<Copies.Run> runs;

    ThroughputStudy(Form form, Copies copies) {
        this.form = form;
        this.runs = copies.of(form);
    }

    List<Snippet> snippets() {
        return runs.stream().map(Copies.Run::snippet).toList();
    }

    OptionalDouble cycles(Readings readings) {
        return readings.total(best(readings).snippet());
    }

    /** The run without breakers wins only if it is known to be as fast as the one with them. */
    private Copies.Run best(Readings readings) {
        Copies.Run broken = runs.getFirst();
        OptionalDouble with = readings.total(broken.snippet());
        OptionalDouble without = readings.total(runs.getLast().snippet());
        return with.isPresent() && without.isPresent() && with.getAsDouble() >= CLEARLY_FASTER * without.getAsDouble() ? runs.getLast() : broken;
    }

    /** {@code recurrence} is the longest latency from a chosen output register back to itself. */
    OpcodeResult.Throughput result(Readings readings, double recurrence) {
        Copies.Run run = best(readings);
        Trial trial = readings.trial(run.snippet(), List.of());
        if (runs.size() > 1) {
            trial = trial.backedBy(readings.trial(runs.getFirst().snippet(), List.of()), readings.trial(runs.getLast().snippet(), List.of()));
        }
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
