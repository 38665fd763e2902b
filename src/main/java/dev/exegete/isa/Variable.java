package dev.exegete.isa;

import dev.exegete.code.Value;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.List;

/**
 * One register that an instruction reads or writes: explicit or implicit, with tied operands counted once.
 *
 * @param choices the registers that may fill it, best first; an implicit operand has one
 * @param value what it holds at the start
 */
public record Variable(
        String name, Bank bank, List<Register> choices, boolean reads, boolean writes, Role role, Value value) {

    /** A register file, in the target's own terms. */
    public interface Bank {
        RegisterFile file();

        /** Whether the loop's own count could overwrite it. */
        default boolean isFlags() {
            return file() == RegisterFile.FLAGS;
        }

        /** The bytes of the vectors that the instruction works on, if they are wide enough for a core to throttle it; otherwise zero. */
        default int wideBytes() {
            return 0;
        }

        /** Whether the instruction reads it only to keep the part of the result that it does not compute. */
        default boolean isMerged() {
            return false;
        }
    }

    /** How much the content matters. */
    public enum Role {
        /** Any result of the instruction is a valid input. */
        DATA,
        /** It stays valid while results feed this one input, but not if they mix. */
        BOUNDED,
        /** Every copy must see exactly the start value. */
        EXACT,
        /** The base of a memory access, which the instruction leaves as it is. */
        ADDRESS,
        /** The base of a memory access, which the instruction advances. */
        POINTER
    }

    /** The best register for it, or the only one. */
    public Register firstChoice() {
        return choices.getFirst();
    }

    public boolean isFixed() {
        return choices.size() == 1;
    }

    /** Whether a result may flow into it unchanged. */
    public boolean takesResults() {
        return role == Role.DATA || role == Role.BOUNDED;
    }

    public Variable with(Role newRole, Value newValue) {
        return new Variable(name, bank, choices, reads, writes, newRole, newValue);
    }
}
