package dev.exegete.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private static String summary(String file) throws IOException {
        return read(file.replace("/", "\n").getBytes(UTF_8)).stream()
                .map(row -> row instanceof BlockReader.Row.Bad bad ? bad.problem() : row.text())
                .collect(Collectors.joining(" + "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
        0x90,0x48,0x0f,0xaf,0xc0            ~ 90480fafc0
        0x90, 0x48, 0xf, 0xaf, 0xc0,        ~ 90480fafc0
        [0x48,0x01,0xd8]                    ~ 4801d8
        48,01,d8                            ~ 4801d8
        0x90,0x90                           ~ 9090
        0x1 0xd8                            ~ 01d8
        b'\\x48\\x01\\xd8'                  ~ 4801d8
        90,12/4801d8,1.5e-05                ~ 90 + 4801d8
        id,bytes/50,4801d8/51,90            ~ 4801d8 + 90
        Block ID;Hex code/50;90             ~ 90
        Export of May/id,hex/50,90/id,hex   ~ 90
        id,hex/50,0x90,0x90/51,"0x90,0x90"  ~ 9090 + 9090
        Hex dump/#,hex/50,90                ~ 90
        kind,hex/code,90                    ~ 90
        sep=;/90;1                          ~ 90
        hex,text/90,"nop/50"/c3,ret         ~ 90 + c3
        hex,text/90,"nop/c3,ret             ~ its quotes do not match + c3
        90/90,50,51                         ~ 90 + its cells may be bytes or other columns; write only bytes, in one cell
        0x90,0x48,0x0g                      ~ its cells may be bytes or other columns; write only bytes, in one cell
        90/0x0f,0x400xc0                    ~ 90 + its cells may be bytes or other columns; write only bytes, in one cell
        name,hex/a,50,90                    ~ the row has more cells than the header; quote a cell that holds a separator
        4801d8 50                           ~ its last digits may be code or a count; take the blank out, or put a comma in its place
        4.80E+06                            ~ a spreadsheet has turned it into a number; import the column as text
        """)
    void aRowGivesAllOfItsCodeOrTheCause(String file, String expected) throws IOException {
        assertThat(summary(file)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
        id,data/50,90          ~ line 2: the first column may hold ids or code
        50,4801d8              ~ line 1: a later cell than the first may be the code
        add,4801d8             ~ line 1: a later cell than the first may be the code
        block,bytes/50,4801d8  ~ line 1: the code may be under 'block' or 'bytes'
        """)
    void aFileWhoseColumnsAreInDoubtIsRefused(String file, String message) {
        assertThatThrownBy(() -> summary(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(message);
    }
}
