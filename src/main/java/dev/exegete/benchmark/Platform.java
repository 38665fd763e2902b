package dev.exegete.benchmark;

import dev.exegete.code.Assembler;
import dev.exegete.code.Snippet;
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
import java.util.function.Supplier;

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
        Optional<Calibration> calibration =
                times() ? sampler.calibrate(references(counters), budget) : Optional.empty();
        return calibration
                .map(known -> known.loops(target.frames()))
                .orElseGet(() -> ClockLoops.plain(target.frames()));
    }

    /** For each filler, starts a program that holds no code under test. */
    List<Supplier<Execution>> references(CounterSelection counters) {
        Frames frames = target.frames();
        List<Snippet> chain = List.of(frames.slowChain().orElseGet(frames::referenceChain));
        return frames.fillers().stream()
                .map(filler -> new ClockLoops(frames.referenceChain(), 1, filler))
                .<Supplier<Execution>>map(loops -> () -> {
                    Program program =
                            ProgramBuilder.build(target, assembler, chain, Unrolling.NORMAL, Optional.empty(), loops);
                    return new ProcessExecution(runner, program, frames, counters.cycles());
                })
                .toList();
    }

    /** The same, but timing nothing. */
    Platform untimed() {
        return times() ? new Platform(target, assembler, runner, cpus, sampler, ExecutionLevel.EXECUTE) : this;
    }

    /** A program whose one snippet is the reference chain, for trying the machine out. */
    public Program referenceProgram() {
        return ProgramBuilder.build(target, assembler, List.of(target.frames().referenceChain()), Unrolling.NORMAL);
    }

    public Batches batches() {
        return Batches.forCores(cpus.size());
    }
}
