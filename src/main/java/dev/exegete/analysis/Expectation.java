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
public record Expectation(double cycles, Comparison.@Nullable Between path) {
    public static List<Expectation> of(double... cycles) {
        return DoubleStream.of(cycles)
                .mapToObj(each -> new Expectation(each, null))
                .toList();
    }

    public static List<Expectation> uops(@Nullable SchedClass model) {
        return model == null ? List.of() : of(model.uops());
    }

    static List<Expectation> slowestWrite(@Nullable SchedClass model) {
        return model == null || model.latency().isEmpty()
                ? List.of()
                : of(model.latency().getAsInt());
    }

    /** LLVM's reciprocal throughput leaves out the issue width, which its schedulers do obey, so both can be right. */
    public static List<Expectation> throughput(@Nullable SchedClass model) {
        if (model == null) {
            return List.of();
        }
        double byResources = model.inverseThroughput();
        return of(byResources, Math.max(byResources, model.issueCycles()));
    }
}
