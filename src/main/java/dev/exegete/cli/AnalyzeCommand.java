package dev.exegete.cli;

import dev.exegete.analysis.Accepted;
import dev.exegete.engine.Models;
import dev.exegete.failure.BadInputException;
import dev.exegete.findings.Analysis;
import dev.exegete.findings.Patch;
import dev.exegete.findings.Report;
import dev.exegete.findings.Summary;
import dev.exegete.format.FileKind;
import dev.exegete.format.Json;
import dev.exegete.jobs.AnalyzeJob;
import dev.exegete.jobs.RealCode;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Labels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Find where LLVM's scheduling model differs from measurements.",
        footer = {"", "Example:", "  exegete analyze all.run --html report.html --patch fix --top 10"})
final class AnalyzeCommand implements Callable<Integer> {
    private static final int LISTED = 10;

    enum Format {
        TABLE,
        JSON;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "RUN files and llvm-exegesis YAML, from one CPU; - is stdin.")
    @Reads
    List<String> files = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default) or json.")
    Format format = Format.TABLE;

    @Option(
            names = "--top",
            paramLabel = "N",
            description = "How many findings the table lists (default: 10), and --patch takes (default: all).")
    @Nullable
    Integer top;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page that needs no other file.")
    @Writes(FileKind.PAGE)
    String html = "";

    @Option(names = "--tablegen", paramLabel = "FILE", description = "Write the proven hunks.")
    @Writes(FileKind.TABLEGEN)
    String tablegen = "";

    @Option(
            names = "--patch",
            paramLabel = "DIR",
            description = "Write them with their tests, their evidence and a commit message.")
    @Writes(FileKind.PATCH)
    @Nullable
    Path patch;

    @Option(
            names = "--finding",
            split = ",",
            paramLabel = "N,...",
            hideParamSyntax = true,
            description = "Take only the findings of these ranks for --patch and --tablegen.")
    List<Integer> ranks = new ArrayList<>();

    @Option(names = "--force", description = "Replace a patch that is in the folder.")
    boolean force;

    @Option(names = "--intervals", description = "Let hunks set AcquireAtCycles, where that leaves llvm-mca as right.")
    boolean intervals;

    @Option(
            names = "--check",
            paramLabel = "RUN",
            description = "Try each hunk on these measured blocks (default: on predicted ones).")
    @Reads
    @Nullable
    Path blocks;

    @Mixin
    ToleranceOption tolerance = new ToleranceOption();

    @Option(names = "--fail-on-mismatch", description = "Exit with 1 if there is a mismatch that is not accepted.")
    boolean gate;

    @Option(names = "--accept", paramLabel = "FILE", description = "Let the mismatches that this file lists pass.")
    @Reads
    String accept = "";

    @Option(
            names = "--write-accepted",
            paramLabel = "FILE",
            description = "List every mismatch in a file for --accept.")
    @Writes(FileKind.ACCEPTED)
    String writeAccepted = "";

    @Option(names = "--mcpu", paramLabel = "CPU", description = "Compare with this CPU's model (default: the files').")
    @Nullable
    String cpu;

    @Option(names = "--mtriple", paramLabel = "TRIPLE", description = "The target of that CPU (default: the files').")
    @Nullable
    String triple;

    @Option(
            names = "--mattr",
            split = ",",
            paramLabel = "+A,-B",
            hideParamSyntax = true,
            description = "Switch LLVM features on or off.")
    List<String> attributes = new ArrayList<>();

    @Option(
            names = "--program",
            paramLabel = "BINARY",
            description =
                    "Rank findings by the code of this binary; may be repeated (default: some of this machine's).")
    @Reads
    List<Path> programs = new ArrayList<>();

    @Mixin
    ModelOption model = new ModelOption();

    private final Console console;

    AnalyzeCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (!ranks.isEmpty() && patch == null && tablegen.isEmpty()) {
            throw new BadInputException("--finding chooses hunks to write, so it needs --patch or --tablegen");
        }
        if (blocks != null && model.value().isPresent()) {
            throw new BadInputException(
                    "--check tries hunks on LLVM's model; 'exegete model --check' checks a generated one");
        }
        if (top != null && top < 0) {
            throw new BadInputException("--top must be 0 or more, not " + top);
        }
        var outputs = new AnalyzeJob.Outputs(
                html,
                tablegen,
                writeAccepted,
                Optional.ofNullable(patch),
                new Patch.Selection(List.copyOf(ranks), Objects.requireNonNullElse(top, Integer.MAX_VALUE)),
                force);

        var options = new Analysis.Options(
                console.bridge(),
                new Subtarget(triple, cpu, List.copyOf(attributes)),
                tolerance.value(),
                accept.isEmpty() ? Accepted.NONE : Accepted.read(Path.of(accept)),
                model.value(),
                List.copyOf(programs),
                intervals);
        RealCode code = Models.realCode(Optional.ofNullable(blocks), options.programs(), console::warn);
        Report report = AnalyzeJob.run(
                files.stream().map(console::source).toList(), options, code, outputs, console.out(), console::warn);
        if (!outputs.names().contains("-") && format == Format.JSON) {
            Json.write(report, console.out());
            console.out().print("\n");
        } else if (!outputs.names().contains("-")) {
            console.out().print(Summary.of(report, Objects.requireNonNullElse(top, LISTED)));
        }
        return gate && !AnalyzeJob.passes(report) ? Exit.NOT_MEASURED : Exit.DONE;
    }
}
