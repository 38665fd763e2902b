package dev.exegete.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Mutations;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.isa.x86.X86Target;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Any text becomes assembly line for line, and the bytes of an objdump listing all arrive. */
public class ListingsFuzzTest {
    private static final Pattern OBJDUMP =
            Pattern.compile(" *[0-9a-f]{1,8}:\\t((?:[0-9a-f]{2} )++) *\\t[a-z]{3}[ -;]*");

    @Property(tries = 1500, seed = "1")
    void holdsForDamagedSamples(@ForAll long seed) throws IOException {
        fuzzerTestOneInput(Mutations.of("listings", seed).getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {

        String text = new String(file, UTF_8);
        List<String> lines = TextInput.unpasted(text).lines().toList();
        TextReader reader = TextReader.of(lines);
        List<String> assembly;
        try {
            var target = new CodeFile.Candidate(Fixtures.WIDE, X86Target.SYNTAX);
            assembly = new AssemblyText(lines, reader.statements(lines, target))
                    .assembly()
                    .lines()
                    .toList();
        } catch (BadInputException e) {
            assertThat(reader).isInstanceOf(GoCompilerListing.class);
            return;
        }
        assertThat(assembly).hasSameSizeAs(lines);
        boolean listing = reader instanceof Listing;
        for (int at = 0; listing && at < lines.size(); at++) {
            Matcher row = OBJDUMP.matcher(lines.get(at));
            if (row.matches()) {
                assertThat(assembly.get(at))
                        .contains(".byte 0x" + row.group(1).strip().replace(" ", ",0x"));
            }
        }
    }
}
