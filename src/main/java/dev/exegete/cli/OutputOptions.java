package dev.exegete.cli;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.ExistingFile;
import dev.exegete.format.FileKind;
import dev.exegete.jobs.RunOutput;
import dev.exegete.measurement.Labels;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where results go. */
final class OutputOptions {
    enum Format {
        TABLE,
        CSV,
        JSON;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
    Format format = Format.TABLE;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "RUN",
            description = "Also save the results in a RUN file.")
    @Nullable
    @Writes(value = FileKind.RUN, grows = true)
    Path file;

    @Option(names = "--force", description = "Replace the RUN file if it exists.")
    boolean force;

    /** Where listings go: beside a table, but never into output that a program reads. */
    PrintWriter asides(Console console) {
        return format == Format.TABLE ? console.out() : console.err();
    }

    Optional<RunOutput> run(boolean resume) {
        ExistingFile existing = ExistingFile.of(resume, force);
        if (resume && file == null) {
            throw new BadInputException("--resume needs the RUN file, as -o RUN");
        }
        return Optional.ofNullable(file).map(path -> new RunOutput(path, existing));
    }
}
