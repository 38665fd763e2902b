package dev.exegete.isa.powerpc;

import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.risc.Assembly;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Idiom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The harness's assembly for PowerPC 64. */
record PpcAssembly(List<Register> loopFlags) implements Assembly {
    private static final int BRANCH_REACH = 32_000;

    @Override
    public String pattern(Operation operation) {
        return switch (operation) {
            case LOAD -> "ld {0}, {2}({1})";
            case STORE -> "std {0}, {2}({1})";
            case ADD_CONSTANT -> "addi {0}, {0}, {1}";
            case ADD -> "add {0}, {0}, {1}";
            case SUBTRACT -> "sub {0}, {0}, {1}";
            case JUMP -> "b {0}";
            case JUMP_IF_POSITIVE -> "cmpdi {0}, 0\nbgt {1}";
            case JUMP_TO -> "mtctr {0}\nbctr";
            // The kernel reports an error in CR0, and leaves the errno positive.
            case SYSTEM_CALL ->
                "ld 0, 0(15)\nld 3, 8(15)\nld 4, 16(15)\nld 5, 24(15)\nld 6, 32(15)\nld 7, 40(15)\nld 8, 48(15)\nsc\nbns 1f\nneg 3, 3\n1: mr 14, 3";
            case READ_CLOCK -> "isync\nmfspr 14, 268\nisync";
            case DRAIN_STORES -> "sync";
            case SIGNAL_ARGUMENTS -> "mr 14, 3\nmr 15, 4\nmr 16, 5";
        };
    }

    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MOVE -> "mr {0}, {1}";
            case RETURN -> "blr";
            case TAKE_STATUS -> "mffs 0\nmfvsrd {0}, 0\nxxlxor 0, 0, 0\nmtfsf 255, 0";
        };
    }

    @Override
    public String constant(String register, long value) {
        if (value == (short) value) {
            return "li " + register + ", " + value;
        }
        if (value == (int) value) {
            return "lis %1$s, %2$s\nori %1$s, %1$s, %3$s".formatted(register, value >> 16, value & 0xffff);
        }
        return constant(register, value >> Integer.SIZE)
                + "\nsldi %1$s, %1$s, 32\noris %1$s, %1$s, %2$s\nori %1$s, %1$s, %3$s"
                        .formatted(register, value >> 16 & 0xffff, value & 0xffff);
    }

    /** A loop that must keep CR7 borrows the count register instead. */
    @Override
    public String closeLoop(String counter, boolean keepsFlags, int loopBytes) {
        String count = keepsFlags ? "mtctr %1$s\naddi %1$s, %1$s, -1\n" : "addi %1$s, %1$s, -1\ncmpdi 7, %1$s, 0\n";
        String near = (keepsFlags ? "bdnz" : "bne 7,") + " 1b-%2$s";
        String far = (keepsFlags ? "bdz" : "beq 7,") + " 2f\nb 1b-%2$s\n2:";
        return ("1: " + count + (loopBytes < BRANCH_REACH ? near : far)).formatted(counter, loopBytes);
    }

    @Override
    public String stackPointer() {
        return "1";
    }

    @Override
    public List<Kept> kept() {
        return Stream.of(
                        Kept.all("std", "ld", "%s, {0}(1)", IntStream.concat(IntStream.of(2), IntStream.range(13, 32))),
                        Kept.all("stfd", "lfd", "%s, {0}(1)", IntStream.range(14, 32)),
                        Kept.all("li 12, {0}\nstvx", "li 12, {0}\nlvx", "%s, 1, 12", IntStream.range(20, 32)),
                        Stream.of(
                                new Kept("mflr 0\nstd 0, {0}(1)", "ld 0, {0}(1)\nmtlr 0"),
                                new Kept("mfcr 0\nstd 0, {0}(1)", "ld 0, {0}(1)\nmtcr 0")))
                .flatMap(kind -> kind)
                .toList();
    }

    @Override
    public String rewind(String register, int start) {
        return "clrldi %1$s, %1$s, 56\noris %1$s, %1$s, %2$s\nori %1$s, %1$s, %3$s"
                .formatted(register, start >> 16, start & 0xff00);
    }

    @Override
    public Map<Integer, String> exceptions() {
        return Map.of(26, "division by zero", 27, "underflow", 28, "overflow", 29, "invalid operation");
    }

    @Override
    public String clockName() {
        return "timebase";
    }

    /** No POWER core since POWER7 runs dependent instructions in consecutive cycles. */
    @Override
    public boolean addsInOneCycle() {
        return false;
    }

    /** A prefixed instruction faults if it crosses a line. */
    @Override
    public Optional<Bytes> paddingForLongInstructions() {
        return Optional.of(Bytes.ofHex("00000060"));
    }
}
