package dev.exegete.cli;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Shutdown;
import dev.exegete.format.FileKind;
import dev.exegete.format.GrowingFile;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFile;
import dev.exegete.format.RunWriter;
import dev.exegete.format.TextInput;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Every file that a command reads or writes, taken from the options that are marked {@link Reads} and {@link Writes}. The
 * outputs are checked before the command starts, and if it is interrupted this says where its results are.
 */
public final class CommandFiles {
    private record Output(Path file, Writes declared) {}

    private static final Pattern ARGUMENT_FILE = Pattern.compile("(?<!\\S)([\"']?)@((?<=[\"']@).*?(?=\\1)|\\S+)");
    private static final Pattern INCLUDE = Pattern.compile("(?i)\\.(include|incbin)\\s*\"([^\"\\n]*)\"");

    /** Standard input may be redirected from the very file. */
    private static final Path STDIN = Path.of("/dev/stdin");

    /** Standard output may be appended to an input, as by {@code >>}. */
    private static final Path STDOUT = Path.of("/dev/stdout");

    private final CommandSpec command;
    private final Set<Path> inputs = new HashSet<>();
    private final List<Output> outputs = new ArrayList<>();

    /**
     * Makes a command line check its files first.
     *
     * @param words the arguments as they were given
     * @param inUse whether an option that can name an output does so this time
     */
    public static void guard(CommandLine line, Console console, List<String> words, Predicate<Field> inUse) {
        line.setExecutionStrategy(parsed -> {
            Integer helped = CommandLine.executeHelpRequest(parsed);
            if (helped != null) {
                return helped;
            }
            CommandLine last = parsed.asCommandLineList().getLast();
            List<Runnable> hints;
            try {
                CommandFiles files = new CommandFiles(last.getCommandSpec(), words, inUse);
                files.check();
                hints = files.outputs.stream()
                        .filter(output -> output.declared().grows())
                        .map(output -> files.hint(output.file(), console))
                        .toList();
            } catch (RuntimeException e) {
                throw new CommandLine.ExecutionException(last, "an output was refused", e);
            }
            try (Shutdown.Pending _ = Shutdown.then(() -> hints.forEach(Runnable::run))) {
                return new CommandLine.RunLast().execute(parsed);
            }
        });
    }

    private CommandFiles(CommandSpec command, List<String> words, Predicate<Field> inUse) {
        this.command = command;
        for (ArgSpec option : command.args()) {
            if (option.userObject() instanceof Field field
                    && field.isAnnotationPresent(Writes.class)
                    && inUse.test(field)) {
                paths(option).forEach(file -> outputs.add(new Output(file, field.getAnnotation(Writes.class))));
            } else if (option.userObject() instanceof Field field && field.isAnnotationPresent(Reads.class)) {
                Stream.concat(paths(option), Stream.of(STDIN))
                        .forEach(file -> addInput(file, field.getAnnotation(Reads.class)));
            }
        }
        words.stream()
                .filter(word -> word.startsWith("@"))
                .forEach(word -> addNaming(Path.of(word.substring(1)), ARGUMENT_FILE, Path.of(""), new HashSet<>()));
    }

    /** As text, an empty name stands for none and "-" for a stream. */
    private static Stream<Path> paths(ArgSpec option) {
        Object value = option.getValue();
        Stream<?> names = value instanceof List<?> several ? several.stream() : Stream.ofNullable(value);
        return names.filter(name -> !name.equals("") && !name.equals("-")).map(name -> Path.of(name.toString()));
    }

    /** The only folder that is read is a model's. */
    private void addInput(Path file, Reads declared) {
        inputs.addAll(Files.isDirectory(file) ? ModelFile.allIn(file) : List.of(file));
        if (declared.assembly()) {
            addNaming(file, INCLUDE, OutputFile.folderOf(file), new HashSet<>());
        }
    }

    /** Adds a file, and those that the pattern's second group names in it, in the working folder or in {@code folder}. */
    private void addNaming(Path file, Pattern naming, Path folder, Set<Path> seen) {
        inputs.add(file);
        try {
            // A pipe can be read only once.
            if (Files.isRegularFile(file) && seen.add(file.toRealPath())) {
                for (MatchResult named :
                        naming.matcher(TextInput.settings(file)).results().toList()) {
                    addNaming(Path.of(named.group(2)), naming, folder, seen);
                    addNaming(folder.resolve(named.group(2)), naming, folder, seen);
                }
            }
        } catch (IOException | InvalidPathException e) {
            // It is not text. If it has to be, the command will say so.
        }
    }

    private void check() {
        if (Files.isRegularFile(STDOUT) && inputs.stream().anyMatch(input -> OutputFile.isSame(input, STDOUT))) {
            throw new BadInputException("standard output goes to a file that is also an input; name another");
        }
        OutputFile.keepApart(
                inputs.stream().map(Path::toString).toList(),
                outputs.stream()
                        .flatMap(CommandFiles::touched)
                        .map(Path::toString)
                        .toList());
        for (Output output : outputs) {
            FileKind kind = output.declared().value();
            if (kind == FileKind.MODEL || kind == FileKind.PATCH || kind == FileKind.PROGRAMS) {
                continue;
            }
            OutputFile.checkWritable(output.file());
            Path folder = OutputFile.folderOf(output.file());
            if (!Files.isDirectory(folder) && !creates(folder)) {
                throw new BadInputException("cannot write " + output.file() + ": no such file or folder");
            }
            if (kind == FileKind.RUN) {
                RunWriter.refuseToReplace(output.file(), command.name(), isSet("--force") || isSet("--resume"));
            }
            // A macro can hide the name of a file that is included, so there --force replaces only a RUN file.
            if (kind != FileKind.RUN || isSet("--allow-include")) {
                kind.checkMayReplace(output.file());
            }
        }
    }

    private static Stream<Path> touched(Output output) {
        if (output.declared().value() == FileKind.MODEL) {
            return ModelFile.allIn(output.file()).stream();
        }
        if (output.declared().value() == FileKind.PATCH) {
            return ModelFile.patchIn(output.file()).stream();
        }
        return output.declared().grows()
                ? Stream.of(output.file(), GrowingFile.replacing(output.file()).current())
                        .distinct()
                : Stream.of(output.file());
    }

    private boolean creates(Path folder) {
        return outputs.stream()
                .filter(output -> output.declared().value() == FileKind.PROGRAMS)
                .anyMatch(output -> output.file().toAbsolutePath().normalize().startsWith(folder.normalize()));
    }

    private boolean isSet(String flag) {
        OptionSpec option = command.findOption(flag);
        return option != null && option.<Boolean>getValue();
    }

    /** A file that this command has neither resumed nor changed holds none of its results. */
    private Runnable hint(Path file, Console console) {
        boolean resumes = isSet("--resume");
        GrowingFile growing = resumes ? GrowingFile.resuming(file) : GrowingFile.replacing(file);
        Map<File, Long> before = new LinkedHashMap<>();
        Stream.of(growing.current(), file).map(Path::toFile).forEach(each -> before.put(each, each.lastModified()));
        String resume = command.findOption("--resume") == null ? "" : ", and --resume goes on from there";
        return () -> {
            String saved = before.entrySet().stream()
                    .filter(each ->
                            each.getKey().isFile() && (resumes || each.getKey().lastModified() != each.getValue()))
                    .map(each -> "what was finished is in " + each.getKey() + resume)
                    .findFirst()
                    .orElse("nothing was saved");
            console.err().println("\nexegete: interrupted; " + saved);
        };
    }
}
