package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Writes a whole output file: beside its place first, and then moved there, so that a failure leaves what was there before. */
public final class OutputFile {
    @FunctionalInterface
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    private OutputFile() {}

    /** Refuses an output that would replace an input or another output. Empty names stand for none. */
    public static void keepApart(List<String> inputs, List<String> outputs) {
        List<Path> used = new ArrayList<>(files(inputs));
        for (Path output : files(outputs)) {
            if (used.stream().anyMatch(other -> isSame(output, other))) {
                throw new BadInputException(
                        "the output " + output + " is also an input or another output; name another");
            }
            used.add(output);
        }
    }

    /** Devices such as /dev/null may be shared. */
    private static List<Path> files(List<String> names) {
        return names.stream()
                .filter(name -> !name.isEmpty() && !name.equals("-"))
                .map(Path::of)
                .filter(file -> Files.isRegularFile(file) || Files.notExists(file))
                .toList();
    }

    private static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(
                    one.toAbsolutePath().normalize(), other.toAbsolutePath().normalize());
        } catch (IOException e) {
            return false;
        }
    }

    /** Writes to {@code stdout} for the name "-". */
    public static void write(String name, Writer stdout, Content content) {
        if (!name.equals("-")) {
            write(Path.of(name), content);
            return;
        }
        try {
            content.writeTo(stdout);
        } catch (IOException e) {
            throw new EnvironmentException("cannot write the output: " + Causes.of(e), e);
        }
    }

    /** A file that cannot be created is bad input; one that cannot be finished is the environment's fault. */
    public static void write(Path file, Content content) {
        Path draft;
        Path place;
        try {
            // A link stays a link, and a device or a pipe is written as it is.
            place = Files.isRegularFile(file) ? file.toRealPath() : file;
            if (Files.isRegularFile(place) && !Files.isWritable(place)) {
                throw new AccessDeniedException(file.toString());
            }
            boolean replaceable = Files.isRegularFile(place) || Files.notExists(place, LinkOption.NOFOLLOW_LINKS);
            draft = replaceable ? draft(place) : place;
            if (Files.isDirectory(place)) {
                throw new FileSystemException(file.toString(), null, "it is a folder");
            }
        } catch (IOException e) {
            throw BadInputException.cannot("write", file, e);
        }
        try {
            try (Writer out = new BufferedWriter(
                    new OutputStreamWriter(Compression.of(file).packing(Files.newOutputStream(draft)), UTF_8),
                    1 << 16)) {
                content.writeTo(out);
            }
            if (!draft.equals(place)) {
                replace(place, draft);
            }
        } catch (IOException e) {
            throw new EnvironmentException("cannot write " + file + ": " + Causes.of(e), e);
        } finally {
            if (!draft.equals(place)) {
                draft.toFile().delete();
            }
        }
    }

    static Path draft(Path place) throws IOException {
        return Files.createFile(place.resolveSibling(".exegete-" + UUID.randomUUID() + ".part"));
    }

    static void replace(Path place, Path draft) throws IOException {
        if (Files.exists(place)) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(place));
        }
        Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
    }
}
