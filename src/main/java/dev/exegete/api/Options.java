package dev.exegete.api;

import dev.exegete.engine.Settings;
import dev.exegete.isa.Generation;
import dev.exegete.llvm.Subtarget;
import dev.exegete.sampling.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Which machine to open. Immutable: each method gives a changed copy, and means what the flag of its name does. */
public final class Options {
    private final Subtarget subtarget;
    private final List<String> runner;
    private final Effort effort;
    private final Optional<Path> model;
    private final Consumer<String> warn;

    private Options(
            Subtarget subtarget, List<String> runner, Effort effort, Optional<Path> model, Consumer<String> warn) {
        this.warn = warn;
        this.model = model;
        this.subtarget = subtarget;
        this.runner = runner;
        this.effort = effort;
    }

    /** This machine, with LLVM's model of its CPU. */
    public static Options defaults() {
        return new Options(Subtarget.HOST, List.of(), Effort.CAREFUL, Optional.empty(), Options::log);
    }

    /** The target to generate for, such as {@code aarch64-linux-gnu}. */
    public Options mtriple(String triple) {
        return new Options(new Subtarget(triple, subtarget.cpu(), subtarget.attributes()), runner, effort, model, warn);
    }

    /** The CPU whose model to compare with. */
    public Options mcpu(String cpu) {
        return new Options(new Subtarget(subtarget.triple(), cpu, subtarget.attributes()), runner, effort, model, warn);
    }

    /** LLVM features, each with its sign. */
    public Options mattr(String... features) {
        return new Options(
                new Subtarget(subtarget.triple(), subtarget.cpu(), List.of(features)), runner, effort, model, warn);
    }

    /** The words of an emulator's command, or of ssh's. */
    public Options runner(String... command) {
        return new Options(subtarget, List.of(command), effort, model, warn);
    }

    /** How long a snippet, or a batch of up to 40 opcodes, waits for a quiet core in all. */
    public Options budget(Duration budget) {
        return new Options(subtarget, runner, effort.withBudget(budget), model, warn);
    }

    /** The folder of a generated model, which then makes the predictions. */
    public Options model(Path folder) {
        return new Options(subtarget, runner, effort, Optional.of(folder), warn);
    }

    /**
     * Who is told what {@link Exegete#measureLoops} leaves out of a file, such as members of an archive. By default it is the
     * {@link System.Logger} named {@code dev.exegete}.
     */
    public Options warnings(Consumer<String> listener) {
        return new Options(subtarget, runner, effort, model, listener);
    }

    private static void log(String warning) {
        System.getLogger("dev.exegete").log(System.Logger.Level.WARNING, warning);
    }

    Consumer<String> warn() {
        return warn;
    }

    Optional<Path> modelFolder() {
        return model;
    }

    Settings settings(Path bridge) {
        return new Settings(bridge, Settings.usualCache(), subtarget, runner, OptionalInt.empty(), 0, Generation.USUAL);
    }

    Effort effort() {
        return effort;
    }
}
