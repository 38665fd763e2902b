package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.exegesis.ExegesisCommand;
import dev.exegete.format.FileKind;
import dev.exegete.format.ModelFile;
import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Tries each command's outputs against each of its inputs, and takes both from the command's own options. */
class CommandFilesTest {
    /** The labels of the options that take text which is no file's name. */
    private static final Set<String> NO_FILES = Set.of(
            "+A,-B",
            "A,B",
            "COMMAND",
            "CPU",
            "CYCLES|N%",
            "EVENT",
            "GLOB",
            "I/N",
            "METHOD",
            "NAME",
            "PLACE",
            "PERCENT",
            "PROGRAM",
            "REGISTER=VALUE",
            "SELECTOR",
            "SIZE",
            "SYNTAX",
            "TRIPLE",
            "VALUE",
            "WHAT",
            "WHICH");

    /** A file that a command line reads, and the options or other words that make it do so. */
    private record Input(Path file, Map<ArgSpec, Path> options, List<String> words) {}

    @TempDir
    Path folder;

    private int made;

    static Stream<CommandSpec> commands() {
        Console console = Console.ofProcess();
        return Stream.concat(
                        Commands.commandLine(console).getSubcommands().values().stream(),
                        Stream.of(new CommandLine(new ExegesisCommand(console))))
                .map(CommandLine::getCommandSpec);
    }

    static Stream<String> writers() {
        return commands()
                .filter(command -> !marked(command, Writes.class).isEmpty())
                .map(CommandSpec::name);
    }

    private static Field field(ArgSpec option) {
        return (Field) option.userObject();
    }

    private static List<ArgSpec> marked(CommandSpec command, Class<? extends Annotation> mark) {
        return command.args().stream()
                .filter(option -> field(option).isAnnotationPresent(mark))
                .toList();
    }

    @Test
    void everyOptionThatCouldNameAFileSaysWhetherItIsReadOrWritten() {
        List<Field> undeclared = commands()
                .flatMap(command -> command.args().stream())
                .filter(option -> {
                    Class<?> type = option.auxiliaryTypes()[0];
                    return type == Path.class
                            || type == File.class
                            || (type == String.class && !NO_FILES.contains(option.paramLabel()));
                })
                .map(CommandFilesTest::field)
                .filter(field -> !field.isAnnotationPresent(Reads.class) && !field.isAnnotationPresent(Writes.class))
                .toList();
        assertThat(undeclared).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("writers")
    void noOutputReplacesAnInputOrAFileOfAnotherKind(String name) throws IOException {
        CommandSpec command =
                commands().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
        for (ArgSpec output : marked(command, Writes.class)) {
            FileKind kind = field(output).getAnnotation(Writes.class).value();
            if (kind == FileKind.PROGRAMS) {
                continue; // Each takes a name that is free.
            }
            for (Input input : inputs(command, output)) {
                for (Path spelling : spellings(input.file(), kind)) {
                    assertRefused(command, output, spelling, input, true, "is also an input");
                }
            }
            Input none = new Input(file("notes"), Map.of(), List.of());
            boolean takesForce = kind == FileKind.RUN || kind == FileKind.MODEL || kind == FileKind.PATCH;
            for (Path spelling : spellings(none.file(), kind)) {
                assertRefused(
                        command,
                        output,
                        spelling,
                        none,
                        false,
                        takesForce ? "--force to replace it" : "would replace a file of another kind");
            }
        }
    }

    private List<Input> inputs(CommandSpec command, ArgSpec output) throws IOException {
        List<Input> inputs = new ArrayList<>();
        for (ArgSpec option : marked(command, Reads.class)) {
            if (option == output) {
                continue;
            }
            Path plain = file("nop");
            inputs.add(new Input(plain, Map.of(option, plain), List.of()));
            if (option.paramLabel().equals("DIR")) {
                Path model = Files.createDirectory(unused());
                for (Path part : ModelFile.allIn(model)) {
                    inputs.add(new Input(Files.writeString(part, "part"), Map.of(option, model), List.of()));
                }
            }
            if (field(option).getAnnotation(Reads.class).assembly()) {
                Path data = file("data");
                Path included = file(".incbin \"" + data.getFileName() + "\", 1");
                Path main = file(".include \"" + included + "\"");
                Stream.of(data, included).forEach(file -> inputs.add(new Input(file, Map.of(option, main), List.of())));
            }
        }
        if (command.name().equals(ProfileCommand.NAME)) {
            return inputs; // A file of arguments is its program's.
        }
        Path inner = Files.writeString(folder.resolve("more flags"), "");
        Path outer = file("\"@" + inner + "\"");
        Path outermost = file("@" + outer);
        Stream.of(inner, outer, outermost)
                .forEach(file -> inputs.add(new Input(file, Map.of(), List.of("@" + outermost))));
        return inputs;
    }

    /** Values for an output that lead to this file. */
    private List<Path> spellings(Path file, FileKind kind) throws IOException {
        if (kind != FileKind.MODEL && kind != FileKind.PATCH) {
            return List.of(file, Files.createSymbolicLink(unused(), file), Files.createLink(unused(), file));
        }
        List<Path> models = new ArrayList<>();
        for (Path part : kind == FileKind.MODEL ? ModelFile.allIn(Path.of("")) : ModelFile.patchIn(Path.of(""))) {
            models.add(Files.createDirectory(unused()));
            Files.createLink(models.getLast().resolve(part), file);
        }
        return models;
    }

    private void assertRefused(
            CommandSpec command, ArgSpec output, Path value, Input input, boolean force, String message)
            throws IOException {
        List<String> words = new ArrayList<>(List.of(command.name()));
        Map<ArgSpec, Path> values = new HashMap<>(input.options());
        values.put(output, value);
        for (ArgSpec option : command.args()) {
            if (option.required() || values.containsKey(option)) {
                String flag = option instanceof OptionSpec named ? named.longestName() + "=" : "";
                words.add(flag + values.getOrDefault(option, unused()));
            }
        }
        words.addAll(input.words());
        if (force && command.findOption("--force") != null) {
            words.add("--force");
        }
        if (command.name().equals(ProfileCommand.NAME)) {
            // Its options stand before its program.
            words.subList(1, words.size()).sort(Comparator.comparing(word -> !word.startsWith("-")));
        }
        boolean standsIn = command.name().equals(ExegesisCommand.NAME);
        if (standsIn && !((OptionSpec) output).longestName().startsWith("--analysis")) {
            words.add("--mode=latency");
        }
        String before = Files.readString(input.file());

        Processes.Done done = Cli.run(words.toArray());

        assertThat(done.err()).as(words::toString).contains(message).hasLineCount(1);
        assertThat(done.code()).isEqualTo(standsIn ? 1 : 2);
        assertThat(input.file()).hasContent(before);
    }

    private Path unused() {
        return folder.resolve("file" + made++);
    }

    private Path file(String text) throws IOException {
        return Files.writeString(unused(), text);
    }
}
