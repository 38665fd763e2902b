package dev.exegete.ports;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.code.Code;
import dev.exegete.model.Resources;
import dev.exegete.sampling.Effort;
import dev.exegete.target.Target;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the experiments on ports are built from and run on.
 *
 * @param resources the model's, which only give ports their names
 */
public record PortExperiments(
        OpcodeCatalog catalog, Target target, Resources resources, BenchmarkRunner runner, Effort effort, long seed) {
    PortExperiments on(BenchmarkRunner other) {
        return new PortExperiments(catalog, target, resources, other, effort, seed);
    }

    /** What can fill the front end and nothing else: the target's NOPs, and then its idle move if it has one. */
    List<Code> fillers() {
        return Stream.concat(
                        target.frames().fillers().stream()
                                .map(filler -> filler.body().getFirst()),
                        target.helpers().idleMove().stream())
                .toList();
    }
}
