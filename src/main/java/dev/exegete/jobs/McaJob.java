package dev.exegete.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.llvm.BridgeBuild;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.McaServer;
import dev.exegete.llvm.McaTool;
import dev.exegete.model.GeneratedModel;
import dev.exegete.simulation.Sequences;
import dev.exegete.target.Effects;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.file.PathUtils;

/** Runs the user's own llvm-mca on a generated model. */
public final class McaJob {
    /** The tool's standard streams. */
    public record Streams(InputStream in, Writer out, Writer err) {}

    private final McaTool tool;
    private final Path cache;
    private final Function<Llvm, Optional<Effects>> effects;

    public McaJob(McaTool tool, Path cache, Function<Llvm, Optional<Effects>> effects) {
        this.tool = tool;
        this.cache = cache;
        this.effects = effects;
    }

    /** Gives the tool's exit code. The arguments come after the model's triple and CPU, and so may override them. */
    public int run(GeneratedModel model, List<String> arguments, Streams streams) {
        Path bridge = BridgeBuild.forMca(cache, tool.config());
        try (Llvm llvm = Llvm.open(bridge, LoadedModel.subtarget(model))) {
            Path folder = Files.createTempDirectory("exegete-");
            try {
                List<String> command = new ArrayList<>(List.of(
                        tool.program().toString(),
                        "-exegete-socket=" + folder.resolve("socket"),
                        "-mtriple=" + model.triple(),
                        "-mcpu=" + model.cpu()));
                model.mattr().forEach(feature -> command.add("-mattr=" + feature));
                command.addAll(arguments);
                // The loader splits this variable at blanks and colons, which the cache's own name may have.
                ProcessBuilder builder = new ProcessBuilder(command);
                builder.environment()
                        .put(
                                "LD_PRELOAD",
                                Files.createSymbolicLink(
                                                folder.resolve("preload.so"), bridge.resolveSibling("preload.so"))
                                        .toString());
                LoadedModel loaded = new LoadedModel(model, llvm);
                return serve(
                        new McaServer(
                                folder.resolve("socket"),
                                llvm.tables(),
                                loaded,
                                new Sequences(llvm, loaded, effects.apply(llvm))::ofAssembly),
                        builder,
                        streams);
            } finally {
                PathUtils.deleteDirectory(folder);
            }
        } catch (IOException e) {
            throw new EnvironmentException("cannot run " + tool.program() + ": " + Causes.of(e), e);
        }
    }

    private static int serve(McaServer server, ProcessBuilder builder, Streams streams) throws IOException {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
                server) {
            Process process = builder.start();
            Thread.ofPlatform().daemon().start(() -> feed(streams.in(), process));
            threads.execute(() -> relay(process.inputReader(UTF_8), streams.out()));
            threads.execute(() -> relay(process.errorReader(UTF_8), streams.err()));
            CompletableFuture<Integer> code = process.onExit().thenApply(ended -> {
                IOUtils.closeQuietly(server::close);
                return ended.exitValue();
            });
            server.serve();
            return code.join();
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
