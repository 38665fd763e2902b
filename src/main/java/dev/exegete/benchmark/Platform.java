package dev.exegete.benchmark;

import dev.exegete.code.Assembler;
import dev.exegete.harness.ClockLoops;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Target;
import dev.exegete.run.Execution;
import dev.exegete.run.ProcessExecution;
import dev.exegete.run.Runner;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Calibration;
import dev.exegete.sampling.Sampler;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Where programs are built and run.
 *
 * @param cpus those to measure on, all of one kind
 * @param level how far code gets here
 */
public record Platform(
        Target target, Assembler assembler, Runner runner, List<Integer> cpus, Sampler sampler, ExecutionLevel level) {
    public boolean times() {
        return level == ExecutionLevel.TIME;
    }

    /** The loops that time on this core best. The first call on a kind of core watches it, for as long as the budget allows. */
    public ClockLoops clockLoops(CounterSelection counters, Budget budget) {
        Frames frames = target.frames();
        IntFunction<Execution> watching = filler -> new ProcessExecution(
                runner,
                ProgramBuilder.build(
                        target,
                        assembler,
                        List.of(frames.slowChain().orElseGet(frames::referenceChain)),
                        Unrolling.NORMAL,
                        Optional.empty(),
                        new ClockLoops(
                                frames.referenceChain(), 1, frames.fillers().get(filler))),
                frames,
                counters.cycles());
        Optional<Calibration> calibration =
                times() ? sampler.calibrator().calibrate(frames.fillers().size(), watching, budget) : Optional.empty();
        return calibration.map(known -> known.loops(frames)).orElseGet(() -> ClockLoops.plain(frames));
    }

    /** A program whose one snippet is the reference chain, for trying the machine out. */
    public Program referenceProgram() {
        return ProgramBuilder.build(target, assembler, List.of(target.frames().referenceChain()), Unrolling.NORMAL);
    }

    public Batches batches() {
        return Batches.forCores(cpus.size());
    }
}
