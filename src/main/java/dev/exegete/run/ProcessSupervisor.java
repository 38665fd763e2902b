package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Shutdown;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Starts every process and enforces every deadline. Linux kills a child when the thread that started it ends, not the
 * process, so that thread has to last.
 */
final class ProcessSupervisor implements AutoCloseable {
    /** Backs up a program's own limit on CPU time, which does not count time spent blocked. */
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int KILLED_BY_SIGNAL = 128;

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("child keeper").factory());

    ProcessSupervisor() {
        thread.setRemoveOnCancelPolicy(true);
    }

    Process start(ProcessBuilder builder) throws IOException {
        try {
            return thread.submit(builder::start).get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    /** Kills the process and its descendants, unless this is cancelled in time. */
    Future<?> watch(Process process) {
        return thread.schedule(
                () -> {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly();
                },
                PATIENCE.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /** Ends a process that has stopped making sense. If it had ended by itself, this says how. */
    static Optional<String> lastWords(Process process) {
        try {
            if (!process.waitFor(1, TimeUnit.SECONDS)) {
                return Optional.empty();
            }
            InputStream errors = process.getErrorStream();
            String said = new String(errors.readNBytes(errors.available()), UTF_8).strip();
            int status = process.exitValue();
            Shutdown.afterChildExit(status);
            boolean killed = status > KILLED_BY_SIGNAL && status <= KILLED_BY_SIGNAL + Long.SIZE;
            return Optional.of((killed
                            ? "it was killed by signal " + (status - KILLED_BY_SIGNAL)
                            : "it exited with status " + status)
                    + said.lines()
                            .filter(line -> !line.startsWith("Warning:"))
                            .findFirst()
                            .map(line -> ": " + line)
                            .orElse(""));
        } catch (IOException e) {
            return Optional.of("it ended");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of("it was interrupted");
        } finally {
            end(process);
        }
    }

    /** Kills and reaps. {@code onExit} would need a free thread in the common pool, which a caller may be using up. */
    static void end(Process process) {
        try {
            process.destroyForcibly().waitFor();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
