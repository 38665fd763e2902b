package dev.exegete.benchmark;

import dev.exegete.harness.Program;
import dev.exegete.harness.Unrolling;
import dev.exegete.llvm.Llvm;
import dev.exegete.prediction.Predictor;
import java.util.function.Consumer;

/** Makes the benchmarkers of one platform, for callers that choose their own counters or loop lengths. */
public record Benchmarkers(Llvm llvm, Platform platform, long seed) {
    /** {@code observer} is shown each program before it runs. */
    public BenchmarkRunner runner(CounterSelection counters, Unrolling unrolling, Consumer<Program> observer) {
        return new ProgramRunner(platform, counters, unrolling, observer);
    }

    /** One that runs code, if this machine can, and times none of it. */
    public BenchmarkRunner untimed(CounterSelection counters) {
        return new ProgramRunner(platform.untimed(), counters, Unrolling.NORMAL, _ -> {});
    }

    public OpcodeBenchmarker opcodes(BenchmarkRunner runner) {
        return new OpcodeBenchmarker(
                llvm, platform.assembler(), platform.target().helpers(), runner, seed);
    }

    public SnippetBenchmarker snippets(BenchmarkRunner runner, Predictor predictor) {
        return new SnippetBenchmarker(llvm, predictor, platform.target().userCode(), runner);
    }
}
