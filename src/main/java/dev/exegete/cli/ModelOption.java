package dev.exegete.cli;

import picocli.CommandLine.Option;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
/** The option that puts a generated model in place of LLVM's. */
final class ModelOption {
    @Option(names = "--model", paramLabel = "DIR", description = "Use the model that 'exegete model' wrote there, in place of LLVM's.")
    @Nullable Path folder;

    Optional<Path> value() {
        return Optional.ofNullable(folder);
    }
}
