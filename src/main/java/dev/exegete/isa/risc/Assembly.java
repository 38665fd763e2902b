package dev.exegete.isa.risc;

import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The little assembly that the harness needs of an instruction set. Registers are given by their names in it. */
public interface Assembly {
    /** What is needed beside the operations of {@link Primitives}. The destination is operand 0. */
    enum Idiom {
        /** Two registers, either of which may be the stack pointer. */
        MOVE,
        RETURN,

        /** Puts the sticky floating-point flags in 0, and the floating-point modes back to their defaults. May overwrite 1. */
        TAKE_STATUS
    }

    /** How a register that callers expect to be kept goes to and from 16 bytes at the offset {@code {0}} from the stack pointer. */
    record Kept(String save, String restore) {
        /** For registers that one instruction moves. The operands are a pattern with {@code %s} for the register. */
        public static Stream<Kept> all(String store, String load, String operands, IntStream numbers) {
            return numbers.mapToObj(number -> " " + operands.formatted(Integer.toString(number)))
                    .map(text -> new Kept(store + text, load + text));
        }
    }

    String pattern(Primitives.Operation operation);

    String pattern(Idiom idiom);

    default String emit(Primitives.Operation operation, Object... operands) {
        return AssemblyText.fill(pattern(operation), operands);
    }

    default String emit(Idiom idiom, Object... operands) {
        return AssemblyText.fill(pattern(idiom), operands);
    }

    /** Empty if loops cannot be run as loops on a CPU with these features. They also need {@link Computations}. */
    default Optional<LoopAssembly> loops(Set<String> features) {
        return Optional.empty();
    }

    String stackPointer();

    /** What a function must give back as it found it, and its return address. */
    List<Kept> kept();

    String constant(String register, long value);

    /** Counts down, and jumps back over {@code loopBytes} bytes unless the count is zero. */
    String closeLoop(String counter, boolean keepsFlags, int loopBytes);

    /** The flags that a loop overwrites unless it is told to keep them. */
    default List<Register> loopFlags() {
        return List.of();
    }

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
