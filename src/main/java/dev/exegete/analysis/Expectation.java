package dev.exegete.analysis;

import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * A value that the model gives for a subject.
 *
 * @param path for a latency, which read and write it lies between, if that is known
 */
record Expectation(double cycles, Comparison.@Nullable Between path) {
    static List<Expectation> of(double cycles) {
        return List.of(new Expectation(cycles, null));
    }

    static List<Expectation> slowestWrite(SchedClass model) {
        return model.latency().stream()
                .mapToObj(cycles -> new Expectation(cycles, null))
                .toList();
    }

    /** LLVM's reciprocal throughput leaves out the issue width, which its schedulers do obey, so both can be right. */
    static List<Expectation> throughput(SchedClass model) {
        return DoubleStream.of(model.inverseThroughput(), Math.max(model.inverseThroughput(), model.issueCycles()))
                .mapToObj(cycles -> new Expectation(cycles, null))
                .toList();
    }
}
