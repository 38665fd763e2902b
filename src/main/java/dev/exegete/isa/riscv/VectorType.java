package dev.exegete.isa.riscv;

import dev.exegete.code.Value;
import java.util.Optional;

/**
 * What {@code vsetvli} sets.
 *
 * @param sew the bits in an element
 * @param eighths LMUL, in eighths of a register
 */
record VectorType(int sew, int eighths, boolean tailAgnostic, boolean maskAgnostic) {
    static final int M1 = 8;

    /** Empty if it has reserved bits or values. */
    static Optional<VectorType> of(Value value) {
        long bits = value.word(0);
        return bits >>> Byte.SIZE != 0 || (bits & 0x20) != 0 || (bits & 7) == 4
                ? Optional.empty()
                : Optional.of(new VectorType(
                        8 << (bits >> 3 & 3), 1 << ((bits + 3) & 7), (bits & 0x40) != 0, (bits & 0x80) != 0));
    }

    Value value() {
        return Value.of(((Integer.numberOfTrailingZeros(eighths) - 3) & 7)
                | (Integer.numberOfTrailingZeros(sew / 8) << 3)
                | (policy() << 6));
    }

    /** As LLVM's policy operand has it. */
    int policy() {
        int tail = tailAgnostic ? 1 : 0;
        return tail | (maskAgnostic ? 2 : 0);
    }

    String policyText(String separator) {
        String tail = tailAgnostic ? "ta" : "tu";
        return tail + separator + (maskAgnostic ? "ma" : "mu");
    }

    String text() {
        return "e" + sew + ", " + (eighths < M1 ? "mf" + M1 / eighths : "m" + eighths / M1) + ", " + policyText(", ");
    }
}
