package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.engine.Settings;
import dev.exegete.format.Tally;
import dev.exegete.jobs.BlocksJob;
import dev.exegete.jobs.RunOutput;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.sampling.Effort;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Measure hex-encoded basic blocks in bulk, in cycles per pass.",
        footer = {"", "Example:", "  exegete blocks examples/blocks.csv --format csv -o blocks.run"})
final class BlocksCommand extends MeasuringCommand {
    @Parameters(
            paramLabel = "FILE",
            description = "A block a line, BHive's hex,number rows, or a CSV with a hex column; - is stdin.")
    @Reads
    String file = "";

    @Option(
            names = "--resume",
            description = "Go on with the RUN file of -o. Its results are printed again, so the output is whole.")
    boolean resume;

    @Mixin
    ModelOption model = new ModelOption();

    BlocksCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        Optional<RunOutput> saved = output.run(resume);
        Effort effort = machineOptions.effort(Effort.BULK);
        Tally tally;
        Settings settings = resume
                ? machineOptions.resuming(console, saved.orElseThrow().file())
                : machineOptions.settings(console);
        try (Machine machine = MachineOptions.open(console, settings, model.value());
                ProgressDisplay bar = new ProgressDisplay(console)) {
            BlocksJob job = machine.blocksJob(effort, code.observer(machine.llvm(), console, output));
            BlockPrinter printer = new BlockPrinter(console, output.format, job.header());
            // The bar needs a count, which only a file that can be read twice gives.
            bar.begin(
                    "measuring",
                    console.interactive() && Files.isRegularFile(Path.of(file)) ? BlocksJob.count(Path.of(file)) : -1);
            Consumer<SnippetResult> show = result -> {
                bar.around(() -> printer.print(result));
                bar.advance(1);
            };
            tally = job.run(
                    console.source(file), saved, show, () -> !console.out().checkError());
            bar.around(printer::end);
        }
        console.err().print(tally.text());
        console.err().flush();
        return Exit.DONE;
    }
}
