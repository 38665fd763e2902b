package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.format.ExistingFile;
import dev.exegete.format.FileKind;
import dev.exegete.format.Tally;
import dev.exegete.jobs.RunOutput;
import dev.exegete.measurement.Shard;
import dev.exegete.sampling.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Measure every opcode that this CPU can run, into a RUN file.",
        footer = {"", "Example:", "  exegete sweep -o all.run && exegete export all.run --format csv"})
final class SweepCommand implements Callable<Integer> {
    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "RUN",
            description = "The file that results are saved in as they arrive.")
    @Writes(value = FileKind.RUN, grows = true)
    Path file = Path.of("");

    @Option(names = "--match", paramLabel = "GLOB", description = "Only opcodes whose names match; may be repeated.")
    List<String> match = new ArrayList<>();

    @Option(
            names = "--shard",
            paramLabel = "I/N",
            description = "Only share I of N, counted from 1; join the shares with merge.")
    @Nullable
    String shard;

    @Option(
            names = "--resume",
            description = "Go on with the file: measure what it lacks, and what a busy core spoilt.")
    boolean resume;

    @Option(names = "--force", description = "Replace the file if it exists.")
    boolean force;

    @Mixin
    MachineOptions machineOptions = new MachineOptions();

    private final Console console;

    SweepCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        RunOutput output = new RunOutput(file, ExistingFile.of(resume, force));
        Shard share = shard == null ? null : Shard.parse(shard);
        Effort effort = machineOptions.effort(Effort.BULK);
        long start = System.nanoTime();
        Tally tally;
        OptionalDouble quiet;
        try (Machine machine = resume ? machineOptions.resume(console, file) : machineOptions.open(console);
                ProgressDisplay bar = new ProgressDisplay(console)) {
            tally = machine.sweepJob(effort, bar).run(output, List.copyOf(match), share);
            quiet = machine.quietShare();
        }
        console.err().print(tally.text());
        console.warn("saved in " + file + " after "
                + Duration.ofNanos(System.nanoTime() - start).toSeconds() + " s"
                + (quiet.isPresent() ? "; " + Math.round(100 * quiet.getAsDouble()) + "% of rounds were quiet" : ""));
        return Exit.DONE;
    }
}
