package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** A running program. */
public final class Child implements AutoCloseable {
    /** The program ended, stopped answering or answered nonsense. It has been killed and reaped. */
    public static final class Lost extends Exception {
        Lost(String message) {
            super(message);
        }
    }

    /** Backs up the program's own limit on CPU time, which does not count time spent blocked. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int KILLED_BY_SIGNAL = 128;

    private final Process process;
    private final ScheduledExecutorService keeper;

    Child(Process process, ScheduledExecutorService keeper) {
        this.process = process;
        this.keeper = keeper;
    }

    public Reply exchange(Script script) throws Lost {
        ScheduledFuture<?> watchdog = keeper.schedule(this::kill, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        boolean garbled = false;
        try {
            process.getOutputStream().write(script.finish());
            process.getOutputStream().flush();
            byte[] header = process.getInputStream().readNBytes(Reply.HEADER_BYTES);
            OptionalInt size = Reply.bodyBytes(header);
            byte[] body = process.getInputStream().readNBytes(size.orElse(0));
            if (size.isPresent() && body.length == size.getAsInt()) {
                return Reply.of(header, body);
            }
            garbled = header.length > 0;
        } catch (IOException e) {
            // The pipe broke because the program ended; its status says more than this does.
        } finally {
            watchdog.cancel(false);
        }
        throw new Lost(
                watchdog.isCancelled() ? lastWords(garbled) : "no answer within " + PATIENCE.toSeconds() + " seconds");
    }

    private String lastWords(boolean garbled) {
        try {
            if (garbled || !process.waitFor(1, TimeUnit.SECONDS)) {
                return "its reply was cut off or garbled";
            }
            InputStream errors = process.getErrorStream();
            String said = new String(errors.readNBytes(errors.available()), UTF_8).strip();
            int status = process.exitValue();
            return (status > KILLED_BY_SIGNAL
                            ? "it was killed by signal " + (status - KILLED_BY_SIGNAL)
                            : "it exited with status " + status)
                    + said.lines().findFirst().map(line -> ": " + line).orElse("");
        } catch (IOException e) {
            return "it ended";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "it was interrupted";
        } finally {
            close();
        }
    }

    private void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    @Override
    public void close() {
        // A program behind a runner sees its input end, or is stopped by its own limit on CPU time.
        process.destroyForcibly().onExit().join();
    }
}
