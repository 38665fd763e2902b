package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.format.JsonDocument;
import dev.exegete.format.SnippetReport;
import dev.exegete.jobs.SnippetJob;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.sampling.Effort;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Measure assembly files, in cycles per pass, beside LLVM's prediction.",
        footer = {"", "Example:", "  exegete snippet examples/latency-chain.s examples/independent-chains.s"})
final class SnippetCommand extends MeasuringCommand {

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Assembly, with or without annotations; - is stdin.")
    @Reads(assembly = true)
    List<String> files = new ArrayList<>();

    @Option(
            names = "--annotate",
            description = "Print the annotations that were inferred (to stderr unless the format is table).")
    boolean annotate;

    @Option(names = "--allow-include", description = "Let .include and .incbin read files.")
    boolean allowInclude;

    @Mixin
    ModelOption model = new ModelOption();

    SnippetCommand(Console console) {
        super(console);
    }

    @Override
    public Integer call() {
        Effort effort = machineOptions.effort(Effort.CAREFUL);

        try (Machine machine = MachineOptions.open(console, machineOptions.settings(console), model.value())) {
            SnippetJob.Done done = machine.snippetJob(effort, code.observer(machine.llvm(), console, output))
                    .run(console.sources(files), allowInclude, output.run(false));
            print(done.header(), done.results(), machine.llvm().tables().commentMark());
            return done.complete() ? Exit.DONE : Exit.NOT_MEASURED;
        }
    }

    private void print(Header header, List<SnippetResult> results, String commentMark) {
        if (annotate) {
            PrintWriter screen = output.asides(console);
            for (SnippetResult result : results) {
                screen.println(commentMark + " "
                        + (result.inferred().isEmpty() ? "nothing was inferred for " : "inferred for ")
                        + result.input());
                result.inferred().forEach(line -> screen.println(commentMark + " " + line));
                screen.println();
            }
        }
        switch (output.format) {
            case TABLE -> SnippetReport.table(header, results, console.out()::print);
            case CSV -> SnippetReport.csv(results, console.out()::print);
            case JSON -> JsonDocument.write(header, results, console.out()::print);
        }
    }
}
