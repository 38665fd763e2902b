package dev.exegete.cli;

import dev.exegete.results.Header;
import dev.exegete.results.Labels;
import dev.exegete.results.RunWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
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
    Path file;

    @Option(names = "--force", description = "Replace the RUN file if it exists.")
    boolean force;

    /** Where listings go: beside a table, but never into output that a program reads. */
    PrintWriter asides(Console console) {
        return format == Format.TABLE ? console.out() : console.err();
    }

    /** Null without {@code -o}, which try-with-resources allows. */
    @Nullable
    RunWriter create(Header header) {
        return file == null ? null : RunWriter.create(file, header, force);
    }
}
