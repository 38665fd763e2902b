package dev.exegete.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import dev.exegete.analysis.Report;
import dev.exegete.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Packs a report, a style sheet and a script into one file. The script builds the page, and inserts data only as text. */
public final class Page {
    private static final List<String> SCRIPTS = List.of("elements.js", "plots.js", "detail.js", "report.js");

    private Page() {}

    public static String of(Report report) {
        return Mustache.compiler()
                .compile(resource("report.html"))
                .execute(Map.of(
                        "cpu", report.cpu(),
                        "style", resource("report.css"),
                        "script", SCRIPTS.stream().map(Page::resource).collect(Collectors.joining("\n")),
                        // In JSON this character can only be in a string, and without it nothing can end the script
                        // element.
                        "data", Packing.of(Json.of(report)).replace("<", "\\u003c")));
    }

    private static String resource(String name) {
        try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
