package dev.exegete.semantics;

import dev.exegete.llvm.Bytes;

/** An instruction of some code, at its offset there. */
public record Instruction(int place, Bytes bytes, String text, Operation operation) {
    public int end() {
        return place + bytes.size();
    }
}
