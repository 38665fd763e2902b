package dev.exegete.isa.aarch64;

import dev.exegete.code.Code;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.isa.risc.RiscCoreProbes;
import dev.exegete.isa.risc.RiscCoreProbes.Role;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pieces of experiments on an AArch64 core. X20 has a loop's way back and X21 its count. */
record A64Probes(Set<String> features) implements RiscCoreProbes.Description {
    private static final String UNTAKEN = "b.eq 1f\n1:\n";

    @Override
    public Map<String, Role> registers() {
        return Map.ofEntries(
                Map.entry("X0", Role.ZERO),
                Map.entry("X1", Role.ONE),
                Map.entry("X2", Role.ZERO),
                Map.entry("X3", Role.ZERO),
                Map.entry("X4", Role.CHASED),
                Map.entry("X5", Role.BASE),
                Map.entry("X6", Role.POINTER),
                Map.entry("X7", Role.MULTIPLIER),
                Map.entry("X8", Role.INCREMENT),
                Map.entry("X12", Role.BASE),
                Map.entry("X13", Role.STORED),
                Map.entry("X14", Role.ZERO),
                Map.entry("SP", Role.STACK),
                Map.entry("Q0", Role.DIVIDEND),
                Map.entry("X15", Role.LARGE),
                Map.entry("Q2", Role.ZERO),
                Map.entry("Q3", Role.ZERO),
                Map.entry("Q4", Role.DIVISOR));
    }

    /** The zero flag is clear at the top of every trip. */
    @Override
    public String entry(int trips) {
        return "mov x21, #" + trips + "\ntst x21, x21\nadr x20, #8\nb #0";
    }

    @Override
    public Code.Patch jump() {
        return A64LoopAssembly.JUMP;
    }

    @Override
    public String close(int loopBytes) {
        return "1: subs x21, x21, #1\nb.ne 1b-" + loopBytes + "\nbr x20";
    }

    @Override
    public Optional<String> text(Piece piece, int offset) {
        return Optional.ofNullable(general(piece))
                .or(() -> Optional.ofNullable(access(piece, offset)))
                .or(() -> Optional.ofNullable(vector(piece, offset)));
    }

    /** The generator's state stays in memory, so that no two runs have the same branches for a predictor to learn. */
    private static String bits(String operation) {
        return "ldr x3, [x5, #1024]\nmadd x3, x3, x7, x8\nstr x3, [x5, #1024]\n" + operation + " x3, x3, xzr";
    }

    private static @Nullable String general(Piece piece) {
        return switch (piece) {
            case OTHER_SLOW -> "udiv x15, x15, x1";
            case MOVES -> "mov x2, x0\nmov x0, x2";
            case SELF_MOVE -> "mov w0, w0";
            case MOVE -> "mov x3, x1";
            case PRODUCT -> "mul w0, w0, w0";
            case ADD_IMMEDIATE -> "add x0, x0, #1";
            case COMPARE -> "cmp w1, w0";
            case ARITHMETIC -> "adds w1, w1, w0";
            case TEST -> "tst w1, w1";
            case AND -> "ands w1, w1, w8";
            case BRANCH -> UNTAKEN;
            case FOUR_BRANCHES -> UNTAKEN.repeat(4) + "nop";
            case THREE_FUSED_BRANCHES -> ("cmp w1, w0\n" + UNTAKEN).repeat(3) + "nop";
            case NOP -> "nop";
            case JUMP -> "b 1f\n" + "nop\n".repeat(15) + "1:";
            case RANDOM_BITS -> bits("orr");
            case ZERO_BITS -> bits("and");
            case ONE_BITS -> bits("orn");
            case BRANCH_ON_BIT -> "adds x3, x3, x3\nb.cs 1f\nnop\nnop\n1:";
            default -> null;
        };
    }

    private @Nullable String access(Piece piece, int offset) {
        return switch (piece) {
            case LOAD -> "ldr w3, [x5]";
            case STORE -> "str w1, [x5, #128]";
            case CHASE -> "ldr x3, [x4]\nadd x4, x4, x3";
            case INDEXED_CHASE -> "ldr x3, [x4, x14]\nadd x4, x4, x3";
            case SCALED_CHASE -> "ldr x3, [x4, x14, lsl #3]\nadd x4, x4, x3";
            case POINTER_CHASE -> "ldr x6, [x6]";
            case LOAD_CHAIN -> "ldr x3, [x6]" + "\nldr x3, [x3]".repeat(3);
            case LATE_STORE -> "ldr x3, [x6]" + "\nldr x3, [x3]".repeat(2) + "\nstr x1, [x3, #16]";
            case FORWARD -> "str x0, [x5, #256]\nldr x0, [x5, #256]";
            case WIDER_LOAD -> "str w0, [x5, #512]\nldr x0, [x5, #512]";
            case SPILL -> "str x0, [x5, #64]";
            case RELOAD -> "ldr x0, [x5, #64]";
            case NEAR_FORWARD -> "str x0, [x5, #64]\nldr x0, [x5, #64]";
            case FORWARD_32 -> "str w0, [x5, #64]\nldr w0, [x5, #64]";
            case FORWARD_8 -> "strb w0, [x5, #64]\nldrb w0, [x5, #64]";
            case ALIASED_FORWARD -> "str x0, [x5, #64]\nldr x0, [x12, #64]";
            case INDEXED_FORWARD -> "str x0, [x5, x14, lsl #3]\nldr x0, [x5, x14, lsl #3]";
            case STACK_FORWARD -> "str x0, [sp, #8]\nldr x0, [sp, #8]";
            case PUSH_POP -> "str x0, [sp, #-16]!\nldr x0, [sp], #16";
            case LOCKED_UPDATE -> features.contains("lse") ? "ldaddal w1, w3, [x13]" : null;
            case LOAD_AT -> "ldr w3, [x5, #" + offset + "]";
            case STORE_AT -> "str x1, [x13, #" + offset + "]";
            case WORD_STORE_AT -> "str w1, [x13, #" + offset + "]";
            case BYTE_STORE_AT -> "strb w1, [x13, #" + offset + "]";
            case RELOAD_AT -> "ldr x3, [x13, #" + offset + "]";
            default -> null;
        };
    }

    private static @Nullable String vector(Piece piece, int offset) {
        return switch (piece) {
            case SLOW -> "fdiv d0, d0, d4";

            case TRANSFER -> "fmov x3, d3";
            case VECTOR_FORWARD -> "str q2, [x5, #384]\nldr q2, [x5, #384]";
            case VECTOR_LOAD_AT -> "ldr q2, [x5, #" + offset + "]";
            case VECTOR_STORE_AT -> "str q3, [x13, #" + offset + "]";
            case VECTOR_PRODUCT -> "mul v2.8h, v2.8h, v2.8h";
            case BREAKER -> "cmeq v2.4s, v2.4s, v2.4s";
            case FLOAT_PRODUCT -> "fmul v2.4s, v2.4s, v3.4s";
            case FLOAT_SUM -> "fadd v2.4s, v2.4s, v3.4s";
            case INTEGER_SUM -> "add v2.4s, v2.4s, v3.4s";
            case INTEGER_LOGIC -> "and v2.16b, v2.16b, v3.16b";
            case INTEGER_SHUFFLE -> "rev64 v2.4s, v2.4s";
            default -> null;
        };
    }
}
