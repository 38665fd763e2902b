package dev.exegete.cli;

import dev.exegete.format.FileKind;
import dev.exegete.format.OutputFile;
import dev.exegete.format.OutputFolder;
import dev.exegete.harness.Listing;
import dev.exegete.harness.Program;
import dev.exegete.llvm.Llvm;
import dev.exegete.run.ProcessExecution;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that show or keep the code that runs. */
final class CodeOptions {
    @Option(
            names = "--show-asm",
            description = "Print the code that ran, set-up included (to stderr unless the format is table).")
    boolean show;

    @Option(
            names = "--keep",
            paramLabel = "DIR",
            description = "Keep each program there, with its listing and an input that runs it once.")
    @Nullable
    @Writes(FileKind.PROGRAMS)
    Path folder;

    /** Prepares the folder now, so that a bad one is found before any measuring. */
    Consumer<Program> observer(Llvm llvm, Console console, OutputOptions output) {
        Path keep = folder;
        if (keep != null) {
            try {
                Files.createDirectories(keep);
            } catch (IOException e) {
                throw OutputFile.failure(keep, e);
            }
        }
        PrintWriter screen = output.asides(console);
        Set<String> shown = ConcurrentHashMap.newKeySet();
        return program -> {
            if (show) {
                // A loop that is run again is shown once.
                Stream<Program.Pair> unseen = program.subjects().stream()
                        .filter(pair -> shown.add(
                                pair.snippet().title() + pair.longer().parts().body()));
                screen.print(listing(unseen, llvm));
                screen.flush();
            }
            if (keep != null) {
                console.warn("kept " + keep(keep, program, listing(program.subjects().stream(), llvm)));
            }
        };
    }

    private static String listing(Stream<Program.Pair> pairs, Llvm llvm) {
        return pairs.map(pair -> Listing.of(pair, llvm) + "\n").collect(Collectors.joining());
    }

    /** Takes the first number that is free, so nothing in the folder is overwritten. */
    private static synchronized Path keep(Path folder, Program program, String listing) {
        OutputFolder.finish(folder);
        String name = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> "program-" + number)
                .filter(stem ->
                        Stream.of("", ".s", ".input").noneMatch(end -> Files.exists(folder.resolve(stem + end))))
                .findFirst()
                .orElseThrow();
        OutputFolder.change(folder, draft -> {
            Path file = Files.write(draft.resolve(name), program.elf().toArray());
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.writeString(draft.resolve(name + ".s"), listing);
            Files.write(draft.resolve(name + ".input"), ProcessExecution.replay(program));
        });
        return folder.resolve(name);
    }
}
