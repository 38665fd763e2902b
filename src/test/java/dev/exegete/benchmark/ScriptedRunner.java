package dev.exegete.benchmark;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.measurement.Reason;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** Answers each snippet with the cycles that a script gives for its title. NaN means that the core was shared, and a
 * negative number that the rounds wavered around its size. */
public class ScriptedRunner implements BenchmarkRunner {
    private final ToDoubleFunction<String> cycles;
    double width = 6;
    Execution.Witness witness = new Execution.Witness(List.of(), List.of(Value.ZERO));

    public ScriptedRunner(ToDoubleFunction<String> cycles) {
        this.cycles = cycles;
    }

    @Override
    public List<Reading> read(List<Snippet> snippets, Optional<AddressSpace> memory, Effort effort, Budget budget) {
        return snippets.stream()
                .map(snippet -> reading(cycles.applyAsDouble(snippet.title())))
                .toList();
    }

    private Reading reading(double value) {
        if (value < 0) {
            return new Reading.Unsteady(Statistics.of(new double[] {-value}), Reason.SPREAD, "it wavers", witness);
        }
        return Double.isNaN(value)
                ? new Reading.Unsteady(null, Reason.CORE_SHARED, "the core was shared", witness)
                : new Reading.Steady(Statistics.of(new double[] {value, value, value}), witness);
    }

    @Override
    public String clock() {
        return "scripted";
    }

    @Override
    public OptionalDouble coreWidth() {
        return OptionalDouble.of(width);
    }
}
