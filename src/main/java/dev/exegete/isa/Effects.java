package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Optional;

/** What instructions do to memory and to the registers that address it, which LLVM's tables do not say. */
public interface Effects {
    /** A register that is not there. General registers are numbered from zero. */
    int NO_REGISTER = -1;

    /** A base that is the instruction's own address. */
    int HERE = -2;

    /** A base, a scaled index and a displacement. */
    record Address(int base, int index, int scale, long displacement) {}

    record Access(Address address, int bytes, boolean reads, boolean writes) {}

    /** A general register that becomes a sum, as in a move, an LEA, or the addition of a constant. */
    record Sum(int register, Address value) {}

    /** What an instruction can be in a fused pair. */
    enum Fusion {
        NONE,
        COMPARE,
        ARITHMETIC,
        BRANCH
    }

    /** How an instruction uses the stack pointer. */
    enum Stack {
        NOT_AT_ALL,
        PUSH_OR_POP,
        READS,
        WRITES
    }

    /**
     * One instruction's effects.
     *
     * @param written the general registers that it changes
     * @param moved the general register that it loads or stores whole and unchanged, if any
     */
    record Effect(
            List<Access> accesses, List<Integer> written, Optional<Sum> sum, int moved, Fusion fusion, Stack stack) {
        public static final Effect UNKNOWN =
                new Effect(List.of(), List.of(), Optional.empty(), NO_REGISTER, Fusion.NONE, Stack.NOT_AT_ALL);
    }

    Effect of(Bytes instruction);

    /** The opcode that a sweep knows one as when it follows another, as after a lock prefix. It may not exist. */
    String after(String previous, String opcode);

    /** The stack pointer, under each name that LLVM may list for a push. */
    List<Register> stackPointer();

    /** Registers that programs do not use, and that can stand for places in memory. */
    List<Register> spareRegisters();
}
