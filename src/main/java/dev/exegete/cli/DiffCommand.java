package dev.exegete.cli;

import dev.exegete.changes.Difference;
import dev.exegete.format.Json;
import dev.exegete.jobs.DiffJob;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Show what really differs between two runs, across CPUs or LLVM versions.",
        footer = {"", "Example:", "  exegete diff zen3.run zen4.run"})
final class DiffCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "A", description = "A RUN file.")
    @Reads
    Path first = Path.of("");

    @Parameters(index = "1", paramLabel = "B", description = "The RUN file to compare it with.")
    @Reads
    Path second = Path.of("");

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
    OutputOptions.Format format = OutputOptions.Format.TABLE;

    @Mixin
    ToleranceOption tolerance = new ToleranceOption();

    @Option(names = "--fail-on-change", description = "Exit with 1 if anything differs.")
    boolean gate;

    private final Console console;

    DiffCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Difference difference = DiffJob.run(
                console.source(first.toString()), console.source(second.toString()), tolerance.value(), console::warn);
        String text =
                switch (format) {
                    case TABLE ->
                        difference.changes().isEmpty() ? "" : difference.rows().aligned();
                    case CSV -> difference.rows().csv();
                    case JSON -> Json.of(difference) + "\n";
                };
        console.out().print(text);
        console.out().flush();
        console.warn(difference.sentence());
        return gate && !difference.changes().isEmpty() ? Exit.NOT_MEASURED : Exit.DONE;
    }
}
