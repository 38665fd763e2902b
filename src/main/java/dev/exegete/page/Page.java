package dev.exegete.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.findings.Report;
import dev.exegete.format.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;

/** Packs a report, a style sheet and a script into one file. The script builds the page, and inserts data only as text. */
public final class Page {
    private static final List<String> SCRIPTS = List.of(
            "elements.js",
            "address.js",
            "search.js",
            "plots.js",
            "findings.js",
            "ports.js",
            "opcodes.js",
            "detail.js",
            "report.js");

    private Page() {}

    record Fields(String cpu, String modeller, String names, String style, String script, String data, String loops) {}

    public static String of(Report report) {
        var loops = report.opcodes().stream()
                .map(opcode ->
                        opcode.comparisons().stream().map(Comparison::loops).toList())
                .toList();
        var fields = new Fields(
                report.cpu(),
                Objects.requireNonNullElse(report.model(), "LLVM"),
                report.opcodes().stream().map(OpcodeReport::name).collect(Collectors.joining(" ")),
                resource("report.css") + resource("analysis.css"),
                SCRIPTS.stream().map(Page::resource).collect(Collectors.joining("\n")),
                packed(report.withoutLoops()),
                packed(loops));
        return filled("report.html", fields);
    }

    static String filled(String template, Object fields) {
        return Mustache.compiler().compile(resource(template)).execute(fields);
    }

    /** Compressed JSON in base 64, in which nothing can end a script element. */
    static String packed(Object value) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (Writer out =
                new OutputStreamWriter(new GZIPOutputStream(Base64.getEncoder().wrap(text)), UTF_8)) {
            Json.writeBrief(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(UTF_8);
    }

    static String resource(String name) {
        try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
