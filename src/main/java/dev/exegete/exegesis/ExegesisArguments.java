package dev.exegete.exegesis;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Respells a command line from LLVM's conventions to picocli's. */
final class ExegesisArguments {
    private static final int DEEPEST_FILE = 16;

    private ExegesisArguments() {}

    /** Reads {@code @file}s, gives each known flag two dashes, and spells a switch's 1 and 0 out. */
    static String[] respelled(List<String> arguments, CommandSpec command) {
        return expanded(arguments, 0)
                .map(argument -> respelled(argument, command))
                .toArray(String[]::new);
    }

    private static Stream<String> expanded(List<String> arguments, int depth) {
        return arguments.stream()
                .flatMap(argument -> argument.startsWith("@")
                        ? expanded(read(Path.of(argument.substring(1)), depth), depth + 1)
                        : Stream.of(argument));
    }

    private static List<String> read(Path file, int depth) {
        if (depth == DEEPEST_FILE) {
            throw new BadInputException("@" + file + " includes itself");
        }
        StringMatcherFactory matchers = StringMatcherFactory.INSTANCE;
        try {
            return new StringTokenizer(TextInput.settings(file), matchers.splitMatcher(), matchers.quoteMatcher())
                    .getTokenList();
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }

    private static String respelled(String argument, CommandSpec command) {
        String[] parts = argument.replaceFirst("^--?", "--").split("=", 2);
        OptionSpec option = command.optionsMap().get(parts[0]);
        if (option == null) {
            return argument;
        }
        if (parts.length == 1) {
            return parts[0];
        }
        boolean bit = option.typeInfo().isBoolean() && parts[1].matches("[01]");
        return parts[0] + "=" + (bit ? Boolean.toString(parts[1].equals("1")) : parts[1]);
    }
}
