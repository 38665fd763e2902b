package dev.exegete.exegesis;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Progress;
import dev.exegete.cli.CommandFiles;
import dev.exegete.cli.Console;
import dev.exegete.cli.Exit;
import dev.exegete.cli.MachineOptions;
import dev.exegete.cli.Reads;
import dev.exegete.cli.Writes;
import dev.exegete.engine.Machine;
import dev.exegete.engine.Settings;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.Shutdown;
import dev.exegete.format.FileKind;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.sampling.Effort;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** llvm-exegesis's own command line, with its messages and its exit codes. */
@Command(
        name = ExegesisCommand.NAME,
        sortOptions = false,
        description = "Takes llvm-exegesis's flags, with one dash or two, and reads and writes its files.",
        abbreviateSynopsis = true,
        footer = {"", "Example:", "  exegete --mode=latency --opcode-name=IMUL64rr"})
public final class ExegesisCommand implements Callable<Integer> {
    public static final String NAME = "llvm-exegesis";

    static final int FAILED = 1;

    enum Mode {
        LATENCY,
        INVERSE_THROUGHPUT,
        UOPS,
        ANALYSIS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(names = "--mode", paramLabel = "MODE", description = "${COMPLETION-CANDIDATES} (default).")
    Mode mode = Mode.ANALYSIS;

    @Option(
            names = "--benchmarks-file",
            paramLabel = "FILE",
            description = "Where records go, or come from for analysis; - is stdout or stdin.")
    @Reads
    @Writes(value = FileKind.RECORDS, grows = true)
    String benchmarksFile = "";

    @Mixin
    ExegesisFlags flags = new ExegesisFlags();

    @Mixin
    AnalysisFlags analysis = new AnalysisFlags();

    @Mixin
    MachineOptions machineOptions = new MachineOptions();

