package dev.exegete.isa;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The few operations from which the harness is written, as assembly text. They use no stack. Memory holds 64-bit words
 * in the target's byte order, of which a 32-bit target loads and stores the low half.
 *
 * @param patterns the {@link AssemblyText} of each operation, with operands in the order of its method here
 * @param constants sets the register of a name to a value
 * @param temporaries the name of each {@link Temp}
 * @param lowOffset where the part of a word that fits a register starts
 * @param clockName a name for what {@link #readClock} reads
 */
public record Primitives(
        Function<Operation, String> patterns,
        BiFunction<String, Long, String> constants,
        List<String> temporaries,
        int lowOffset,
        String clockName) {
    /** Three general registers of the target's choosing. */
    public enum Temp {
        A,
        B,
        C
    }

    public enum Operation {
        LOAD,
        STORE,
        ADD_CONSTANT,
        ADD,
        SUBTRACT,
        JUMP,
        JUMP_IF_POSITIVE,
        JUMP_TO,
        SYSTEM_CALL,
        READ_CLOCK,
        DRAIN_STORES,
        SIGNAL_ARGUMENTS
    }

    public String name(Temp temp) {
        return temporaries.get(List.of(Temp.values()).indexOf(temp));
    }

    /** A 32-bit target takes the low half of the value. */
    public String constant(Temp to, long value) {
        return constants.apply(name(to), value);
    }

    public String load(Temp to, Temp base, int offset) {
        return emit(Operation.LOAD, name(to), name(base), offset + lowOffset);
    }

    public String store(Temp from, Temp base, int offset) {
        return emit(Operation.STORE, name(from), name(base), offset + lowOffset);
    }

    public String add(Temp to, int amount) {
        return emit(Operation.ADD_CONSTANT, name(to), amount);
    }

    public String add(Temp to, Temp amount) {
        return emit(Operation.ADD, name(to), name(amount));
    }

    public String subtract(Temp from, Temp amount) {
        return emit(Operation.SUBTRACT, name(from), name(amount));
    }

    public String jump(String label) {
        return emit(Operation.JUMP, label);
    }

    public String jumpIfPositive(Temp value, String label) {
        return emit(Operation.JUMP_IF_POSITIVE, name(value), label);
    }

    public String jumpTo(Temp address) {
        return emit(Operation.JUMP_TO, name(address));
    }

    /** Makes the call whose number and six arguments B points at. The result, or minus an errno, is in A; B and C are lost. */
    public String systemCall() {
        return emit(Operation.SYSTEM_CALL);
    }

    /** Waits for earlier instructions, reads a clock of constant rate into A, and holds back later ones. */
    public String readClock() {
        return emit(Operation.READ_CLOCK);
    }

    /** Waits until earlier stores have reached the cache. */
    public String drainStores() {
        return emit(Operation.DRAIN_STORES);
    }

    /** At the start of a signal handler, puts the signal in A, the siginfo in B and the ucontext in C. The siginfo has its code at offset 8. */
    public String signalArguments() {
        return emit(Operation.SIGNAL_ARGUMENTS);
    }

    private String emit(Operation operation, Object... operands) {
        return AssemblyText.fill(patterns.apply(operation), operands);
    }
}
