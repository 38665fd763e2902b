package dev.exegete.cli;

import dev.exegete.engine.Models;
import dev.exegete.format.ModelFile;
import dev.exegete.jobs.McaJob;
import dev.exegete.scheduling.GeneratedModel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run your own llvm-mca on a generated model, with all its flags and views.",
        footer = {"", "Example:", "  exegete mca --model model -timeline examples/store-forwarding.s"})
final class McaCommand implements Callable<Integer> {

    @Option(
            names = "--model",
            required = true,
            paramLabel = "DIR",
            description = "The folder that 'exegete model' wrote.")
    Path folder = Path.of("");

    @Parameters(paramLabel = "ARGUMENT", description = "llvm-mca's flags and input.")
    List<String> arguments = new ArrayList<>();

    private final Console console;

    McaCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        GeneratedModel model = ModelFile.read(folder);
        return Models.mcaJob(console.cache())
                .run(model, arguments, new McaJob.Streams(console.in(), console.out(), console.err()));
    }
}
