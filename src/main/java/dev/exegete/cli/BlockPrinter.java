package dev.exegete.cli;

import dev.exegete.format.JsonDocument;
import dev.exegete.format.Rows;
import dev.exegete.format.SnippetReport;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import java.io.PrintWriter;

/** Prints block results as they arrive. Nothing is printed before the first, so a refusal leaves the output empty. */
final class BlockPrinter {
    private final PrintWriter out;
    private final OutputOptions.Format format;
    private final Header header;
    private final JsonDocument document;
    private boolean started;

    BlockPrinter(Console console, OutputOptions.Format format, Header header) {
        this.out = console.out();
        this.format = format;
        this.header = header;
        this.document = new JsonDocument(header, out::print);
    }

    void print(SnippetResult result) {
        switch (format) {
            case TABLE ->
                out.print((started ? "" : SnippetReport.streamedHeading()) + SnippetReport.streamedLine(result));
            case CSV ->
                out.print((started ? "" : Rows.csvLine(SnippetReport.CSV_HEADING)) + SnippetReport.csvLine(result));
            case JSON -> document.add(result);
        }
        started = true;
        out.flush();
    }

    void end() {
        switch (format) {
            case TABLE -> out.print("\n" + SnippetReport.legend(header));
            case CSV -> {}
            case JSON -> document.end();
        }
        out.flush();
    }
}
