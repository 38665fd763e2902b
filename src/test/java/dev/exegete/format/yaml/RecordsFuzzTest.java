package dev.exegete.format.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Mutations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The fast reader agrees with the YAML parser, and what is read comes back the same after it is written. */
public class RecordsFuzzTest {

    @Property(tries = 1500, seed = "1")
    void holdsForDamagedSamples(@ForAll long seed) throws IOException {
        fuzzerTestOneInput(Mutations.of("records", seed).getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {

        for (String document : new String(file, UTF_8).split("(?m)^(---|\\.\\.\\.)\\n")) {
            UsualLayout.read(document)
                    .ifPresent(fast -> assertThat(BenchmarkDocument.parse(document, 1))
                            .isEqualTo(new BenchmarkReader.Entry.Read(fast, 1)));
        }
        for (Benchmark record : read(file)) {
            String written = BenchmarkWriter.of(record);
            // Characters that YAML has to escape are never in what Exegete writes.
            if (record.toString().matches("[ -~]*+")) {
                assertThat(read(written.getBytes(UTF_8)))
                        .map(BenchmarkWriter::of)
                        .containsExactly(written);
            }
        }
    }

    private static List<Benchmark> read(byte[] file) throws IOException {
        List<Benchmark> records = new ArrayList<>();
        BenchmarkReader.read(new ByteArrayInputStream(file), entry -> {
            if (entry instanceof BenchmarkReader.Entry.Read read) {
                records.add(read.benchmark());
            }
        });
        return records;
    }
}
