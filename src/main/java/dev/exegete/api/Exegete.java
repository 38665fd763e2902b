package dev.exegete.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.benchmark.Progress;
import dev.exegete.engine.LoopMachines;
import dev.exegete.engine.Machine;
import dev.exegete.engine.Models;
import dev.exegete.engine.Settings;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.findings.Analysis;
import dev.exegete.findings.Report;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.jobs.AnalyzeJob;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.jobs.ModelJob;
import dev.exegete.linux.StartFailure;
import dev.exegete.llvm.BridgeBuild;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.Run;
import dev.exegete.sampling.Effort;
import java.io.ByteArrayInputStream;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A machine to measure on. It owns a process, so close it. Several threads may use one.
 *
 * <p>The first use on a machine builds a bridge to LLVM in Exegete's cache folder, which takes g++, Maven and about half a
 * minute. The system property {@code exegete.bridge} names one that is built already, such as an archive's {@code lib/bridge}.
 * Every method throws {@link ExegeteException} for bad input or a machine that lacks something.
 */
public final class Exegete implements AutoCloseable {
    /** A profile takes over the process's signals, so only one can run. */
    private static final Object PROFILING = new Object();

    private final Machine machine;
    private final LoopMachines loops;
    private final Effort effort;
    private final Consumer<String> warn;

    private Exegete(Settings settings, Optional<Path> model, Effort effort, Consumer<String> warn) {
        this.machine = Machine.open(settings, model);
        this.loops = new LoopMachines(settings, model);
        this.effort = effort;
        this.warn = warn;
    }

    /** Opens this machine. */
    public static Exegete open() {
        return open(Options.defaults());
    }

    /** Opens the machine that the options describe. */
    public static Exegete open(Options options) {
        return guarded(
                () -> new Exegete(options.settings(bridge()), options.modelFolder(), options.effort(), options.warn()));
    }

    /** Measures what the selectors choose: each an LLVM opcode name, a glob, a mnemonic or one line of assembly. */
    public List<OpcodeCost> measure(String... selectors) {
        return guarded(() -> machine
                .measureJob(effort, Progress.NONE, _ -> {})
                .run(List.of(selectors), Optional.empty(), Optional.empty())
                .results()
                .stream()
                .map(OpcodeCost::of)
                .toList());
    }

    /** Measures assembly text, with or without annotations: one result for each of its regions, or one for all of it. */
    public List<SnippetCost> measureSnippet(String assembly) {
        Source text = new Source("snippet", () -> new ByteArrayInputStream(assembly.getBytes(UTF_8)));
        return guarded(
                () -> machine.snippetJob(effort, _ -> {}).run(List.of(text), false, Optional.empty()).results().stream()
                        .map(SnippetCost::of)
                        .toList());
    }

    /**
     * Measures the loops of a binary, of compiler output or of a listing: those of the functions that are named, or else all. Of a
     * universal file one instruction set is read, and of an archive the members that hold machine code; {@link
     * Options#warnings} names the rest.
     */
    public List<LoopCost> measureLoops(Path file, String... functions) {
        return guarded(() -> loops
                .job(effort, Progress.NONE, _ -> _ -> {}, warn)
                .run(List.of(Source.of(file)), LoopsJob.Request.of(List.of(functions)), Optional.empty())
                .results()
                .stream()
                .map(LoopCost::of)
                .toList());
    }

    /**
     * Runs a program once, and gives its loops: those of the functions that are named, or else all. It has this process's standard
     * streams, and until it ends SIGINT, SIGTERM, SIGHUP and SIGUSR1 go to it. Calls take turns.
     */
    public ProgramProfile profile(List<String> command, String... functions) {
        return guarded(() -> {
            if (command.isEmpty()) {
                throw new BadInputException("the command names no program");
            }
            synchronized (PROFILING) {
                Profile profile = machine.profileJob().run(List.copyOf(command), List.of(functions));
                return ProgramProfile.of(profile.program(), profile.loops());
            }
        });
    }

    /** Reads a RUN file. This needs no LLVM. */
    public static SavedRun read(Path file) {
        List<String> warnings = new ArrayList<>();
        Run run = guarded(() -> RunReader.read(file, warnings::add));
        return new SavedRun(
                run.header().triple(),
                run.header().mcpu(),
                run.header().clock(),
                run.opcodes().stream().map(OpcodeCost::of).toList(),
                run.snippets().stream().map(SnippetCost::of).toList(),
                List.copyOf(warnings),
                run.loops().stream().map(LoopCost::of).toList(),
                run.program().map(program -> ProgramProfile.of(program, run.loops())));
    }

    /** Holds RUN files and llvm-exegesis YAML, all from one CPU, against LLVM's scheduling model of it. */
    public static ModelReview analyze(Path... files) {
        return analyze(Optional.empty(), files);
    }

    /** The same against the generated model in a folder. */
    public static ModelReview analyzeAgainst(Path model, Path... files) {
        return analyze(Optional.of(model), files);
    }

    /** Builds a scheduling model from a sweep into a folder that has none yet, and gives the warnings. */
    public static List<String> buildModel(Path sweep, Path folder) {
        List<String> warnings = new ArrayList<>();
        guarded(() -> Models.modelJob(bridge(), warnings::add)
                .run(new ModelJob.Request(sweep, folder, false, Optional.empty(), Optional.empty(), List.of())));
        return List.copyOf(warnings);
    }

    private static ModelReview analyze(Optional<Path> model, Path... files) {
        List<String> warnings = new ArrayList<>();
        Report report = guarded(() -> AnalyzeJob.run(
                Stream.of(files).map(Source::of).toList(),
                Analysis.Options.usual(bridge()).with(Subtarget.HOST, model, List.of()),
                Models.realCode(Optional.empty(), List.of(), warnings::add),
                AnalyzeJob.Outputs.NONE,
                Writer.nullWriter(),
                warnings::add));
        return new ModelReview(report, List.copyOf(warnings));
    }

    private static Path bridge() {
        String given = System.getProperty("exegete.bridge");
        return given == null ? BridgeBuild.in(Settings.usualCache()) : Path.of(given);
    }

    private static <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (BadInputException | StartFailure e) {
            throw new ExegeteException(ExegeteException.Kind.BAD_INPUT, e);
        } catch (EnvironmentException e) {
            throw new ExegeteException(ExegeteException.Kind.ENVIRONMENT, e);
        }
    }

    @Override
    public void close() {
        loops.close();
        machine.close();
    }
}
