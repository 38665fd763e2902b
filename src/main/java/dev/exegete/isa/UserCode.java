package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Understands code that a user wrote, well enough to repeat it and to give it useful registers. */
public interface UserCode {
    /**
     * A place in the code that refers to a symbol.
     *
     * @param type the ELF relocation type
     * @param address where the symbol is, with the addend; empty for code, or for what the file does not define
     * @param codeOffset the same as an offset from the start of this code, if the symbol is in its section
     */
    record Reference(int offset, int type, long addend, String symbol, OptionalLong address, OptionalLong codeOffset) {
        public Reference at(int newOffset) {
            return new Reference(newOffset, type, addend, symbol, address, codeOffset);
        }
    }

    /** What a register that is read before it is written is used as. */
    enum Use {
        POINTER,
        INDEX,
        INTEGER,
        /** Anything else, for which the target proposes a value. */
        OTHER
    }

    /** A register that needs a start value; {@code advances} if the code also writes it. */
    record Input(Register register, Use use, boolean advances, Value proposal) {}

    /**
     * Code that can be laid end to end.
     *
     * @param own the user's instructions alone, for prediction
     * @param heavy see {@link Snippet#heavy}
     * @param notes what had to be changed
     * @param touched every register that it reads or writes
     *
     * @param readsFlags whether flags pass from one copy to the next
     * @param floatMode a setting that keeps denormals from slowing it, if it needs one
     */
    record Routine(
            Code.Raw code,
            Bytes own,
            int instructions,
            int heavy,
            List<String> notes,
            List<Input> inputs,
            List<Register> touched,
            boolean loads,
            boolean stores,
            boolean readsFlags,
            Optional<RegisterValue> floatMode) {
        public boolean usesMemory() {
            return loads || stores;
        }
    }

    /**
     * Prepares code for repetition.
     *
     * @param spare a page for the data that the code names but does not define
     * @param placed whether the code has an address of its own, so that distances from it are meant as they stand
     * @throws BadInputException if it cannot be repeated
     */
    Routine prepare(Bytes code, List<Reference> references, long spare, boolean placed);

    /**
     * The values after one more register is defined by a number of {@code bits} bits, leading zeros included.
     *
     * @throws BadInputException if the CPU lacks the register, it cannot be set, or the number does not fit
     */
    List<RegisterValue> define(List<RegisterValue> earlier, Register register, BigInteger number, int bits);

    Abi abi();

    /** A value as the hex digits that would define it. */
    String digits(RegisterValue value);

    /** The register that points at scratch memory when it is declared live, as it does in llvm-exegesis. */
    Register scratchPointer();

    /** A loop that counts in {@code wanted} if that is not taken, or else in anything that is not. */
    Loop loop(List<Register> taken, @Nullable Register wanted, boolean keepsFlags);

    /** Brings a register back to within 256 above {@code start}, keeping its dependency, its alignment and the flags. */
    Optional<Code> rewind(Register register, long start);
}
