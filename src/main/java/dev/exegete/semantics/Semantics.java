package dev.exegete.semantics;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Doubt;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** An instruction set's account of its instructions. Registers are numbered, general ones first. Thread-safe. */
public interface Semantics {
    /** Of an instruction at an address. {@code relocations} are by the offsets of their fields within it. */
    Operation of(Bytes instruction, long address, Map<Integer, Reference> relocations);

    /** Hands on what LLVM has made of an instruction that is about to be asked for, which may save a trip to it. */
    default void expect(Bytes instruction, Decoded decoded) {}

    /** What it computes, if that is more than its operation's sums say, and is known. */
    default Optional<Formula> formula(Instruction instruction) {
        return Optional.empty();
    }

    /** How a pipeline sees an instruction that has this operation. */
    default Form form(Bytes instruction, Operation operation) {
        return Form.PLAIN;
    }

    /** An instruction with the operands that choose its class as its encoding does, where LLVM's own say less. */
    default Inst asEncoded(Inst inst, Bytes instruction, Operation operation) {
        return inst;
    }

    int generalRegisters();

    /** The number that stands for the condition flags. */
    int flags();

    /** The number of a register, if it is one that a loop's state is made of. */
    OptionalInt number(Register register);

    /** The number of a general register by its name in assembly, in lower case, where LLVM's own names are others. */
    default OptionalInt general(String name) {
        return OptionalInt.empty();
    }

    /** What a general register must hold a multiple of. */
    default int alignment(int register) {
        return 1;
    }

    /** Whether a register says how other instructions work, so that no value can be invented for it. */
    default boolean isMode(int register) {
        return false;
    }

    /** Whether some cores hand a store's value to a load as they rename it, so that only a measurement says what that trip costs. */
    default boolean mayRenameMemory() {
        return false;
    }

    /** The number of the general register that DWARF numbers so. */
    default int ofDwarf(int number) {
        return number;
    }

    /** Whether a function that is called must leave a register as it found it. */
    default boolean survivesCalls(int register) {
        return false;
    }

    /** The opcode that a sweep knows one as when it follows another, as after a lock prefix. It may not exist. */
    default String after(String previous, String opcode) {
        return opcode;
    }

    /** The opcode that a sweep knows one as when it is locked. It may not exist. */
    default String locked(String opcode) {
        return opcode;
    }

    /** Whether an opcode is a prefix that LLVM's disassembler gives alone, and its assembler as a part of the next instruction. */
    default boolean joinsNext(String opcode) {
        return false;
    }

    /** Why no model knows what an instruction costs, where the name of its opcode does not say that. */
    default Optional<Doubt.Kind> doubt(Bytes instruction) {
        return Optional.empty();
    }

    /** The stack pointer, under each name that LLVM may list for a push. Empty where no instruction moves it unasked. */
    default List<Register> stackPointer() {
        return List.of();
    }

    /** Registers that programs do not use, and that can stand for places in memory. */
    default List<Register> spareRegisters() {
        return List.of();
    }
}
