package dev.exegete;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.cli.Console;
import dev.exegete.launch.Main;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** Runs Exegete's command line inside the test's JVM. */
public final class Cli {
    private Cli() {}

    public static Processes.Done run(Object... args) {
        return withInput("", args);
    }

    public static Processes.Done withInput(String stdin, Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        var console = new Console(
                new ByteArrayInputStream(stdin.getBytes(UTF_8)),
                new PrintWriter(out),
                new PrintWriter(err),
                false,
                Fixtures.BRIDGE,
                Fixtures.CACHE);
        int code = Main.run(console, Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        return new Processes.Done(code, out.toString(), err.toString());
    }

    /** The rows of CSV output, by column name. */
    public static List<Map<String, String>> rows(Processes.Done done) {
        return rows(done.out());
    }

    public static List<Map<String, String>> rows(String csv) {
        try {
            return CSVFormat.DEFAULT.builder().setHeader().get().parse(new StringReader(csv)).stream()
                    .map(CSVRecord::toMap)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
