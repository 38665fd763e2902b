package dev.exegete.run;

import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Future;

/** A running program. */
public final class Child implements AutoCloseable {
    /** The program ended, stopped answering or answered nonsense. It has been killed and reaped. */
    public static final class Lost extends Exception {
        Lost(String message) {
            super(message);
        }
    }

    private final Process process;
    private final ProcessSupervisor keeper;
    private final Site site;

    Child(Process process, ProcessSupervisor keeper, Site site) {
        this.process = process;
        this.keeper = keeper;
        this.site = site;
    }

    /** Throws {@link EnvironmentException}, and not {@link Lost}, if it is the way to the machine that has failed. */
    public Reply exchange(Script script) throws Lost {
        Future<?> watchdog = keeper.watch(process);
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
        Optional<String> ending = garbled ? Optional.empty() : ProcessSupervisor.lastWords(process);
        close();
        site.checkReachable();
        throw new Lost(
                watchdog.isCancelled()
                        ? ending.orElse("its reply was cut off or garbled")
                        : "no answer within " + ProcessSupervisor.PATIENCE.toSeconds() + " seconds");
    }

    @Override
    public void close() {
        // A program behind a runner sees its input end, or is stopped by its own limit on CPU time.
        ProcessSupervisor.end(process);
    }
}
