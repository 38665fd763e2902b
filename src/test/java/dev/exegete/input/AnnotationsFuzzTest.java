package dev.exegete.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Mutations;
import dev.exegete.failure.BadInputException;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A snippet is refused with its line, or each of its plain annotations is read, whatever its line ends. */
public class AnnotationsFuzzTest {
    private static final Pattern DEFINITION = Pattern.compile("(?md)^# LLVM-EXEGESIS-DEFREG (\\w+) (\\p{XDigit}+)$");
    private static final Pattern MAPPING = Pattern.compile("(?md)^# LLVM-EXEGESIS-MEM-MAP (\\w+) (\\d+)$");

    @Property(tries = 1500, seed = "1")
    void holdsForDamagedSamples(@ForAll long seed) throws IOException {
        fuzzerTestOneInput(Mutations.of("annotations", seed).getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {

        String text = new String(file, UTF_8).replace("\r", "");
        SourceText source;
        try {
            source = new SourceText("f", text, Fixtures.WIDE.tables(), false);
        } catch (BadInputException e) {
            assertThat(e).hasMessageMatching("(?s)f:\\d+: .+");
            return;
        }
        assertThat(new SourceText("f", text.replace("\n", "\r\n"), Fixtures.WIDE.tables(), false).annotations())
                .isEqualTo(source.annotations());
        DEFINITION
                .matcher(text)
                .results()
                .forEach(line -> assertThat(source.annotations().registers())
                        .anyMatch(read ->
                                read.register().name().equals(line.group(1).toUpperCase(Locale.ROOT))
                                        && read.number().equals(new BigInteger(line.group(2), 16))));
        MAPPING.matcher(text)
                .results()
                .forEach(line -> assertThat(source.annotations().memory().mappings())
                        .anyMatch(read -> read.storage().name().equals(line.group(1))
                                && read.address() == Long.parseLong(line.group(2))));
    }
}
