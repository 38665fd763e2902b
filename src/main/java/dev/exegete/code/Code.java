package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;

/** A piece of machine code that does not depend on where it is placed. */
public sealed interface Code {
    /** One instruction by its LLVM opcode. Text cannot choose between opcodes that are spelled alike. */
    record Op(Inst inst) implements Code {}

    /** Assembly in the target's default dialect, one instruction a line. Labels must be numeric. */
    record Text(String assembly) implements Code {}

    /** Bytes to be run as they are, and what to call them. */
    record Raw(Bytes bytes, String description) implements Code {}

    static Code text(String... lines) {
        return new Text(String.join("\n", lines));
    }
}
