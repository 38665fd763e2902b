package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.Setup;
import java.util.List;
import java.util.Set;

/**
 * The pieces that experiments on a core as a whole are made of, each one instruction unless it says otherwise. They share one
 * set-up, and may be laid end to end in any order.
 */
public interface CoreProbes {
    enum Piece {
        /** A link of a slow chain, and one of another that is independent of it. */
        SLOW,
        OTHER_SLOW,
        /** Brings each chain's result into a general register. */
        RESULT,
        OTHER_RESULT,
        /** An integer instruction that waits for that result, and for nothing else. */
        WAITER,
        OTHER_WAITER,
        /** Neither waits for anything. */
        LOAD,
        STORE,
        /** A load from a base register alone, and an addition of its result to that base. */
        CHASE,
        /** Two instructions: a store of a register, and a load of it back. */
        FORWARD,
        VECTOR_FORWARD,
        /** The same with a load that is wider than the store. */
        WIDER_LOAD,
        /** Two instructions: a move, and one back. */
        MOVES,
        SELF_MOVE,
        /** A link of a chain of several cycles, and an idiom that may cut it. */
        PRODUCT,
        ZERO_IDIOM,
        VECTOR_PRODUCT,
        BREAKER,
        /** After either, the branch is not taken. */
        COMPARE,
        ARITHMETIC,
        BRANCH,
        PUSH,
        POP,
        /** Takes back eight pops. */
        UNPOP,
        /** Copies the stack pointer; and the same for another register. */
        READ_STACK,
        READ_OTHER,
        /** Several instructions, which fill a register with 32 bits at least: new random ones, zeros, or ones. */
        RANDOM_BITS,
        ZERO_BITS,
        ONE_BITS,
        /** Takes the next of those bits, in a cycle, and branches on it. */
        BRANCH_ON_BIT,

        /** NOPs of the filler's kind may be of any length. These have one byte and eight. */
        NOP,
        LONG_NOP,
        /** Five bytes each, with and without a prefix that changes the length of the immediate. */
        LENGTH_CHANGING,
        LENGTH_KEEPING,
        WIDE_IMMEDIATE,
        /** A jump that takes 64 bytes with what it skips. */
        JUMP,
        /** 32 bytes, in a loop of its own: four branches that are not taken, or three with a comparison each, and a NOP. */
        FOUR_BRANCHES,
        THREE_FUSED_BRANCHES,

        /** After each of these too, {@link #BRANCH} is not taken. */
        TEST,
        AND,
        OR,
        INCREMENT,
        MEMORY_COMPARE,
        MEMORY_IMMEDIATE_COMPARE,

        LOAD_OPERATE,
        INDEXED_LOAD_OPERATE,
        INDEXED_THREE_OPERAND,
        /** These take an offset. They wait for nothing, unless two updates have the same one. */
        LOAD_AT,
        VECTOR_LOAD_AT,
        STORE_AT,
        VECTOR_STORE_AT,
        INDEXED_STORE_AT,
        UPDATE_AT,
        INDEXED_UPDATE_AT,
        BYTE_UPDATE_AT,
        WORD_STORE_AT,
        BYTE_STORE_AT,
        /** Of what {@link #STORE_AT} stores at the same offset. */
        RELOAD_AT,
        LOCKED_UPDATE,

        /** {@link #FORWARD} with a displacement of one byte, since Zen 2 renames no others. Its register is that of {@link #PRODUCT}. */
        NEAR_FORWARD,
        /** Its two halves. */
        SPILL,
        RELOAD,
        /** The whole, with other widths and addresses. */
        FORWARD_32,
        FORWARD_8,
        ALIASED_FORWARD,
        INDEXED_FORWARD,
        STACK_FORWARD,
        PUSH_POP,

        /** As {@link #CHASE}, with other addresses. */
        INDEXED_CHASE,
        SCALED_CHASE,
        SEGMENT_CHASE,
        /** A load of its own base. */
        POINTER_CHASE,
        /** Four loads, of which the first waits for nothing and each other one for the one before. */
        LOAD_CHAIN,
        /** Three such loads, and a store to the address that the last one gives. */
        LATE_STORE,
        /** It adds up a base, an index and a displacement, and waits for nothing. */
        THREE_PART_SUM,

        /** Links of one chain in a vector register. */
        FLOAT_PRODUCT,
        FLOAT_SUM,
        FLOAT_LOGIC,
        FLOAT_SHUFFLE,
        INTEGER_SUM,
        INTEGER_LOGIC,
        INTEGER_SHUFFLE,
        /** From a vector register to a general one. It waits for nothing. */
        TRANSFER,

        /** Takes back one pop, by arithmetic. */
        ADJUST_STACK,
        /** A move that waits for nothing. */
        MOVE,
        /** A link of a chain. */
        ADD_IMMEDIATE,
        /** Vector instructions that wait for nothing. The second has some of the ports of the first, or all. */
        MANY_PORTS,
        FEWER_PORTS
    }

    /** Whether the instruction set, as this CPU has it, has such an instruction. */
    default boolean has(Piece piece) {
        return true;
    }

    /** Whether the two slow chains are of one instruction, and so take equally long. */
    default boolean slowChainsAreAlike() {
        return true;
    }

    /** For code that has these pieces. */
    Setup setup(Set<Piece> pieces);

    /** {@code offset} is in bytes, from 0 to 511, and counts from the start of a cache line. Most pieces have no use for it. */
    Code code(Piece piece, int offset);

    /**
     * A loop that keeps its length and its address however long it runs. A copy of it makes so many trips.
     *
     * @param lineOffset where in a 64-byte line it starts
     */
    Code loop(List<Code> body, int trips, int lineOffset);
}
