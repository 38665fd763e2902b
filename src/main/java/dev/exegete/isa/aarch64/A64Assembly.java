package dev.exegete.isa.aarch64;

import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.risc.Assembly;
import dev.exegete.isa.risc.LoopAssembly;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The harness's assembly for AArch64. Its loop never touches the flags. */
final class A64Assembly implements Assembly {
    @Override
    public String pattern(Operation operation) {
        return switch (operation) {
            case LOAD -> "ldr {0}, [{1}, #{2}]";
            case STORE -> "str {0}, [{1}, #{2}]";
            case ADD_CONSTANT -> "add {0}, {0}, #{1}";
            case ADD -> "add {0}, {0}, {1}";
            case SUBTRACT -> "sub {0}, {0}, {1}";
            case JUMP -> "b {0}";
            case JUMP_IF_POSITIVE -> "cmp {0}, #0\nb.gt {1}";
            case JUMP_TO -> "br {0}";
            case SYSTEM_CALL ->
                "ldp x8, x0, [x10]\nldp x1, x2, [x10, #16]\nldp x3, x4, [x10, #32]\nldr x5, [x10, #48]\nsvc #0\nmov x9, x0";
            case READ_CLOCK -> "isb\nmrs x9, cntvct_el0\nisb";
            case DRAIN_STORES -> "dsb ish";
            case SIGNAL_ARGUMENTS -> "mov w9, w0\nmov x10, x1\nmov x11, x2";
        };
    }

    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MOVE -> "mov {0}, {1}";
            case RETURN -> "ret";
            case TAKE_STATUS -> "mrs {0}, fpsr\nmsr fpsr, xzr\nmsr fpcr, xzr";
        };
    }

    /** Sixteen bits at a time. */
    @Override
    public String constant(String register, long value) {
        StringJoiner code = new StringJoiner("\n").add("movz " + register + ", #" + (value & 0xffff));
        for (int shift = 16; shift < Long.SIZE; shift += 16) {
            long part = value >>> shift & 0xffff;
            if (part != 0) {
                code.add("movk " + register + ", #" + part + ", lsl #" + shift);
            }
        }
        return code.toString();
    }

    @Override
    public String closeLoop(String counter, boolean keepsFlags, int loopBytes) {
        return "1: sub %1$s, %1$s, #1\ncbnz %1$s, 1b-%2$s".formatted(counter, loopBytes);
    }

    @Override
    public Optional<LoopAssembly> loops(Set<String> features) {
        return Optional.of(new A64LoopAssembly());
    }

    @Override
    public String stackPointer() {
        return "sp";
    }

    @Override
    public List<Kept> kept() {
        return Stream.concat(
                        Kept.all("str", "ldr", "x%s, [sp, #{0}]", IntStream.rangeClosed(18, 30)),
                        Kept.all("str", "ldr", "d%s, [sp, #{0}]", IntStream.rangeClosed(8, 15)))
                .toList();
    }

    @Override
    public String rewind(String register, int start) {
        return "and %1$s, %1$s, #0xff\nmovk %1$s, #%2$s, lsl #16\nadd %1$s, %1$s, #%3$s, lsl #12\nadd %1$s, %1$s, #%4$s"
                .formatted(register, start >> 16, start >> 12 & 0xf, start & 0xf00);
    }

    @Override
    public Map<Integer, String> exceptions() {
        return Map.of(
                0, "invalid operation", 1, "division by zero", 2, "overflow", 3, "underflow", 7, "denormal operand");
    }

    @Override
    public String clockName() {
        return "cntvct";
    }

    @Override
    public boolean addsInOneCycle() {
        return true;
    }
}
