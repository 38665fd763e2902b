package dev.exegete.format.yaml;

import dev.exegete.format.TextInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads llvm-exegesis's YAML. Each document is parsed alone, so that damage to one costs only that one. */
public final class BenchmarkReader {
    /** Documents that are parsed together, on all cores. */
    private static final int BATCH = 512;

    /** Room for a function that holds four copies of the longest snippet, and its data. */
    private static final int LONGEST_LINE = 2 << 20;

    /** In characters. */
    static final int LONGEST_RECORD = 8 << 20;

    /** What came of one document. */
    public sealed interface Entry {
        /**
         * A whole record.
         *
         * @param line where the document starts, counted from 1
         */
        record Read(Benchmark benchmark, int line) implements Entry {}

        /**
         * A record that cannot be used.
         *
         * @param line where the damage is
         */
        record Damaged(String cause, int line) implements Entry {}
    }

    private record Document(String text, int line) {
        Entry parse() {
            return UsualLayout.read(text)
                    .<Entry>map(benchmark -> new Entry.Read(benchmark, line))
                    .orElseGet(() -> BenchmarkDocument.parse(text, line));
        }
    }

    private final Consumer<Entry> each;
    private final List<Document> batch = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    private int firstLine;
    private int held;

    private BenchmarkReader(Consumer<Entry> each) {
        this.each = each;
    }

    /** Hands over each document in turn. Memory does not grow with the file. */
    public static void read(InputStream in, Consumer<Entry> each) throws IOException {
        new BenchmarkReader(each).split(TextInput.reader(in, LONGEST_LINE));
    }

    /** In YAML a marker at the start of a line ends a document, whatever is open at that point. */
    private void split(BufferedReader lines) throws IOException {
        int number = 0;
        for (String read = lines.readLine(); read != null; read = lines.readLine()) {
            number++;
            // Files that were joined have a byte-order mark where each began.
            String line = TextInput.unpasted(read.startsWith("\uFEFF") ? read.substring(1) : read);
            if (startsWithMarker(line, "---") || startsWithMarker(line, "...")) {
                endDocument();
                line = "   " + line.substring(3);
            }
            if (text.isEmpty()) {
                String content = line.stripLeading();
                if (content.isEmpty() || content.startsWith("#") || line.startsWith("%")) {
                    continue;
                }
                firstLine = number;
            }
            if (text.append(line).append('\n').length() > LONGEST_RECORD) {
                throw new IOException("the record at line " + firstLine + " is longer than the limit of "
                        + LONGEST_RECORD + " characters");
            }
        }
        endDocument();
        flush();
    }

    private static boolean startsWithMarker(String line, String marker) {
        return line.startsWith(marker) && (line.length() == 3 || Character.isWhitespace(line.charAt(3)));
    }

    private void endDocument() {
        if (!text.isEmpty()) {
            batch.add(new Document(text.toString(), firstLine));
            held += text.length();
            text.setLength(0);
        }
        if (batch.size() == BATCH || held > LONGEST_RECORD) {
            flush();
        }
    }

    private void flush() {
        batch.parallelStream().map(Document::parse).toList().forEach(each);
        batch.clear();
        held = 0;
    }
}
