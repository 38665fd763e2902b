package dev.exegete.cli;

import dev.exegete.failure.BadInputException;
import dev.exegete.report.ExegesisYaml;
import dev.exegete.report.JsonDocument;
import dev.exegete.report.OpcodeCsv;
import dev.exegete.report.OpcodeTable;
import dev.exegete.report.SnippetReport;
import dev.exegete.results.Header;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Run;
import dev.exegete.results.RunReader;
import dev.exegete.results.SnippetResult;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a RUN file's results in another format.",
        footer = {"", "Example:", "  exegete export all.run --format csv > all.csv"})
final class ExportCommand implements Callable<Integer> {
    enum Format {
        CSV,
        JSON,
        YAML,
        MARKDOWN,
        TABLE;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    @Parameters(paramLabel = "RUN", description = "A file saved by another command.")
    Path file = Path.of("");

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv (default), json, yaml (llvm-exegesis's), markdown or table.")
    Format format = Format.CSV;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "For yaml: only latency or only inverse_throughput, as llvm-exegesis's analysis needs.")
    ExegesisYaml.@Nullable Mode mode;

    private final Console console;

    ExportCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        if (mode != null && format != Format.YAML) {
            throw new BadInputException("--mode goes with --format yaml");
        }
        Run run = RunReader.read(file, console::warn);
        if (run.header().holdsSnippets()) {
            snippets(run.header(), run.snippets());
        } else {
            opcodes(run);
        }
        return Exit.DONE;
    }

    private void snippets(Header header, List<SnippetResult> results) {
        PrintWriter out = console.out();
        switch (format) {
            case CSV -> out.print(SnippetReport.csv(results));
            case JSON -> JsonDocument.write(header, results, out::print);
            case YAML ->
                throw new BadInputException(
                        file + " holds snippets or blocks; yaml is for opcodes, so use csv, json or markdown");
            case MARKDOWN -> out.print(SnippetReport.markdown(header, results));
            case TABLE -> out.print(SnippetReport.table(header, results));
        }
    }

    private void opcodes(Run run) {
        Header header = run.header();
        List<OpcodeResult> opcodes = run.opcodes().stream()
                .sorted(Comparator.comparing(OpcodeResult::key))
                .toList();
        PrintWriter out = console.out();
        switch (format) {
            case CSV -> out.print(OpcodeCsv.of(opcodes));
            case JSON -> JsonDocument.write(header, opcodes, out::print);
            case YAML ->
                out.print(ExegesisYaml.of(
                        header, opcodes, mode == null ? List.of(ExegesisYaml.Mode.values()) : List.of(mode)));
            case MARKDOWN -> out.print(OpcodeTable.markdown(header, opcodes));
            case TABLE -> out.print(OpcodeTable.text(header, opcodes, false));
        }
    }
}
