package dev.exegete.cli;

import dev.exegete.engine.Shard;
import dev.exegete.failure.BadInputException;
import dev.exegete.results.Header;
import dev.exegete.results.Run;
import dev.exegete.results.RunReader;
import dev.exegete.results.RunWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    List<Path> inputs = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "RUN",
            description = "The file to write.")
    Path output = Path.of("");

    @Option(names = "--force", description = "Replace the output if it exists.")
    boolean force;

    private final Console console;

    MergeCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        List<Run> runs = inputs.stream()
                .map(input -> RunReader.read(input, console::warn))
                .toList();
        Run merged = runs.getFirst();
        for (int i = 0; i < runs.size(); i++) {
            if (Files.exists(output) && Files.isSameFile(output, inputs.get(i))) {
                throw new BadInputException("the output " + output + " is also an input; name another");
            }
            Header header = runs.get(i).header();
            Optional<String> difference = header.difference(merged.header());
            if (difference.isPresent()) {
                throw new BadInputException("cannot merge " + inputs.get(i) + " with " + inputs.getFirst()
                        + ": it comes from " + difference.get());
            }
            merged = merged.mergedWith(runs.get(i));
        }
        try (RunWriter writer = RunWriter.create(output, merged.header(), force)) {
            merged.results().forEach(writer::add);
        }
        List<Shard> absent = Shard.absent(runs.stream()
                .map(run -> run.header().shard())
                .filter(Objects::nonNull)
                .map(Shard::parse)
                .toList());
        if (!absent.isEmpty()) {
            console.warn(
                    "these shards are not among the inputs: " + absent + "; 'sweep --resume' fills in what is missing");
        }
        console.warn("saved " + merged.results().size() + " results in " + output);
        return Exit.DONE;
    }
}
