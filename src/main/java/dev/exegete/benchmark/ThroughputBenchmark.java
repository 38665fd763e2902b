package dev.exegete.benchmark;

import dev.exegete.code.Snippet;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Trial;
import dev.exegete.snippet.ParallelSnippetGenerator;
import dev.exegete.target.InstructionTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the inverse throughput of one template: the best of its runs of independent copies. */
final class ThroughputBenchmark {

    private final InstructionTemplate template;
    private final ParallelSnippetGenerator copies;
    private final List<ParallelSnippetGenerator.Run> usual;
    private final List<ParallelSnippetGenerator.Run> rearranged = new ArrayList<>();

    private Optional<Snippet> control = Optional.empty();

    ThroughputBenchmark(InstructionTemplate template, ParallelSnippetGenerator copies) {
        this.template = template;
        this.copies = copies;
        this.usual = copies.of(template);
    }

    List<Snippet> first() {
        return usual.stream().map(ParallelSnippetGenerator.Run::snippet).toList();
    }

    /** Saturated ports give one over a whole number, or whole and half cycles. Anything else may be bettered. */
    static boolean isExpected(double cycles) {
        return Readings.isWhole(cycles < 1 ? 1 / cycles : 2 * cycles);
    }

    List<Snippet> followUp(Readings readings) {
        ParallelSnippetGenerator.Run run = preferred(readings);
        boolean inDoubt = readings.isInDoubt(run.snippet(), ThroughputBenchmark::isExpected);
        double cycles = readings.rough(run.snippet()).orElse(Double.MAX_VALUE);
        // Throttled loads can run at exactly two a cycle, which looks like an expected figure.
        boolean halfSpeedLoads =
                template.memory() != null && template.memory().reads() && Math.abs(cycles - 0.5) < 0.05;
        if ((inDoubt && cycles < Heuristics.SLOWEST_THROTTLED) || halfSpeedLoads) {
            rearranged.add(new ParallelSnippetGenerator.Run(
                    run.snippet().sustained(), run.breakers(), run.turn(), run.serial()));
        }
        if (inDoubt) {
            // These run straight after any sustained loop, and so are not throttled either.
            rearranged.addAll(copies.rearranged(template, run));
        }
        if (run.breakers() > 0 && readings.rough(run.snippet()).isPresent()) {
            control = Optional.of(copies.withBreakersDoubled(template, run));
        }
        return Stream.concat(rearranged.stream().map(ParallelSnippetGenerator.Run::snippet), control.stream())
                .toList();
    }

    /** The figure so far, which later runs can only lower. */
    OptionalDouble cycles(Readings readings) {
        return readings.rough(preferred(readings).snippet());
    }

    /** The run without breakers wins only if it is known to be as fast as the one with them. */
    private ParallelSnippetGenerator.Run preferred(Readings readings) {
        OptionalDouble with = readings.rough(usual.getFirst().snippet());
        OptionalDouble without = readings.total(usual.getLast().snippet());
        return with.isPresent()
                        && without.isPresent()
                        && with.getAsDouble() >= Heuristics.CLEARLY_FASTER * without.getAsDouble()
                ? usual.getLast()
                : usual.getFirst();
    }

    /** {@code recurrence} is the longest latency from a chosen output register back to itself. */
    Trial result(Readings readings, double recurrence) {
        Function<ParallelSnippetGenerator.Run, Trial> trialOf = run -> readings.trial(run.snippet(), List.of());
        ParallelSnippetGenerator.Run best = preferred(readings);
        for (ParallelSnippetGenerator.Run run : rearranged) {
            best = Trials.isBetter(trialOf.apply(run), trialOf.apply(best)) ? run : best;
        }
        ParallelSnippetGenerator.Run run = best;
        Trial trial = trialOf.apply(run);
        Optional<CycleEstimate> figure = trial.trusted();
        Optional<String> limit = figure.flatMap(known -> limit(readings, run, known.cycles(), recurrence));
        return limit.isEmpty() ? trial : trial.with(figure.get().atMost(0), limit.get());
    }

    /** Why the figure may be that of something other than the instruction. */
    private Optional<String> limit(
            Readings readings, ParallelSnippetGenerator.Run run, double cycles, double recurrence) {
        String companion = template.context().companion();
        if (companion != null) {
            return Optional.of("each copy is timed together with " + companion + " that balances the stack");
        }
        if (control.filter(doubled -> cycles
                        < Heuristics.CLEARLY_FASTER * readings.total(doubled).orElse(Double.MAX_VALUE))
                .isPresent()) {
            return Optional.of("each copy is timed together with a dependency breaker");
        }
        InstructionTemplate.Memory memory = template.memory();
        if (memory != null && memory.reads() && memory.writes() && template.span() == 0) {
            return Optional.of("every copy updates the same address");
        }
        if (recurrence / run.turn() > Heuristics.LATENCY_BOUND * cycles) {
            return Optional.of("there are too few registers to hide its latency");
        }
        return Optional.empty();
    }
}
