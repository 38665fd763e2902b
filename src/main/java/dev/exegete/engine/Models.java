package dev.exegete.engine;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.jobs.Checkup;
import dev.exegete.jobs.CheckupJob;
import dev.exegete.jobs.McaJob;
import dev.exegete.jobs.ModelJob;
import dev.exegete.jobs.RealCode;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.McaTool;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Header;
import dev.exegete.ports.experiments.PortExperiments;
import dev.exegete.sampling.Effort;
import dev.exegete.scheduling.Resources;
import dev.exegete.semantics.Semantics;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Wires the jobs that need no machine. */
public final class Models {
    private Models() {}

    public static ModelJob modelJob(Path bridge, Consumer<String> warn) {
        return new ModelJob(bridge, Models::target, warn);
    }

    /** Judges a checkup's readings again. */
    public static Checkup.Result replay(Path bridge, Checkup file, Effort effort) {
        Header header = file.header();
        try (Llvm llvm = Llvm.open(bridge, new Subtarget(header.triple(), header.mcpu(), header.mattr()))) {
            Target target = Targets.of(llvm, Set.copyOf(file.features()), Generation.USUAL)
                    .orElseThrow(() ->
                            new BadInputException("Exegete generates no code for " + Rows.plain(header.triple())));
            return CheckupJob.replay(file, runner -> experiments(llvm, target, runner, effort, header.seed()));
        }
    }

    static PortExperiments experiments(Llvm llvm, Target target, BenchmarkRunner runner, Effort effort, long seed) {
        return new PortExperiments(
                new OpcodeCatalog(llvm, target),
                target,
                new Resources(llvm.scheduling().resources()),
                runner,
                effort,
                seed);
    }

    public static RealCode realCode(Optional<Path> timed, List<Path> programs, Consumer<String> warn) {
        return new RealCode(Models::target, timed, programs, warn);
    }

    /** With the llvm-mca that the environment names, or else that of the bridge's LLVM. */
    public static McaJob mcaJob(Path bridge, Path cache) {
        return new McaJob(
                McaTool.find(
                        Optional.ofNullable(System.getenv("LLVM_CONFIG")).filter(name -> !name.isEmpty()),
                        bridge,
                        System.getenv().getOrDefault("PATH", "")),
                cache,
                Models::semantics);
    }

    private static Optional<Semantics> semantics(Llvm llvm) {
        return target(llvm).map(Target::semantics);
    }

    private static Optional<Target> target(Llvm llvm) {
        return Targets.of(llvm, llvm.tables().enabledFeatures(), Generation.USUAL);
    }
}
