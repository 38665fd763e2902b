package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.failure.Shutdown;
import dev.exegete.format.TextInput;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Picks the command, and turns failures into messages and exit codes. */
@Command(
        name = "exegete",
        description = "Measures what machine instructions cost, and compares that with LLVM's scheduling models.",
        footer = {
            "",
            "llvm-exegesis's flags work in place of a command; 'exegete llvm-exegesis --help' lists them.",
            "",
            "Example:",
            "  exegete measure IMUL64rr ADD64rr VADDPSYrr"
        })
public final class Commands {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show a stack trace with an error.")
    boolean verbose;

    Commands() {}

    /** The commands, or only those that these arguments may need: reading a command's annotations takes time. */
    public static CommandLine commandLine(Console console, String... args) {
        CommandLine line = new CommandLine(new Commands());
        Map<String, Supplier<Object>> commands = commands(console);
        commands.forEach((name, command) -> {
            if (args.length == 0 || name.equals(args[0]) || !commands.containsKey(args[0])) {
                line.addSubcommand(name, command.get());
            }
        });
        // Every word that is no option of this command is llvm-mca's.
        Optional.ofNullable(line.getSubcommands().get("mca"))
                .ifPresent(mca ->
                        mca.setUnmatchedOptionsArePositionalParams(true).setPosixClusteredShortOptionsAllowed(false));
        // From the program's name on, every word is the program's.
        Optional.ofNullable(line.getSubcommands().get(ProfileCommand.NAME))
                .ifPresent(profile -> profile.setStopAtPositional(true));
        line.getCommandSpec().version("exegete " + Machine.version());
        return line;
    }

    /** Runs one command line and gives its exit code. */
    public static int run(Console console, String... args) {
        // Loading the parser takes a third of a short run, and words that are all selectors need none.
        if (args.length > 1
                && args[0].equals("measure")
                && Stream.of(args).noneMatch(word -> word.startsWith("-") || word.startsWith("@"))) {
            try {
                return new MeasureCommand(console).of(List.of(args).subList(1, args.length));
            } catch (RuntimeException e) {
                return failed(console, e, false);
            } finally {
                console.out().flush();
            }
        }
        // A profiled program's @FILE is its own to read.
        boolean expands =
                Stream.of(args).dropWhile("--verbose"::equals).limit(1).noneMatch(ProfileCommand.NAME::equals);
        List<String> words = expands ? List.of(args) : List.of();
        for (String word : words) {
            if (word.startsWith("@") && new File(word.substring(1)).length() > TextInput.SETTINGS_BYTES) {
                console.warn(word + " is larger than the limit of " + (TextInput.SETTINGS_BYTES >> 20) + " MiB");
                return Exit.BAD_INPUT;
            }
        }
        CommandLine line = commandLine(console, args);
        Commands main = line.getCommand();
        line.setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(console.out())
                .setErr(console.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(expands)
                .setOverwrittenOptionsAllowed(true);
        line.setParameterExceptionHandler((problem, _) -> misused(console, problem));
        line.setExecutionExceptionHandler((failure, _, _) -> failed(console, failure, main.verbose));
        CommandFiles.guard(line, console, words, _ -> true);
        return line.execute(args);
    }

    private static Map<String, Supplier<Object>> commands(Console console) {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("measure", () -> new MeasureCommand(console));
        commands.put("sweep", () -> new SweepCommand(console));
        commands.put("snippet", () -> new SnippetCommand(console));
        commands.put("blocks", () -> new BlocksCommand(console));
        commands.put("loops", () -> new LoopsCommand(console));
        commands.put(ProfileCommand.NAME, () -> new ProfileCommand(console));
        commands.put("ports", () -> new PortsCommand(console));
        commands.put("analyze", () -> new AnalyzeCommand(console));
        commands.put("calibrate", () -> new CalibrateCommand(console));
        commands.put("model", () -> new ModelCommand(console));
        commands.put("mca", () -> new McaCommand(console));
        commands.put("diff", () -> new DiffCommand(console));
        commands.put("export", () -> new ExportCommand(console));
        commands.put("merge", () -> new MergeCommand(console));
        commands.put("doctor", () -> new DoctorCommand(console));
        commands.put("checkup", () -> new CheckupCommand(console));
        return commands;
    }

    private static int misused(Console console, CommandLine.ParameterException problem) {
        console.warn(String.valueOf(problem.getMessage()));
        CommandLine.UnmatchedArgumentException.printSuggestions(problem, console.err());
        if (problem.getCommandLine().getParent() == null) {
            problem.getCommandLine().usage(console.err());
        } else {
            console.err()
                    .println("See '" + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        }
        return Exit.BAD_INPUT;
    }

    /** Says what went wrong, and gives the exit code for it. */
    public static int failed(Console console, Throwable failure, boolean verbose) {
        // What fails once the process is interrupted fails for that reason.
        if (!Shutdown.hasBegun()) {
            console.warn(Exit.message(failure));
        }
        if (verbose) {
            failure.printStackTrace(console.err());
        }
        return Exit.code(failure);
    }
}
