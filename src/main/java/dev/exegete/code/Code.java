package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import java.util.ArrayList;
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

    /**
     * A snippet's whole body, in place of one copy and of two: each entry makes the shared code do as much as they would. The same
     * code at two addresses can run at two speeds, and their difference would be neither.
     *
     * @param pageOffset where in a page the shared code lies
     * @param entries the target of the last distance of each is an offset in the shared code
     */
    record Scaled(Raw shared, int pageOffset, List<Raw> entries) implements Code {
        /** The entry for so many copies, when the shared code is at an address. */
        public Raw entry(int repeats, long address) {
            Raw entry = entries.get(repeats - 1);
            List<Distance> distances = new ArrayList<>(entry.distances());
            Distance last = distances.removeLast();
            distances.add(new Distance(last.offset(), address + last.target(), last.patch()));
            return new Raw(entry.bytes(), entry.description(), distances);
        }
    }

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
