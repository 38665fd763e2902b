package dev.exegete.prediction;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An instruction of some code, with its prefixes, at its offset there. */
public record Placed(int offset, Bytes bytes, Inst inst, String opcode, String text) {
    /** As llvm-mca reads the same code from assembly. Empty unless all of it can be decoded. */
    public static List<Placed> in(Bytes code, Llvm llvm, Optional<Semantics> semantics) {
        List<Placed> all = new ArrayList<>();
        int end = 0;
        for (Decoded each : llvm.decode(code)) {
            int start = end;
            String text = each.text();
            end += each.size();
            if (semantics.isPresent()) {
                semantics.get().expect(code.slice(start, end), each);
            }
            if (!all.isEmpty() && semantics.isPresent() && semantics.get().joinsNext(all.getLast().opcode)) {
                Placed prefix = all.removeLast();
                start = prefix.offset;
                text = prefix.text + " " + text;
            }
            String opcode = llvm.tables().opcodeNames().get(each.inst().opcode());
            all.add(new Placed(start, code.slice(start, end), each.inst(), opcode, text));
        }
        return end < code.size() ? List.of() : all;
    }
}
