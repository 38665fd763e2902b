package dev.exegete.format;

import dev.exegete.measurement.Header;
import dev.exegete.measurement.Result;
import java.util.List;
import java.util.function.Consumer;

/** Writes a header and results as one JSON document, a result at a time. Each is spelled as in a RUN file. */
public final class JsonDocument {
    private final Consumer<String> out;
    private final Header header;
    private boolean started;

    public JsonDocument(Header header, Consumer<String> out) {
        this.out = out;
        this.header = header;
    }

    public static void write(Header header, List<? extends Result> results, Consumer<String> out) {
        JsonDocument document = new JsonDocument(header, out);
        results.forEach(document::add);
        document.end();
    }

    public void add(Result result) {
        out.accept((started ? "," : opening()) + "\n" + Json.of(result));
        started = true;
    }

    private String opening() {
        return "{\"header\":" + Json.of(header) + ",\n\"results\":[";
    }

    public void end() {
        out.accept((started ? "" : opening()) + "\n]}\n");
    }
}
