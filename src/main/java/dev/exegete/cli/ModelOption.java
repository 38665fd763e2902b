package dev.exegete.cli;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that puts a generated model in place of LLVM's. */
final class ModelOption {
    @Option(
            names = "--model",
            paramLabel = "DIR",
            description = "Use the model that 'exegete model' wrote there, in place of LLVM's.")
    @Nullable
    @Reads
    Path folder;

    Optional<Path> value() {
        return Optional.ofNullable(folder);
    }
}
