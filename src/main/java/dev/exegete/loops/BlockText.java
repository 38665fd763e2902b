package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.FunctionCode;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.regex.Matcher;

/** The text of a block's instructions, with the places that branches and calls lead to. */
public final class BlockText {
    private BlockText() {}

    /** By offset. {@code callees} are by the offsets at which their calls end. */
    public static NavigableMap<Integer, String> of(
            Llvm llvm, FunctionCode function, Block block, Map<Integer, String> callees) {
        NavigableMap<Integer, String> texts = new TreeMap<>();
        int place = block.start();
        for (Decoded decoded : llvm.decode(function.code().slice(block.start(), block.end()))) {
            String callee = callees.get(place + decoded.size());
            String text = callee == null
                    ? decoded.text()
                    : decoded.text().replaceFirst("\\S+$", Matcher.quoteReplacement(callee));
            int here = place;
            if (block.branch()
                    .filter(branch -> branch.place() == here && branch.kind() != Branch.Kind.END)
                    .isPresent()) {
                // LLVM shows a distance, which says less than the place that it leads to.
                OptionalInt target = function.target(block.branch().get());
                text = text.replaceFirst(
                        "[^\\s,]+$",
                        target.isPresent() ? function.place(target.getAsInt()).toString() : "elsewhere");
            }
            texts.put(place, text);
            place += decoded.size();
        }
        return texts;
    }
}
