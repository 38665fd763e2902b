package dev.exegete.benchmark;

import dev.exegete.code.Assembler;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.run.Runner;
import dev.exegete.sampling.Sampler;
import dev.exegete.target.Target;
import java.util.List;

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

    /** A program whose one snippet is the reference chain, for trying the machine out. */
    public Program referenceProgram() {
        return ProgramBuilder.build(target, assembler, List.of(target.frames().referenceChain()), Unrolling.NORMAL);
    }
}
