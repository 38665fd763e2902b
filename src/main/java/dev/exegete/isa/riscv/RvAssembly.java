package dev.exegete.isa.riscv;

import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.risc.Assembly;
import dev.exegete.isa.risc.LoopAssembly;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The harness's assembly for RISC-V 64. {@code floats} says whether the CPU has floating-point state. */
record RvAssembly(boolean floats, boolean doubles) implements Assembly {
    static final int BRANCH_REACH = 4000;

    /** The start of a pass multiplies. */
    @Override
    public Optional<LoopAssembly> loops(Set<String> features) {
        return features.contains("m") || features.contains("zmmul")
                ? Optional.of(new RvLoopAssembly(features.contains("c") || features.contains("zca"), doubles))
                : Optional.empty();
    }

    @Override
    public String pattern(Operation operation) {
        return switch (operation) {
            case LOAD -> "ld {0}, {2}({1})";
            case STORE -> "sd {0}, {2}({1})";
            case ADD_CONSTANT -> "addi {0}, {0}, {1}";
            case ADD -> "add {0}, {0}, {1}";
            case SUBTRACT -> "sub {0}, {0}, {1}";
            case JUMP -> "j {0}";
            case JUMP_IF_POSITIVE -> "bgtz {0}, {1}";
            case JUMP_TO -> "jr {0}";
            case SYSTEM_CALL ->
                "ld a7, 0(x7)\nld a0, 8(x7)\nld a1, 16(x7)\nld a2, 24(x7)\nld a3, 32(x7)\nld a4, 40(x7)\nld a5, 48(x7)\necall\nmv x6, a0";
            // A fence counts reading a CSR as device input.
            case READ_CLOCK -> "fence\nrdtime x6\nfence";
            case DRAIN_STORES -> "fence";
            case SIGNAL_ARGUMENTS -> "mv x6, a0\nmv x7, a1\nmv x28, a2";
        };
    }

    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MOVE -> "mv {0}, {1}";
            case RETURN -> "ret";
            case TAKE_STATUS -> floats ? "csrrw {0}, fcsr, zero" : "li {0}, 0";
        };
    }

    @Override
    public String constant(String register, long value) {
        return "li " + register + ", " + value;
    }

    @Override
    public String closeLoop(String counter, boolean keepsFlags, int loopBytes) {
        String back = loopBytes < BRANCH_REACH ? "bnez %1$s, 1b-%2$s" : "beqz %1$s, 2f\nj 1b-%2$s\n2:";
        return ("1: addi %1$s, %1$s, -1\n" + back).formatted(counter, loopBytes);
    }

    @Override
    public String stackPointer() {
        return "sp";
    }

    @Override
    public List<Kept> kept() {
        String size = doubles ? "d" : "w";
        return Stream.of(
                        Kept.all("sd", "ld", "x%s, {0}(sp)", IntStream.of(1, 3, 4)),
                        Kept.all("sd", "ld", "s%s, {0}(sp)", IntStream.range(0, 12)),
                        Kept.all("fs" + size, "fl" + size, "fs%s, {0}(sp)", IntStream.range(0, floats ? 12 : 0)))
                .flatMap(kind -> kind)
                .toList();
    }

    /** There is no register to spare, so the start is shifted in eleven bits at a time. */
    @Override
    public String rewind(String register, int start) {
        return "andi %1$s, %1$s, 1\nsrli %1$s, %1$s, 1\nori %1$s, %1$s, %2$s\nslli %1$s, %1$s, 11\nori %1$s, %1$s, %3$s\nslli %1$s, %1$s, 11\nori %1$s, %1$s, %4$s"
                .formatted(register, start >> 22, start >> 11 & 0x7ff, start & 0x7ff);
    }

    @Override
    public Map<Integer, String> exceptions() {
        return Map.of(1, "underflow", 2, "overflow", 3, "division by zero", 4, "invalid operation");
    }

    @Override
    public String clockName() {
        return "rdtime";
    }

    @Override
    public boolean addsInOneCycle() {
        return true;
    }
}
