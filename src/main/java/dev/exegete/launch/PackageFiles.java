package dev.exegete.launch;

import dev.exegete.cli.Commands;
import dev.exegete.cli.Console;
import dev.exegete.engine.Machine;
import dev.exegete.exegesis.ExegesisCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A step of building the archive: writes the man page and the shells' completions from the commands themselves. */
public final class PackageFiles {
    private PackageFiles() {}

    /** The one argument is the archive's {@code share} folder. */
    public static void main(String[] args) throws IOException {
        Console console = Console.ofProcess();
        CommandLine line = Commands.commandLine(console);
        Path share = Path.of(args[0]);
        write(share.resolve("bash-completion/completions/exegete"), AutoComplete.bash("exegete", line));
        write(share.resolve("zsh/site-functions/_exegete"), zsh(line.getCommandSpec()));
        write(
                share.resolve("man/man1/exegete.1"),
                manual(line.getCommandSpec(), new CommandLine(new ExegesisCommand(console)).getCommandSpec()));
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private static String zsh(CommandSpec root) {
        StringBuilder text =
                new StringBuilder("#compdef exegete\n\nif ((CURRENT == 2)); then\n  local -a commands=(\n");
        root.subcommands()
                .forEach((name, command) -> text.append("    ")
                        .append(quoted(name + ":" + summary(command.getCommandSpec())))
                        .append('\n'));
        text.append(
                "  )\n  _describe command commands\n  return\nfi\n\nshift words\n((CURRENT--))\ncase $words[1] in\n");
        root.subcommands().forEach((name, command) -> {
            text.append(name).append(")\n  _arguments");
            for (OptionSpec option : command.getCommandSpec().options()) {
                for (String spelling : option.names()) {
                    String repeated = option.isMultiValue() ? "*" : "";
                    String equals = takesValue(option) && spelling.startsWith("--") ? "=" : "";
                    String help = "[" + description(option).replaceAll("[\\[\\]]", "") + "]";
                    text.append(" \\\n    ").append(quoted(repeated + spelling + equals + help + zshValue(option)));
                }
            }
            text.append(" \\\n    '*:file:_files'\n  ;;\n");
        });
        return text.append("esac\n").toString();
    }

    private static boolean takesValue(OptionSpec option) {
        return option.arity().min() > 0;
    }

    private static String zshValue(OptionSpec option) {
        if (!takesValue(option)) {
            return "";
        }
        Iterable<String> choices = option.completionCandidates();
        String free = option.type() == Path.class ? "_files" : " ";
        return ":" + option.paramLabel() + ":" + (choices == null ? free : "(" + String.join(" ", choices) + ")");
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    private static String manual(CommandSpec root, CommandSpec exegesis) {
        StringBuilder text = new StringBuilder(
                ".TH EXEGETE 1 \"\" \"Exegete " + Machine.version()
                        + "\"\n.nh\n.ad l\n.SH NAME\nexegete \\- measure what machine instructions cost\n.SH SYNOPSIS\n.B exegete\n.I command\n.RI [ options ]\n.SH DESCRIPTION\n");
        text.append(roff(summary(root)))
                .append("The manual is in share/doc/exegete, beside this page.\n.SH COMMANDS\n");
        Stream.concat(root.subcommands().values().stream().map(CommandLine::getCommandSpec), Stream.of(exegesis))
                .forEach(command -> {
                    text.append(".SS ").append(roff(command.name())).append(roff(summary(command)));
                    command.positionalParameters()
                            .forEach(parameter -> text.append(".TP\n.I ")
                                    .append(roff(parameter.paramLabel()))
                                    .append(roff(description(parameter))));
                    for (OptionSpec option : command.options()) {
                        String value = takesValue(option) ? " " + option.paramLabel() : "";
                        text.append(".TP\n.B ")
                                .append(roff(String.join(", ", option.names()) + value))
                                .append(roff(description(option)));
                    }
                    text.append(".PP\n");
                    Arrays.stream(command.usageMessage().footer())
                            .forEach(line -> text.append(roff(line)).append(".br\n"));
                });
        return text.append(".SH EXIT STATUS\n")
                .append(
                        roff(
                                "0: done. 1: something asked for by name could not be measured, or a gate failed. 2: bad usage or input. 3: the machine lacks something. 70: a bug. With llvm-exegesis's flags, every failure is 1."))
                .toString();
    }

    private static String roff(String line) {
        return "\\&" + line.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq") + "\n";
    }

    private static String summary(CommandSpec command) {
        return String.join(" ", command.usageMessage().description());
    }

    private static String description(ArgSpec argument) {
        return String.join(" ", argument.description());
    }
}
