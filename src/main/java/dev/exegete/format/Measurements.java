package dev.exegete.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** The kinds of file that hold measurements, which take long to make and which no report may replace. */
public enum Measurements {
    RUN("a RUN file"),
    RECORDS("llvm-exegesis records");

    private static final int START_BYTES = 4096;
    private static final Pattern RECORD = Pattern.compile("(?m)^mode: +(latency|inverse_throughput|uops)\\b");

    private final String words;

    Measurements(String words) {
        this.words = words;
    }

    /** Goes by how the file starts, so that one of a later format, or a damaged one, counts too. */
    static Optional<Measurements> in(Path file) {
        try (InputStream stored = Files.newInputStream(file);
                InputStream in = Compression.unpacked(stored)) {
            String start = TextInput.reader(new ByteArrayInputStream(in.readNBytes(START_BYTES)))
                    .readAllAsString()
                    .strip();
            return start.startsWith("{\"format\":") && start.contains("\"command\":")
                    ? Optional.of(RUN)
                    : Optional.of(RECORDS).filter(_ -> RECORD.matcher(start).find());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return words;
    }
}
