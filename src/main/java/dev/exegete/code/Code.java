package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import java.util.List;

/** A piece of machine code that does not depend on where it is placed. */
public sealed interface Code {
    /** One instruction by its LLVM opcode. Text cannot choose between opcodes that are spelled alike. */
    record Op(Inst inst) implements Code {}

    /** Assembly in the target's default dialect, one instruction a line. Labels must be numeric. */
    record Text(String assembly) implements Code {}

    /** Bytes to be run as they are, and what to call them. Only a snippet's whole body may have distances. */
    record Raw(Bytes bytes, String description, List<Distance> distances) implements Code {
        public Raw(Bytes bytes, String description) {
            this(bytes, description, List.of());
        }
    }

    /** A snippet's whole body that is laid once, in place of one copy and of two, and does as much as they would. */
    record Scaled(List<Raw> versions) implements Code {}

    /** Four bytes that each copy has to fill in, from their own address and that of a target. */
    record Distance(int offset, long target, Patch patch) {
        /** They hold how far the target is from them. */
        public Distance(int offset, long target) {
            this(offset, target, Patch.DISTANCE);
        }
    }

    /** Gives the new value of four bytes at {@code here}. */
    @FunctionalInterface
    interface Patch {
        Patch DISTANCE = (_, here, target) -> (int) (target - here);

        int apply(int word, long here, long target);
    }

    static Code text(String... lines) {
        return new Text(String.join("\n", lines));
    }
}
