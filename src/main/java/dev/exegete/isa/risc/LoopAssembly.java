package dev.exegete.isa.risc;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Tables;
import java.util.Optional;

/** What running a loop as a loop needs of an instruction set, beside its {@link Assembly}. */
public interface LoopAssembly {
    /** Templates. The destination is operand 0, and no flag changes. */
    enum Idiom {
        /** By register 1. */
        MULTIPLY,
        /** Becomes its bits from 24 on, under the mask 1, which is at most 255. */
        HIGH_BITS,
        /** Becomes the address of the label 1. */
        ADDRESS_OF,
        /** A copy of register 1 that takes a port and four bytes, as the making of an address does. */
        COPY,
        /** To the place 0. */
        CALL,
        /** To the place 1, unless register 0 is zero. */
        JUMP_IF_NOT_ZERO,
        /** Lets all that came before finish, as far as a program can ask for that. */
        WAIT,
        /** Four bytes that {@link #jump} makes a jump of. */
        OPEN_JUMP
    }

    String pattern(Idiom idiom);

    Code.Patch jump();

    /** The register that reads as zero and keeps nothing. */
    String zero();

    /** The mnemonic of the conditional branch that is taken when one is not. */
    String opposite(String mnemonic);

    /** The bytes that any conditional branch reaches. */
    int reach();

    /** Some assembly, kept from being encoded in a short form. */
    default String uncompressed(String text) {
        return text;
    }

    /** The bytes in its shortest instruction. */
    int shortest();

    /** An access of a base and a displacement, with another displacement. It may not assemble. */
    String displaced(Instance instance, long displacement);

    /** Gives a register that is not a general one a value that depends on nothing. */
    Optional<String> cleared(RiscBank file, String register);

    /** The setting that flushes denormals to zero, if there is one. */
    Optional<RegisterValue> flushing(Tables tables);

    /** See {@link LoopCode#isMark}. */
    default boolean isMark(Bytes first, Bytes second) {
        return false;
    }
}
