package dev.exegete.engine;

import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.jobs.McaJob;
import dev.exegete.jobs.ModelJob;
import dev.exegete.jobs.RealCode;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.McaTool;
import dev.exegete.semantics.Semantics;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Wires the jobs on generated models, which need no machine. */
public final class Models {
    private Models() {}

    public static ModelJob modelJob(Path bridge, Consumer<String> warn) {
        return new ModelJob(bridge, Models::target, warn);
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
