package dev.exegete.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Mutations;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A block file is refused, or each block has the digits of its line, and a line of nothing but bytes is never cut short. */
public class BlocksFuzzTest {

    @Property(tries = 1500, seed = "1")
    void holdsForDamagedSamples(@ForAll long seed) throws IOException {
        fuzzerTestOneInput(Mutations.of("blocks", seed).getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {

        BlockReader reader;
        try {
            reader = new BlockReader(new ByteArrayInputStream(file));
        } catch (BadInputException e) {
            assertThat(e).hasMessageStartingWith("line ");
            return;
        }
        String text = TextInput.unpasted(
                        TextInput.reader(new ByteArrayInputStream(file)).readAllAsString())
                .toLowerCase(Locale.ROOT);
        List<String> lines = text.lines().toList();
        boolean named = text.matches("(?s).*(hex|bytes|code|block|encoding).*");
        int last = 0;
        for (Optional<BlockReader.Row> next = reader.next(); next.isPresent(); next = reader.next()) {
            assertThat(next.get().line()).isGreaterThan(last);
            last = next.get().line();
            if (next.get() instanceof BlockReader.Row.Block block && !named) {
                String line = lines.get(last - 1);
                assertThat(line.replaceAll("[^1-9a-f]", ""))
                        .contains(block.text().replace("0", ""));
                if (line.matches("(0x\\p{XDigit}{2}[, ]*+)++|\\p{XDigit}++")) {
                    assertThat(block.text()).isEqualTo(line.replaceAll("0x|[, ]", ""));
                }
            }
        }
    }
}
