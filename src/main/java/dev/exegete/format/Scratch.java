package dev.exegete.format;

import dev.exegete.failure.Shutdown;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;

/** A temporary file or folder, which is removed when it is closed or the process is interrupted. */
public final class Scratch implements AutoCloseable {
    public static final Path TMPDIR = Path.of(System.getenv().getOrDefault("TMPDIR", "/tmp"));

    /** The path of a socket may have only about a hundred bytes, so TMPDIR will not do for one. */
    public static final Path FOR_SOCKETS = Path.of("/tmp");

    public static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

    private final Path path;
    private final Shutdown.Pending removal;

    private Scratch(Path path, IOConsumer<Path> create) throws IOException {
        this.path = path;
        this.removal = Shutdown.then(this::remove);
        Shutdown.holdOff(() -> create.accept(path));
    }

    /** Open it without {@code CREATE}, which could bring it back after an interruption. */
    public static Scratch file(Path parent, FileAttribute<?>... attributes) throws IOException {
        return new Scratch(parent.resolve(name()), file -> Files.createFile(file, attributes));
    }

    public static Scratch folder(Path parent, FileAttribute<?>... attributes) throws IOException {
        return new Scratch(parent.resolve(name()), folder -> Files.createDirectory(folder, attributes));
    }

    private static String name() {
        return ".exegete-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part";
    }

    public Path path() {
        return path;
    }

    /** A folder is renamed first, so that a thread that is filling it can add nothing more. */
    private synchronized void remove() {
        File doomed = path.resolveSibling(name()).toFile();
        if (!path.toFile().delete() && path.toFile().renameTo(doomed)) {
            FileUtils.deleteQuietly(doomed);
        }
    }

    @Override
    public void close() {
        remove();
        removal.close();
    }
}
