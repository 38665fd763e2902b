package dev.exegete.cli;

import java.nio.file.Path;

/** While it is open, Ctrl-C ends the process with a word on how to go on. */
final class ResumeHint implements AutoCloseable {
    private final Thread hook;

    ResumeHint(Console console, Path file) {
        hook = new Thread(() -> console.err()
                .println("\nexegete: interrupted; what was finished is in " + file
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
}
