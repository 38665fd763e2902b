package dev.exegete.llvm;

/** An instruction that may not be followed by the next. Places are offsets in the code that was scanned. */
public record Branch(Kind kind, int place, int size, long target) {
    /** In the order of {@code binary.cpp}. */
    public enum Kind {
        CONDITIONAL,
        JUMP,
        CALL,
        /** A return, an indirect jump, a trap, or bytes that are no instruction. */
        END
    }

    public int end() {
        return place + size;
    }
}
