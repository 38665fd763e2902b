package dev.exegete.target.risc;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.target.Primitives;
import dev.exegete.target.UserCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The little assembly that the harness needs of an instruction set. Registers are given by their names in it. */
public interface Assembly {
    /** Templates; the destination is operand 0. Those with no operands are as {@link Primitives} describes them. */
    enum Idiom {
        /** A register, a base and an offset. */
        LOAD,
        STORE,
        /** A register, and what to add to it or take from it. */
        ADD_CONSTANT,
        ADD,
        SUBTRACT,
        /** A label. */
        JUMP,
        /** A register and a label. */
        JUMP_IF_POSITIVE,
        JUMP_TO,
        SYSTEM_CALL,
        READ_CLOCK,
        DRAIN_STORES,
        SIGNAL_ARGUMENTS,
        /** Puts the sticky floating-point flags in 0, and the floating-point modes back to their defaults. May overwrite 1. */
        TAKE_STATUS
    }

    String pattern(Idiom idiom);

    String constant(String register, long value);

    /** Counts down, and jumps back over {@code loopBytes} bytes unless the count is zero. */
    String closeLoop(String counter, boolean keepsFlags, int loopBytes);

    /** The flags that a loop overwrites unless it is told to keep them. */
    List<Register> loopFlags();

    /** As {@link UserCode#rewind}, for a start below 2 GiB. */
    String rewind(String register, int start);

    /** The names of the flags in a status that mean a NaN, infinity or denormal, by their bit. */
    Map<Integer, String> exceptions();

    String clockName();

    /** Whether dependent additions run at one a cycle. */
    boolean addsInOneCycle();

    /** A NOP, if instructions of eight bytes have to be aligned to eight. */
    default Optional<Bytes> paddingForLongInstructions() {
        return Optional.empty();
    }
}
