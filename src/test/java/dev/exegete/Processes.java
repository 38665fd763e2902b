package dev.exegete;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Runs other programs for tests. */
public final class Processes {
    /** What a command printed, and its exit code. */
    public record Done(int code, String out, String err) {}

    private Processes() {}

    public static Done run(Map<String, String> environment, String... command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        return finish(start(builder));
    }

    public static Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Done finish(Process process) {
        CompletableFuture<String> err = CompletableFuture.supplyAsync(() -> text(process.getErrorStream()));
        String out = text(process.getInputStream());
        return new Done(process.onExit().join().exitValue(), out, err.join());
    }

    /** Waits up to a minute for the condition, and says whether it came true. */
    public static boolean eventually(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; tries < 6000 && !condition.call(); tries++) {
            Thread.sleep(10);
        }
        return condition.call();
    }

    /** A process that has ended but not been reaped has no command line. */
    public static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    private static String text(InputStream in) {
        try (in) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
