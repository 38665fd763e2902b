package dev.exegete.cli;

import dev.exegete.changes.LoopChanges;
import dev.exegete.engine.LoopMachines;
import dev.exegete.format.FileKind;
import dev.exegete.format.Json;
import dev.exegete.format.JsonDocument;
import dev.exegete.format.LoopReport;
import dev.exegete.format.OutputFile;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.jobs.RunOutput;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import dev.exegete.page.LoopsPage;
import dev.exegete.sampling.Effort;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Find the loops in binaries, assembly or listings, measure each, and say what limits it.",
        footer = {"", "Example:", "  exegete loops examples/compiler-loop.s"})
final class LoopsCommand extends MeasuringCommand {
    /** So many loops are shown with their code unasked. */
    private static final int FEW = 3;

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "Binaries, archives, compiler output or listings; - is stdin.")
    @Reads
    List<String> files = new ArrayList<>();

    @Option(
            names = "--function",
            paramLabel = "NAME",
            description = "Only this function, by its symbol, its demangled name or a glob; may be repeated.")
    List<String> functions = new ArrayList<>();

    @Option(names = "--list", description = "List the loops, and run none.")
    boolean list;

    @Option(names = "--listing", description = "Show each loop's code and notes (default: for up to three).")
    boolean listing;

    @Option(
            names = "--footprint",
            split = ",",
            paramLabel = "SIZE",
            hideParamSyntax = true,
            description = "L1 (default), L2, L3, memory, a size such as 256K, or all.")
    List<String> footprints = new ArrayList<>();

    @Option(
            names = "--set",
            paramLabel = "REGISTER=VALUE",
            description = "Start a register at 64, 0x40, 1.5, 1.5f or rdi+4096; may be repeated.")
    List<String> registers = new ArrayList<>();

    @Option(names = "--fill", paramLabel = "VALUE", description = "Fill memory with such a value, over and over.")
    @Nullable
    String fill;

    @Option(names = "--alias", description = "Start all pointers that advance at one address.")
    boolean alias;

    @Option(
            names = "--path",
            split = ",",
            paramLabel = "PLACE",
            hideParamSyntax = true,
            description = "Take the path through this line or address, or the 'longest' (default: the likely one).")
    List<String> path = new ArrayList<>();

    @Option(
            names = "--baseline",
            paramLabel = "FILE",
            description = "Compare with the loops of an earlier build, or of a RUN file.")
    @Reads
    String baseline = "";

    @Option(
            names = "--fail-on-slower",
            paramLabel = "PERCENT",
            description = "Exit with 1 if a function is slower by more than this, or cannot be compared.")
    @Nullable
    String gate;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page that needs no other file.")
    @Writes(FileKind.PAGE)
    String html = "";

    @Mixin
    ModelOption model = new ModelOption();

    LoopsCommand(Console console) {
        super(console);
    }

    private OptionalDouble limit() {
        return SlowdownLimit.of(gate, !baseline.isEmpty());
    }

    @Override
    public Integer call() {
        // A bad limit is refused before anything is measured.
        limit();
        Optional<RunOutput> saved = output.run(false);
        IntSupplier report;
        try (LoopMachines machines = new LoopMachines(machineOptions.settings(console), model.value());
                ProgressDisplay bar = new ProgressDisplay(console)) {
            LoopsJob job = machines.job(
                    machineOptions.effort(Effort.BULK),
                    bar,
                    llvm -> {
                        llvm.warnings().forEach(console::warn);
                        return code.observer(llvm, console, output);
                    },
                    console::warn);
            report = measure(job, saved);
        }
        return report.getAsInt();
    }

    /** Gives what prints the results and says the exit code, for when the progress bar is gone. */
    IntSupplier measure(LoopsJob job, Optional<RunOutput> saved) {
        var request = new LoopsJob.Request(
                List.copyOf(functions),
                List.copyOf(footprints),
                List.copyOf(registers),
                Optional.ofNullable(fill),
                alias,
                List.copyOf(path),
                list);
        if (baseline.isEmpty()) {
            LoopsJob.Done done = job.run(console.sources(files), request, saved);
            return () -> report(done);
        }
        boolean explains = !html.isEmpty() || output.format == OutputOptions.Format.JSON;
        LoopsJob.Compared compared = job.compare(console.sources(files), Path.of(baseline), request, saved, explains);
        return () -> {
            compared.done().ifPresent(this::writePage);
            return compare(compared.changes());
        };
    }

    private void writePage(LoopsJob.Done done) {
        if (!html.isEmpty()) {
            OutputFile.write(html, console.out(), out -> out.write(LoopsPage.of(done.header(), done.results())));
        }
    }

    private int report(LoopsJob.Done done) {
        writePage(done);
        if (!html.equals("-")) {
            print(done.header(), done.results());
        }
        return done.complete() ? Exit.DONE : Exit.NOT_MEASURED;
    }

    private void print(Header header, List<LoopResult> results) {
        long innermost = results.stream()
                .filter(loop -> loop.site().innermost())
                .map(LoopReport::title)
                .distinct()
                .count();
        switch (output.format) {
            case TABLE -> LoopReport.table(header, results, listing || innermost <= FEW, console.out()::print);
            case CSV -> LoopReport.csv(results, console.out()::print);
            case JSON -> JsonDocument.write(header, results, console.out()::print);
        }
    }

    private int compare(LoopChanges changes) {
        console.out()
                .print(
                        switch (output.format) {
                            case TABLE -> changes.rows().aligned();
                            case CSV -> changes.rows().csv();
                            case JSON -> Json.of(changes) + "\n";
                        });
        OptionalDouble limit = limit();
        if (limit.isEmpty()) {
            return Exit.DONE;
        }
        List<String> objections = changes.objections(limit.getAsDouble());
        objections.forEach(console::warn);
        return objections.isEmpty() ? Exit.DONE : Exit.NOT_MEASURED;
    }
}
