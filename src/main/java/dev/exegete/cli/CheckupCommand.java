package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.engine.Models;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.FileKind;
import dev.exegete.format.Json;
import dev.exegete.format.OutputFile;
import dev.exegete.format.Rows;
import dev.exegete.jobs.Checkup;
import dev.exegete.jobs.CheckupJob;
import dev.exegete.measurement.Header;
import dev.exegete.sampling.Effort;
import dev.exegete.scheduling.CoreFigure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Check Exegete on a new machine against facts that hold of any core, and save the readings.",
        footer = {
            "",
            "Example:",
            "  exegete checkup --runner 'ssh pi@board' --mtriple aarch64-linux-gnu --mcpu cortex-a76"
        })
final class CheckupCommand implements Callable<Integer> {
    /** For the facts, and again for the core. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Where to save the readings (default: checkup.json).")
    @Writes(FileKind.CHECKUP)
    @Nullable
    Path output;

    @Option(
            names = "--replay",
            paramLabel = "FILE",
            description = "Run nothing, and judge the readings of this file again.")
    @Reads
    @Nullable
    Path replay;

    @Mixin
    MachineOptions machineOptions = new MachineOptions();

    private final Console console;

    CheckupCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Effort effort = machineOptions.effort(Effort.BULK.withBudget(PATIENCE));
        if (replay != null) {
            if (output != null) {
                throw new BadInputException("--replay takes no readings, so there are none for -o to save");
            }
            Checkup file = Checkup.read(replay);
            return print(file, Models.replay(console.bridge(), file, effort));
        }
        Path saved = Objects.requireNonNullElse(output, Path.of("checkup.json"));
        OutputFile.checkWritable(saved);
        FileKind.CHECKUP.checkMayReplace(saved);
        CheckupJob.Done done;
        try (Machine machine = machineOptions.open(console)) {
            done = machine.checkupJob(effort).run();
        }
        OutputFile.write(saved, out -> Json.write(done.file(), out));
        int status = print(done.file(), done.result());
        console.warn("the readings are in " + saved + "; it names the CPU and the kernel, and no user, host or path");
        return status;
    }

    private int print(Checkup file, Checkup.Result result) {
        Header header = file.header();
        List<List<String>> rows = result.facts().stream()
                .map(fact -> List.of(fact.outcome().toString(), fact.claim(), fact.seen()))
                .toList();
        console.out()
                .print(Rows.plain(Objects.requireNonNullElse(header.cpu(), header.mcpu()) + ", " + header.triple()
                                + ", clock " + header.clock())
                        + "\n\n");
        console.out().print(new Rows(List.of("result", "fact", "seen"), rows).aligned());
        List<CoreFigure> known =
                result.core().stream().filter(figure -> figure.value() != null).toList();
        if (!known.isEmpty()) {
            console.out().print("\n");
            DoctorCommand.printCore(
                    known.stream()
                            .map(figure -> figure.property() + ": " + figure.spelling())
                            .toList(),
                    console.out());
        }
        console.out().flush();
        return result.passes(file.timed()) ? Exit.DONE : Exit.NOT_MEASURED;
    }
}
