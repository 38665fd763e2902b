package dev.exegete.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.llvm.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class BlockReaderTest {
    private static List<BlockReader.Row> read(byte[] file) throws IOException {
        BlockReader reader = new BlockReader(new ByteArrayInputStream(file));
        List<BlockReader.Row> rows = new ArrayList<>();
        for (Optional<BlockReader.Row> row = reader.next(); row.isPresent(); row = reader.next()) {
            rows.add(row.get());
        }
        return rows;
    }

    @Property(tries = 500, seed = "1")
    void blocksComeBackHoweverTheFileWasSaved(@ForAll("blocks") List<byte[]> blocks, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        Function<List<String>, String> any = choices -> choices.get(random.nextInt(choices.size()));
        String separator = any.apply(List.of(",", ";", "\t"));
        String end = any.apply(List.of("\n", "\r\n", "\r", "\n\n"));
        String layout = any.apply(List.of("%s", "%s_0.25", "\"a, b\"_%s_1"));
        HexFormat hex = List.of(HexFormat.of(), HexFormat.of().withUpperCase(), HexFormat.ofDelimiter(" "))
                .get(random.nextInt(3));
        StringBuilder text = new StringBuilder(
                layout.startsWith("\"")
                        ? "name_ HEX_count".replace("_", separator) + end
                        : any.apply(List.of("", "hex" + end)));
        blocks.forEach(block -> text.append(
                        layout.replace("_", separator).formatted(any.apply(List.of("", "0x")) + hex.formatHex(block)))
                .append(end));
        String charset = any.apply(List.of("", "UTF-8", "UTF-16LE"));

        byte[] file = charset.isEmpty() ? text.toString().getBytes(UTF_8) : ("\uFEFF" + text).getBytes(charset);
        assertThat(read(file))
                .extracting(row -> ((BlockReader.Row.Block) row).code())
                .isEqualTo(blocks.stream().map(Bytes::of).toList());
    }

    @Property(tries = 1000, seed = "1")
    void noLineDisturbsItsNeighbours(@ForAll("lines") String junk) throws IOException {
        List<BlockReader.Row> rows = read(("90,1\n" + junk + "\nc3,2\n").getBytes(UTF_8));
        assertThat(rows).hasSizeBetween(2, 3);
        assertThat(rows.getLast()).isEqualTo(new BlockReader.Row.Block(3, "c3", Bytes.ofHex("c3")));
    }

    @Provide
    Arbitrary<List<byte[]>> blocks() {
        return Arbitraries.bytes()
                .array(byte[].class)
                .ofMinSize(1)
                .ofMaxSize(20)
                .list()
                .ofMinSize(1)
                .ofMaxSize(8);
    }

    @Provide
    Arbitrary<String> lines() {
        return Arbitraries.strings().withChars("0af\"x,;\t #\\hex\u00e9\0").ofMaxLength(12);
    }
}
