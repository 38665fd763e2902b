package dev.exegete.llvm;

/**
 * An instruction that may not be followed by the next. Places are offsets in the code that was scanned.
 *
 * @param size with the instruction in its delay slot, if it has one
 * @param target where it leads, or its slot is; 0 if it has neither
 */
public record Branch(Kind kind, int place, int size, Via via, long target) {
    /** In the order of {@code branches.cpp}. */
    public enum Kind {
        CONDITIONAL,
        JUMP,
        CALL,
        /** A return, an indirect jump, a trap, or bytes that are no instruction. */
        END
    }

    /** What says where it leads. In the order of {@code branches.cpp}. */
    public enum Via {
        DISTANCE,
        /** A pointer at a fixed place, as in the global offset table. */
        SLOT,
        /** Registers, or memory that they point to. */
        COMPUTED,
        NOTHING,
        /** Its bytes are no instruction of this CPU. */
        UNREADABLE
    }

    public int end() {
        return place + size;
    }

    public boolean isComputedJump() {
        return kind == Kind.END && via == Via.COMPUTED;
    }
}
