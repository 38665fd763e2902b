package dev.exegete.ports.experiments;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.Repeater;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Target;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.scheduling.Resources;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the experiments on ports are built from and run on.
 *
 * @param resources the model's, which only give ports their names
 */
public record PortExperiments(
        OpcodeCatalog catalog, Target target, Resources resources, BenchmarkRunner runner, Effort effort, long seed) {
    public PortExperiments on(BenchmarkRunner other) {
        return new PortExperiments(catalog, target, resources, other, effort, seed);
    }

    /** One of {@link #fillers}, and its copies a cycle; zero if none could be timed. */
    public record Filler(int place, double rate) {}

    /** The filler that takes one slot, or else the fastest. */
    public Filler filler(Repeater repeater) {
        Loop loop = target.helpers().loop(false);
        List<Snippet> loops = fillers().stream()
                .map(filler -> Snippet.of("filler", Setup.of(List.of()), List.of(filler), 1, loop))
                .toList();
        List<Double> rates = repeater.read(loops).stream()
                .map(reading -> reading instanceof Reading.Steady steady
                        ? 1 / steady.statistics().median()
                        : 0.0)
                .toList();
        int place = Dispatch.filler(rates, target.helpers().idleMove().isPresent());
        return new Filler(place, rates.get(place));
    }

    /** What can fill the front end and nothing else: the target's NOPs, and then its idle move if it has one. */
    public List<Code> fillers() {
        return Stream.concat(
                        target.frames().fillers().stream()
                                .map(filler -> filler.body().getFirst()),
                        target.helpers().idleMove().stream())
                .toList();
    }
}
