package dev.exegete.cli;

import dev.exegete.format.FileKind;
import dev.exegete.jobs.MergeJob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Join RUN files from like machines into one.",
        footer = {"", "Example:", "  exegete merge part-*.run -o all.run"})
final class MergeCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "RUN",
            description = "Where two have an opcode, a measured result wins, and otherwise the later file's.")
    @Reads
    List<Path> inputs = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "RUN",
            description = "The file to write.")
    @Writes(FileKind.RUN)
    Path output = Path.of("");

    @Option(names = "--force", description = "Replace the output if it exists.")
    boolean force;

    private final Console console;

    MergeCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        MergeJob.Done done = MergeJob.run(inputs, output, force, console::warn);
        if (!done.absent().isEmpty()) {
            console.warn("these shards are not among the inputs: " + done.absent()
                    + "; 'sweep --resume' fills in what is missing");
        }
        console.warn("saved " + done.results() + " results in " + output);
        return Exit.DONE;
    }
}