    @Option(
            names = {"-h", "--help", "--help-hidden", "--help-list", "--help-list-hidden"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Option(
            names = "--print-options",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Print the flags that were given.")
    boolean printGiven;

    @Option(names = "--print-all-options", arity = "0..1", paramLabel = "BOOL", description = "Print every flag.")
    boolean printAll;

    @Option(names = "--verbose", description = "Show a stack trace with an error.")
    boolean verbose;

    private final Console console;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    public ExegesisCommand(Console console) {
        this.console = console;
    }

    /** Runs one command line and gives its exit code. */
    public static int run(Console console, List<String> arguments) {
        ExegesisCommand command = new ExegesisCommand(console);
        CommandLine line = new CommandLine(command)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(console.out())
                .setErr(console.err())
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false);
        line.getCommandSpec().version("exegete " + Machine.version() + ", in place of " + NAME);
        line.setParameterExceptionHandler((problem, _) -> command.misused(worded(problem)));
        line.setExecutionExceptionHandler((failure, _, _) -> command.failed(failure));
        // Analysis writes only its own files, and reads the records that the other modes write.
        CommandFiles.guard(
                line,
                console,
                arguments,
                option -> (option.getDeclaringClass() == AnalysisFlags.class) == (command.mode == Mode.ANALYSIS));
        try {
            return line.execute(ExegesisArguments.respelled(arguments, line.getCommandSpec()));
        } catch (BadInputException e) {
            return command.failed(e);
        }
    }

    private static String worded(CommandLine.ParameterException problem) {
        if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String argument = unmatched.getUnmatched().getFirst();
            return "Unknown command line argument '" + argument + "'.  Try: '" + NAME + " --help'"
                    + Causes.nearest(
                            argument.replaceFirst("^-+", "--").replaceFirst("=.*", ""),
                            problem.getCommandLine()
                                    .getCommandSpec()
                                    .optionsMap()
                                    .keySet());
        }
        if (problem.getArgSpec() instanceof CommandLine.Model.OptionSpec option && problem.getValue() != null) {
            return "for the " + option.longestName() + " option: "
                    + (option.typeInfo().isEnum()
                            ? "Cannot find option named '" + problem.getValue() + "'!"
                            : "'" + problem.getValue() + "' is not a valid value");
        }
        return String.valueOf(problem.getMessage());
    }

    private int misused(String message) {
        console.err().println(NAME + ": " + message);
        return FAILED;
    }

    private int failed(Exception failure) {
        if (!Shutdown.hasBegun()) {
            console.err().println(NAME + " error: " + Exit.message(failure));
        }
        if (verbose) {
            failure.printStackTrace(console.err());
        }
        return FAILED;
    }

    @Override
    public Integer call() {
        if (printGiven || printAll) {
            requireNonNull(spec).options().stream()
                    .filter(option -> printAll || !option.originalStringValues().isEmpty())
                    .forEach(option -> console.out()
                            .println("  " + option.longestName() + " = " + Objects.toString(option.getValue(), "")));
        }
        if ("help".equals(machineOptions.subtarget().cpu())) {
            return listCpus();
        }
        if (mode == Mode.ANALYSIS) {
            return analysis.run(console, benchmarksFile, machineOptions.subtarget());
        }
        Optional<String> misuse = flags.misuse();
        if (misuse.isPresent()) {
            return misused(misuse.get());
        }
        ExegesisRequest request = flags.request(Benchmark.Mode.valueOf(mode.name()), machineOptions);
        try (Machine machine = open(request);
                Unrunnable unrunnable = new Unrunnable(request.unrun())) {
            if (machineOptions.subtarget().cpu() == null && !machine.llvm().isNative()) {
                throw new BadInputException(
                        "A CPU must be explicitly specified when cross compiling. To see all possible options for "
                                + machine.llvm().tables().triple() + " triple use -mcpu=help");
            }
            Optional<ExegesisUops> uops = mode == Mode.UOPS
                    ? Optional.of(new ExegesisUops(
                            machine.llvm(),
                            machine.catalog(),
                            machine.counters(),
                            machine.portCounters(),
                            () -> machine.portFinder(machineOptions.effort(Effort.BULK), Progress.NONE, _ -> {}),
                            new ExegesisFigures(request)))
                    : Optional.empty();
            var benchmarker = new ExegesisBenchmarker(
                    machine.benchmarkers(), machine.header("measure"), machine.counters(), request, uops);
            new MeasuringModes(
                            console,
                            flags,
                            machine.llvm(),
                            machine.syntax(),
                            new MeasuringModes.Generator(machine.catalog(), benchmarker),
                            request.phase() == ExegesisRequest.Phase.MEASURE
                                    ? Optional.of(unrunnable)
                                    : Optional.empty())
                    .measureInto(benchmarksFile);
        }
        return Exit.DONE;
    }

    private Machine open(ExegesisRequest request) {
        Settings settings = flags.added(machineOptions.settings(console), request.phase());
        return MachineOptions.open(console, settings, Optional.empty());
    }

    /** Writes code for the opcodes that cannot run here. It starts LLVM only if there is one. */
    private final class Unrunnable implements Supplier<MeasuringModes.Generator>, AutoCloseable {
        private final ExegesisRequest request;
        private @Nullable Machine machine;

        Unrunnable(ExegesisRequest request) {
            this.request = request;
        }

        @Override
        public MeasuringModes.Generator get() {
            Machine open = machine == null ? open(request) : machine;
            machine = open;
            return new MeasuringModes.Generator(
                    open.catalog(),
                    new ExegesisBenchmarker(
                            open.benchmarkers(), open.header("measure"), open.counters(), request, Optional.empty()));
        }

        @Override
        public void close() {
            if (machine != null) {
                machine.close();
            }
        }
    }

    private int listCpus() {
        try (Llvm llvm = Llvm.open(
                console.bridge(), new Subtarget(machineOptions.subtarget().triple(), null, List.of()))) {
            console.err().println("Available CPUs for this target:\n");
            llvm.cpuNames().forEach(name -> console.err().println("  " + name));
        }
        return Exit.DONE;
    }
}
