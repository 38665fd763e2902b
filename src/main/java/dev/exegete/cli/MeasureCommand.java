package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.format.JsonDocument;
import dev.exegete.format.OpcodeCsv;
import dev.exegete.format.OpcodeTable;
import dev.exegete.harness.Program;
import dev.exegete.jobs.MeasureJob;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.ports.PortFinder;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Measure the latency and throughput of some instructions.",
        footer = {"", "Example:", "  exegete measure IMUL64rr 'VADDPS*' popcnt 'shl rax, 3'"})
final class MeasureCommand extends MeasuringCommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "SELECTOR",
            description = "An LLVM opcode name, a glob, a mnemonic, or one line of assembly.")
    List<String> selectors = new ArrayList<>();

    @Option(names = "--paths", description = "List every operand path, even where they are alike.")
    boolean allPaths;

    @Option(
            names = "--ports",
            description = "Also infer uops, ports and resource intervals. The first use on a machine takes longer.")
    boolean ports;

    MeasureCommand(Console console) {
        super(console);
    }

    /** Runs with every option at its default. */
    int of(List<String> words) {
        selectors = words;
        return call();
    }

    @Override
    public Integer call() {
        Effort effort = machineOptions.effort(Effort.CAREFUL);
        MeasureJob.Done done;
        try (Machine machine = machineOptions.open(console);
                ProgressDisplay bar = new ProgressDisplay(console)) {
            Consumer<Program> observer = code.observer(machine.llvm(), console, output);
            MeasureJob job = machine.measureJob(effort, bar, observer);
            Optional<PortFinder> finder = ports
                    ? Optional.of(machine.portFinder(machineOptions.effort(Effort.BULK), bar, observer))
                    : Optional.empty();
            done = job.run(selectors, finder, output.run(false));
        }
        print(done);
        List<String> failed = done.unanswered();
        if (!failed.isEmpty()) {
            console.out().flush();
            console.warn("could not measure " + String.join(", ", failed));
        }
        return failed.isEmpty() ? Exit.DONE : Exit.NOT_MEASURED;
    }

    private void print(MeasureJob.Done done) {
        Header header = done.header();
        List<OpcodeResult> all = done.results();
        switch (output.format) {
            case CSV -> OpcodeCsv.write(all, console.out()::print);
            case JSON -> JsonDocument.write(header, all, console.out()::print);
            case TABLE -> {
                List<OpcodeResult> shown = done.notable();
                OpcodeTable.text(header, shown, allPaths, console.out()::print);
                if (shown.size() < all.size()) {
                    console.out()
                            .println(all.size() - shown.size()
                                    + " more that matched were skipped; --format csv gives the reasons.");
                }
            }
        }
    }
}
