package dev.exegete.engine;

import dev.exegete.benchmark.ExecutionLevel;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Llvm;
import dev.exegete.run.Cpus;
import dev.exegete.run.Runner;
import dev.exegete.sampling.CoreWidth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Decides where code runs, and how far it gets there.
 *
 * @param cpus those to measure on, all of one kind
 */
record Placement(Settings settings, Llvm llvm, Runner runner, List<Integer> cpus, String signature) {
    static Placement of(Settings settings, Llvm llvm, Runner runner) {
        Cpus all = runner.cpus();
        OptionalInt pin = settings.pin();
        if (pin.isPresent() && !all.allowed().contains(pin.getAsInt())) {
            throw new BadInputException(
                    "cannot pin to CPU " + pin.getAsInt() + "; this process may use " + all.allowed());
        }
        List<Integer> cpus =
                new ArrayList<>(pin.isPresent() ? List.of(pin.getAsInt()) : all.oneOfEachCore(all.alike()));
        // Shards that start together on one machine begin on different CPUs.
        Collections.rotate(cpus, (int) (ProcessHandle.current().pid() % cpus.size()));
        var placement = new Placement(settings, llvm, runner, List.copyOf(cpus), all.signature(cpus.getFirst()));
        if (runner.isBare()) {
            runner.remoteArchitecture().ifPresent(placement::checkRemote);
        }
        return placement;
    }

    /** Code for another instruction set might run there all the same, under an emulator that the kernel starts. */
    private void checkRemote(String architecture) {
        if (!Runner.runs(architecture, llvm.tables().architecture())) {
            throw new BadInputException("the machine behind ssh is " + architecture + ", and the code is for "
                    + llvm.tables().architecture() + "; pass its --mtriple and --mcpu");
        }
        if (!isLikeHost() && !settings.subtarget().namesCpu()) {
            throw new BadInputException(
                    "the machine behind ssh has another CPU (" + cpuName() + "); pass LLVM's name for it as --mcpu");
        }
    }

    /** Whether programs run on a CPU of this machine's kind, which LLVM has detected. */
    private boolean isLikeHost() {
        return runner.isDirect()
                || signature.equals(Cpus.LOCAL.signature(Cpus.LOCAL.alike().getFirst()));
    }

    ExecutionLevel level() {
        return Collections.min(List.of(possible(), settings.farthest()));
    }

    boolean times() {
        return level() == ExecutionLevel.TIME;
    }

    private ExecutionLevel possible() {
        if (settings.generation().neverRun() || (runner.isDirect() && !llvm.isNative())) {
            return ExecutionLevel.ASSEMBLE;
        }
        return runner.isBare() && !runner.cpus().isEmulated(cpus.getFirst())
                ? ExecutionLevel.TIME
                : ExecutionLevel.EXECUTE;
    }

    /** What may run: on this kind of CPU, whatever it has, whichever model is asked for; elsewhere, what the model has. */
    Set<String> features() {
        if (possible() != ExecutionLevel.TIME || !isLikeHost()) {
            return llvm.tables().enabledFeatures();
        }
        Set<String> features = llvm.host().presentFeatures();
        features.removeIf(feature -> settings.subtarget().attributes().contains("-" + feature));
        return features;
    }

    /** The maker's name for the CPU that runs the code. */
    String cpuName() {
        return runner.cpus().name(cpus.getFirst());
    }

    /** LLVM's name for it, which need not be the one whose model is used. */
    String ownCpu() {
        return isLikeHost() ? llvm.host().cpu() : llvm.cpu();
    }

    /** Another CPU's model says nothing about the width of this one. */
    CoreWidth.Prior widthPrior() {
        OptionalInt modelWidth = llvm.cpu().equals(ownCpu()) ? llvm.modelWidth() : OptionalInt.empty();
        return new CoreWidth.Prior(runner.cpus().mayBeShared(cpus.getFirst()), modelWidth);
    }

    /**
     * Whether users' code is only predicted: when the triple and CPU of another machine are given, and no runner.
     *
     * @throws BadInputException if it is, and there is no model to predict with
     */
    boolean predictsOnly(boolean hasModel) {
        boolean another = !llvm.isNative()
                || (settings.subtarget().triple() != null
                        && !llvm.cpu().equals(llvm.host().cpu()));
        if (another && runner.isDirect() && !hasModel) {
            throw new BadInputException("LLVM has no scheduling model for " + llvm.cpu() + " on "
                    + llvm.tables().triple() + "; name a CPU that it models with --mcpu");
        }
        return another && runner.isDirect();
    }
}
