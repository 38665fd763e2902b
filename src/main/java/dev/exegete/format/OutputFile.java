package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;

/** Writes a whole output file: beside its place first, and then moved there, so that a failure leaves what was there before. */
public final class OutputFile {
    @FunctionalInterface
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    private OutputFile() {}

    /** Refuses an output that would replace an input or another output. Empty names stand for none, and "-" for a stream. */
    public static void keepApart(List<String> inputs, List<String> outputs) {
        // Standard input may be redirected from the very file.
        List<Path> used = new ArrayList<>(files(inputs.stream()
                .map(name -> name.equals("-") ? "/dev/stdin" : name)
                .toList()));
        for (Path output : files(outputs)) {
            if (used.stream().anyMatch(other -> isSame(output, other))) {
                throw new BadInputException(
                        "the output " + output + " is also an input or another output; name another");
            }
            used.add(output);
        }
    }

    /** Refuses outputs that would replace measurements of a kind other than their own. */
    public static void spare(List<String> outputs, Measurements... kinds) {
        for (Path output : files(outputs)) {
            Measurements.in(output).filter(List.of(kinds)::contains).ifPresent(kind -> {
                throw new BadInputException(
                        "the output " + output + " would replace " + kind + "; name another, or remove it first");
            });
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
            return (Files.exists(one) && Files.exists(other))
                    ? Files.isSameFile(one, other)
                    : one.toFile().getCanonicalFile().equals(other.toFile().getCanonicalFile());
        } catch (IOException e) {
            return false;
        }
    }

    static boolean holdsData(Path file) {
        return Files.isRegularFile(file) && file.toFile().length() > 0;
    }

    /** A name that cannot be written to is bad input. Any other failure, such as a full disk, is the environment's. */
    public static RuntimeException failure(Path file, IOException cause) {
        Path folder = file.toAbsolutePath().getParent();
        boolean wellNamed = folder != null
                && Files.isDirectory(folder)
                && !(cause instanceof AccessDeniedException || cause instanceof FileAlreadyExistsException)
                && (Files.exists(file) ? !Files.isDirectory(file) : Files.notExists(file, LinkOption.NOFOLLOW_LINKS));
        return wellNamed
                ? new EnvironmentException("cannot write " + file + ": " + Causes.of(cause), cause)
                : BadInputException.cannot("write", file, cause);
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

    public static void write(Path file, Content content) {
        writeBytes(file, stream -> {
            try (Writer out = new BufferedWriter(
                    new OutputStreamWriter(Compression.of(file).packing(stream), UTF_8), 1 << 16)) {
                content.writeTo(out);
            }
        });
    }

    public static void writeBytes(Path file, IOConsumer<OutputStream> content) {
        try {
            // A link stays a link, and a device or a pipe is written as it is.
            Path place = Files.isRegularFile(file) ? file.toRealPath() : file;
            if (Files.isRegularFile(place) && !Files.isWritable(place)) {
                throw new AccessDeniedException(file.toString());
            }
            if (Files.isDirectory(place)) {
                throw new FileSystemException(file.toString(), null, "it is a folder");
            }
            if (!Files.isRegularFile(place) && Files.exists(place, LinkOption.NOFOLLOW_LINKS)) {
                fill(place, content);
                return;
            }
            Path draft = draft(place);
            try {
                fill(draft, content);
                replace(place, draft);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    private static void fill(Path file, IOConsumer<OutputStream> content) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            content.accept(out);
        }
    }

    static Path draft(Path place) throws IOException {
        Path draft = Files.createFile(place.resolveSibling(".exegete-" + UUID.randomUUID() + ".part"));
        draft.toFile().deleteOnExit();
        return draft;
    }

    static void replace(Path place, Path draft) throws IOException {
        if (Files.exists(place)) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(place));
        }
        Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
    }
}
