package dev.exegete.cli;

import dev.exegete.format.GrowingFile;
import java.io.IOException;
import java.nio.file.Path;

/** While it is open, Ctrl-C ends the process with a word on how to go on. */
final class ResumeHint implements AutoCloseable {
    private final Thread hook;

    ResumeHint(Console console, Path file) {
        hook = new Thread(() -> console.err()
                .println("\nexegete: interrupted; what was finished is in " + current(file)
                        + ", and --resume goes on from there"));
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The process is already ending.
        }
    }

    private static Path current(Path file) {
        try {
            return GrowingFile.resuming(file).current();
        } catch (IOException e) {
            return file;
        }
    }
}
