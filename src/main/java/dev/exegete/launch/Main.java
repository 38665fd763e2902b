package dev.exegete.launch;

import dev.exegete.cli.Commands;
import dev.exegete.cli.Console;
import dev.exegete.cli.Exit;
import dev.exegete.engine.Machine;
import dev.exegete.exegesis.ExegesisCommand;
import dev.exegete.format.TextInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Starts the program, on Exegete's own command line or on llvm-exegesis's. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Machine.preload();
        HeapLimit.start();
        // Looking for these converters, and for Groovy, takes a noticeable share of a short run.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        Console console = Console.ofProcess();
        // Errors such as running out of memory pass through picocli, and other threads have no handler at all.
        Thread.setDefaultUncaughtExceptionHandler((_, failure) ->
                System.exit(Commands.failed(console, failure, List.of(args).contains("--verbose"))));
        System.exit(run(console, args));
    }

    /** Runs one command line and gives its exit code. */
    public static int run(Console console, String... args) {
        List<String> words = List.of(args);
        boolean named = !words.isEmpty() && words.getFirst().equals(ExegesisCommand.NAME);
        List<String> flags = named ? words.subList(1, words.size()) : words;
        int code = named || isForExegesis(words) ? ExegesisCommand.run(console, flags) : Commands.run(console, args);
        if (console.lostOutput()) {
            console.warn("cannot write the output; is the disk full?");
            return Exit.ENVIRONMENT;
        }
        return code;
    }

    /** llvm-exegesis has no commands, so its command lines start with a flag or a file of flags. */
    private static boolean isForExegesis(List<String> words) {
        return words.stream()
                .dropWhile("--verbose"::equals)
                .limit(1)
                .anyMatch(word -> (word.startsWith("-")
                                && !List.of("-h", "--help", "--version").contains(word))
                        || (word.startsWith("@") && !startsWithCommand(word.substring(1))));
    }

    private static boolean startsWithCommand(String file) {
        try {
            return TextInput.settings(Path.of(file)).strip().matches("(?s)(#[^\\n]*+\\s++)*+[a-z].*");
        } catch (IOException e) {
            return false;
        }
    }
}
