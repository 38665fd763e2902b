package dev.exegete.jobs;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.Scratch;
import dev.exegete.llvm.BridgeBuild;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.McaProcess;
import dev.exegete.llvm.McaServer;
import dev.exegete.llvm.McaTool;
import dev.exegete.prediction.McaSteps;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.semantics.Semantics;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Runs LLVM's own llvm-mca on a generated model. */
public record McaJob(McaTool tool, Path cache, Function<Llvm, Optional<Semantics>> semantics) {
    /** The tool's standard streams. */
    public record Streams(InputStream in, Writer out, Writer err) {}

    /** Gives the tool's exit code. The arguments come after the model's triple and CPU, and so may override them. */
    public int run(GeneratedModel model, List<String> arguments, Streams streams) {
        Path bridge = BridgeBuild.forMca(cache, tool.config());
        try (Llvm llvm = Llvm.open(bridge, LoadedModel.subtarget(model));
                Scratch folder = Scratch.folder(Scratch.FOR_SOCKETS, Scratch.PRIVATE)) {
            Path socket = folder.path().resolve("socket");
            List<String> command = new ArrayList<>(List.of(
                    tool.program().toString(),
                    "-exegete-socket=" + socket,
                    "-mtriple=" + model.triple(),
                    "-mcpu=" + model.cpu()));
            model.mattr().forEach(feature -> command.add("-mattr=" + feature));
            command.addAll(arguments);
            // The loader splits its variable at blanks and colons, which the cache's own name may have.
            Path preload =
                    Files.createSymbolicLink(socket.resolveSibling("preload.so"), bridge.resolveSibling("preload.so"));
            LoadedModel loaded = new LoadedModel(model, llvm);
            McaSteps steps = new McaSteps(llvm, loaded, semantics.apply(llvm));
            McaServer server = new McaServer(socket, llvm.tables(), loaded, steps::ofAssembly);
            return new McaProcess(command, preload, tool.libraries())
                    .run(server, streams.in(), streams.out(), streams.err());
        } catch (IOException e) {
            throw new EnvironmentException("cannot run " + tool.program() + ": " + Causes.of(e), e);
        }
    }
}
