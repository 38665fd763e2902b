package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;

/** Writes a whole output file: beside its place first, and then moved there, so that a failure leaves what was there before. */
public final class OutputFile {

    private OutputFile() {}

    /** Refuses an output that would replace an input or another output. Devices such as /dev/null may be shared. */
    public static void keepApart(List<String> inputs, List<String> outputs) {
        List<Path> used = new ArrayList<>();
        inputs.stream().map(Path::of).filter(Files::isRegularFile).forEach(used::add);
        for (String name : outputs) {
            Path output = Path.of(name);
            boolean isFile = Files.isRegularFile(output) || Files.notExists(output);
            if (isFile && used.stream().anyMatch(other -> isSame(output, other))) {
                throw new BadInputException(
                        "the output " + output + " is also an input or another output; name another");
            }
            used.add(output);
        }
    }

    public static boolean isSame(Path one, Path other) {
        try {
            return Files.exists(one)
                    ? Files.isSameFile(one, other)
                    : toBeCreated(one).equals(toBeCreated(other));
        } catch (IOException e) {
            return false;
        }
    }

    /** Writing to a link that leads nowhere creates the file that it names. */
    private static File toBeCreated(Path file) throws IOException {
        return Files.isSymbolicLink(file) && Files.notExists(file)
                ? toBeCreated(file.resolveSibling(Files.readSymbolicLink(file)))
                : file.toFile().getCanonicalFile();
    }

    /** Refuses a name that is taken by a folder, or by a file that may not be written. */
    public static void checkWritable(Path file) {
        if (Files.isDirectory(file)) {
            throw new BadInputException("cannot write " + file + ": it is a folder");
        }
        if (Files.exists(file) && !Files.isWritable(file)) {
            throw failure(file, new AccessDeniedException(file.toString()));
        }
    }

    static boolean holdsData(Path file) {
        return Files.isRegularFile(file) && file.toFile().length() > 0;
    }

    /** A name that cannot be written to is bad input. Any other failure, such as a full disk, is the environment's. */
    public static RuntimeException failure(Path file, IOException cause) {
        boolean free = Files.exists(file) ? !Files.isDirectory(file) : Files.notExists(file, LinkOption.NOFOLLOW_LINKS);
        return failure(file, free && Files.isDirectory(folderOf(file)), cause);
    }

    public static Path folderOf(Path file) {
        return file.toAbsolutePath().resolveSibling("");
    }

    static RuntimeException failure(Path file, boolean wellNamed, IOException cause) {
        return wellNamed && !(cause instanceof AccessDeniedException || cause instanceof FileAlreadyExistsException)
                ? new EnvironmentException("cannot write " + file + ": " + Causes.of(cause), cause)
                : BadInputException.cannot("write", file, cause);
    }

    /** Writes to {@code stdout} for the name "-". */
    public static void write(String name, Writer stdout, IOConsumer<Writer> content) {
        if (!name.equals("-")) {
            write(Path.of(name), content);
            return;
        }
        try {
            content.accept(stdout);
        } catch (IOException e) {
            throw new EnvironmentException("cannot write the output: " + Causes.of(e), e);
        }
    }

    public static void write(Path file, IOConsumer<Writer> content) {
        writeBytes(file, stream -> {
            try (Writer out = new BufferedWriter(
                    new OutputStreamWriter(Compression.of(file).packing(stream), UTF_8), 1 << 16)) {
                content.accept(out);
            }
        });
    }

    public static void writeBytes(Path file, IOConsumer<OutputStream> content) {
        checkWritable(file);
        try {
            // A link stays a link, and a device or a pipe is written as it is.
            Path place = Files.isRegularFile(file) ? file.toRealPath() : file;
            if (!Files.isRegularFile(place) && Files.exists(place, LinkOption.NOFOLLOW_LINKS)) {
                fill(place, StandardOpenOption.CREATE, content);
                return;
            }
            try (Scratch draft = Scratch.file(folderOf(place))) {
                fill(draft.path(), StandardOpenOption.WRITE, content);
                replace(place, draft.path());
            }
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    private static void fill(Path file, StandardOpenOption mode, IOConsumer<OutputStream> content) throws IOException {
        try (OutputStream out = Files.newOutputStream(file, mode)) {
            content.accept(out);
        }
    }

    static void replace(Path place, Path draft) throws IOException {
        if (Files.exists(place)) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(place));
        }
        Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
    }
}
