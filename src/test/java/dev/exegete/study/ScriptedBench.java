package dev.exegete.study;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.measure.Bench;
import dev.exegete.measure.Effort;
import dev.exegete.measure.Estimate;
import dev.exegete.measure.Reading;
import dev.exegete.run.Execution;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** Answers each snippet with the cycles that a script gives for its title. NaN means that the core was shared. */
public class ScriptedBench implements Bench {
    private final ToDoubleFunction<String> cycles;
    Execution.Witness witness = new Execution.Witness(List.of(), List.of(Value.ZERO));

    public ScriptedBench(ToDoubleFunction<String> cycles) {
        this.cycles = cycles;
    }

    @Override
    public List<Reading> read(List<Snippet> snippets, Effort effort) {
        return snippets.stream()
                .map(snippet -> reading(cycles.applyAsDouble(snippet.title())))
                .toList();
    }

    @Override
    public List<Reading> read(List<Snippet> snippets, AddressSpace memory, Effort effort) {
        return read(snippets, effort);
    }

    private Reading reading(double value) {
        return Double.isNaN(value)
                ? new Reading.Unsteady(null, Reading.Cause.CORE_SHARED, "the core was shared", witness)
                : new Reading.Steady(Estimate.of(new double[] {value, value, value}), witness);
    }

    @Override
    public String clock() {
        return "scripted";
    }

    @Override
    public OptionalDouble coreWidth() {
        return OptionalDouble.of(6);
    }
}
