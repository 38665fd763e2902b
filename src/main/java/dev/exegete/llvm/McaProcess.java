package dev.exegete.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Shutdown;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.io.IOUtils;

/** A call of llvm-mca, with the library that makes it ask a {@link McaServer} for its model. */
public record McaProcess(List<String> command, Path preload, String libraries) {
    /** Serves the tool until it ends, closes the server, and gives the tool's exit code. */
    public int run(McaServer server, InputStream in, Writer out, Writer err) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("LD_PRELOAD", preload.toString());
        // A fetched LLVM has beside it what its libraries load in turn, which the tool's RUNPATH does not reach.
        builder.environment()
                .merge("LD_LIBRARY_PATH", libraries, (own, added) -> own.isEmpty() ? added : own + ":" + added);
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
                server) {
            Process process = builder.start();
            Thread.ofPlatform().daemon().start(() -> feed(in, process));
            threads.execute(() -> relay(process.inputReader(UTF_8), out));
            threads.execute(() -> relay(process.errorReader(UTF_8), err));
            CompletableFuture<Integer> code = process.onExit().thenApply(ended -> {
                IOUtils.closeQuietly(server::close);
                return ended.exitValue();
            });
            try (Shutdown.Pending _ = Shutdown.then(process::destroyForcibly)) {
                Shutdown.refuseIfBegun();
                server.serve();
                return code.join();
            } finally {
                process.toHandle().destroyForcibly();
            }
        }
    }

    /** The tool need not read all of it. */
    private static void feed(InputStream in, Process process) {
        try (OutputStream out = process.getOutputStream()) {
            in.transferTo(out);
        } catch (IOException e) {
            // It has ended, and says why itself.
        }
    }

    private static void relay(Reader from, Writer to) {
        try (from) {
            from.transferTo(to);
            to.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
