package dev.exegete.harness;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;

/** Shows the code that a program times, disassembled from its own bytes. */
public final class Listing {
    private Listing() {}

    /** The longer loop of one snippet, with its set-up and clean-up. */
    public static String of(Program.Pair pair, Llvm llvm) {
        String comment = llvm.tables().commentMark() + " ";
        Program.Parts parts = pair.longer().parts();
        StringBuilder listing =
                new StringBuilder(comment + "==== " + pair.snippet().title() + "\n");
        BiConsumer<String, Bytes> section = (title, bytes) -> {
            if (bytes.size() > 0) {
                listing.append(comment).append(title).append('\n');
                lines(bytes, llvm)
                        .forEach(line -> listing.append("    ").append(line).append('\n'));
            }
        };
        section.accept("set-up", parts.before());
        section.accept("once per trip", parts.perTrip());
        section.accept(
                pair.snippet().scaled().isPresent()
                        ? "the longer pass"
                        : "body, " + pair.shorter().repeats() + " times in the short loop and "
                                + pair.longer().repeats() + " in the long",
                parts.body());
        section.accept("end of the loop", parts.close());
        section.accept("clean-up", parts.after());
        return listing.toString();
    }

    /** One line for each instruction; what cannot be decoded is shown as bytes. */
    public static List<String> lines(Bytes code, Llvm llvm) {
        List<String> lines = new ArrayList<>();
        int done = 0;
        for (Decoded instruction : llvm.decode(code)) {
            lines.add(instruction.text());
            done += instruction.size();
        }
        if (done < code.size()) {
            lines.add(".byte "
                    + HexFormat.ofDelimiter(", ")
                            .withPrefix("0x")
                            .formatHex(code.slice(done, code.size()).toArray()));
        }
        return lines;
    }
}
