package dev.exegete.isa.risc;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Opcode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An instruction of a user's code, at its offset. */
record Located(int offset, int size, Instance instance) {
    private static final int WINDOW_BYTES = 1024;

    int end() {
        return offset + size;
    }

    /** What LLVM can decode of the code; it passes over the rest. */
    static List<Located> decode(Isa isa, Bytes code) {
        byte[] bytes = code.toArray();
        Map<Integer, Decoded> decoded = new LinkedHashMap<>();
        for (int offset = 0; offset < code.size(); ) {
            List<Decoded> run = isa.llvm().decode(code.slice(offset, Math.min(code.size(), offset + WINDOW_BYTES)));
            for (Decoded each : run) {
                decoded.put(offset, each);
                offset += each.size();
            }
            offset += run.isEmpty() ? isa.linking().length().applyAsInt(bytes[offset]) : 0;
            if (offset > code.size()) {
                throw new BadInputException("it ends within an instruction");
            }
        }
        Iterator<Opcode> opcodes = isa.llvm()
                .describe(decoded.values().stream()
                        .map(each -> each.inst().opcode())
                        .toList())
                .iterator();
        List<Located> located = new ArrayList<>();
        decoded.forEach((offset, each) -> located.add(new Located(
                offset,
                each.size(),
                new Instance(isa.semantics().corrected(opcodes.next()), each.inst(), each.text()))));
        return located;
    }
}
