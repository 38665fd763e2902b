package dev.exegete.isa;

import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;

/** Reads the instructions of a loop, and gives the code that makes it run as one. Registers are numbered, general ones first. */
public interface LoopCode {
    /** In a {@link Sum}: the value at the instruction's memory operand. */
    int MEMORY = -1;

    /** In a {@link Sum}: the address that its {@link Operation#field} names. */
    int SYMBOL = -2;

    /** A constant, plus each of some registers so many times. */
    record Sum(Map<Integer, Long> terms, long constant) {}

    /**
     * An access to memory.
     *
     * @param lanes the vector register that holds the indices of a gather or a scatter, or -1 */
    record Access(Sum address, int bytes, boolean reads, boolean writes, boolean mustAlign, int lanes) {}

    /** Four bytes that hold an address, or a distance from the end of the instruction. */
    record Field(int offset, boolean relative, long value) {}

    /** The bytes of a floating-point element. */
    enum Element {
        NONE,
        SINGLE,
        DOUBLE,
        EXTENDED
    }

    /**
     * What one instruction does.
     *
     * @param results the registers, or the memory, whose new values are sums
     * @param tested the value that it sets the flags by, as a difference does
     * @param masks the registers that switch its lanes on
     * @param zeroed the registers that had better start as zero, as the high half of a dividend
     * @param variable whether its time depends on the values, as that of a division does
     * @param refusal why it cannot run in a loop that is timed
     */
    record Operation(
            String mnemonic,
            Set<Integer> reads,
            Set<Integer> writes,
            List<Access> accesses,
            Map<Integer, Sum> results,
            Optional<Sum> tested,
            Optional<Field> field,
            Set<Integer> masks,
            Set<Integer> zeroed,
            Element element,
            boolean variable,
            Optional<String> refusal) {}

    /** A register, or with a size the memory at an address, that is set to a value plus a step for each window. */
    record Start(long where, int bytes, long value, long step) {}

    /**
     * How a pass begins.
     *
     * @param cells the address of some words of its own
     * @param windows how many windows there are to take turns with; {@code advance} of them are used
     * @param touched ranges, as start and size, that are brought into memory before the first pass
     */
    record Pass(List<Start> starts, long cells, long windows, int advance, List<Map.Entry<Long, Long>> touched) {}

    /** An instruction that is put into a loop to see what moves. */
    enum Extra {
        NOP,
        LOAD,
        STORE
    }

    int generalRegisters();

    int flags();

    /** The number of a register, if it is one that a loop's state is made of. */
    OptionalInt number(Register register);

    /** {@code named} is the offset of a field that a relocation fills in, if there is one. */
    Operation read(Bytes instruction, OptionalInt named);

    /** Whether two instructions are a mark for an analyser, and no part of the code. */
    boolean isMark(Bytes first, Bytes second);

    /** The start values of the registers that some code reads, by their numbers, and the modes that it needs. */
    List<RegisterValue> setUp(List<Bytes> code, IntFunction<Value> values, long threadData);

    /** Waits for the last pass to end, and sets the state of the next. */
    Bytes begin(Pass pass);

    /** A conditional branch like another, or its opposite; without one, a jump. It is short only if it may be, and reaches. */
    Bytes branch(Optional<Bytes> like, boolean inverted, int distance, boolean mayBeShort);

    /** Counts a register down, or without one the word at an address. {@link #notZero} can follow. */
    Bytes countDown(OptionalInt register, long address);

    Bytes notZero();

    /** Adds one to 16 bits of memory, and changes nothing else but the word at {@code spare}. */
    Bytes tally(long address, long spare);

    /** Loads so many such counts into the registers of {@link #tallied}, eight to each. */
    Bytes reportTallies(long address);

    List<Register> tallied();

    /** One instruction of so many bytes, from 1 to 15, that does nothing. */
    Bytes nop(int size);

    Bytes extra(Extra kind, long address);

    /** Gives a register a value that depends on nothing, in the manner of the code. Empty if that cannot be done. */
    Optional<Bytes> breaker(int register, long value, List<Bytes> code);
}
