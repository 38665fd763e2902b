package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Opens text as people save it: UTF-8, or whatever its byte-order mark says. Text past a limit fails to be read. */
public final class TextInput {
    /** In characters, for a format that sets no limit of its own. */
    public static final int LONGEST_LINE = 16 << 20;

    /** For lists and flags that a person keeps. */
    public static final int SETTINGS_BYTES = 16 << 20;

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*+[mK]");

    private TextInput() {}

    public static BufferedReader reader(InputStream in) throws IOException {
        return reader(in, LONGEST_LINE);
    }

    public static BufferedReader reader(InputStream in, int longestLine) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        return new BufferedReader(new LineLimit(
                new InputStreamReader(marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8),
                longestLine));
    }

    /** All of a text that may have so many bytes. */
    public static String whole(InputStream in, int mostBytes) throws IOException {
        byte[] bytes = in.readNBytes(mostBytes + 1);
        if (bytes.length > mostBytes) {
            throw new IOException("it is larger than the limit of " + (mostBytes >> 20) + " MiB");
        }
        return reader(new ByteArrayInputStream(bytes), mostBytes).readAllAsString();
    }

    /** Without what a paste from a page or a terminal adds: no-break spaces and colour codes. */
    public static String unpasted(String text) {
        String spaced = text.replace('\u00a0', ' ');
        return spaced.indexOf('\u001b') < 0 ? spaced : COLOUR.matcher(spaced).replaceAll("");
    }

    public static String settings(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return whole(in, SETTINGS_BYTES);
        }
    }

    private static final class LineLimit extends FilterReader {
        private final int longest;
        private long line = 1;
        private int length;
        private char last;

        LineLimit(Reader in, int longest) {
            super(in);
            this.longest = longest;
        }

        @Override
        public int read(char[] into, int offset, int wanted) throws IOException {
            int count = in.read(into, offset, wanted);
            for (int i = offset; i < offset + count; i++) {
                char next = into[i];
                if (next == '\n' || next == '\r') {
                    line += next == '\n' && last == '\r' ? 0 : 1;
                    length = 0;
                } else if (++length > longest) {
                    throw new IOException("line " + line + " is longer than the limit of " + longest + " characters");
                }
                last = next;
            }
            return count;
        }
    }
}
