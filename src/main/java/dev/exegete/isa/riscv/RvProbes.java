package dev.exegete.isa.riscv;

import dev.exegete.code.Code;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.isa.risc.RiscCoreProbes;
import dev.exegete.isa.risc.RiscCoreProbes.Role;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pieces of experiments on a RISC-V core, which are all scalar. S4 has a loop's way back and S5 its count. */
record RvProbes(Set<String> features) implements RiscCoreProbes.Description {
    private static final String UNTAKEN = "beq a1, a0, 1f\n1:\n";
    private static final int BRANCH_REACH = 4000;

    @Override
    public Map<String, Role> registers() {
        Map<String, Role> all = new HashMap<>(Map.ofEntries(
                Map.entry("X10", Role.ZERO),
                Map.entry("X11", Role.ONE),
                Map.entry("X12", Role.ZERO),
                Map.entry("X13", Role.ZERO),
                Map.entry("X14", Role.CHASED),
                Map.entry("X15", Role.BASE),
                Map.entry("X16", Role.POINTER),
                Map.entry("X17", Role.STORED),
                Map.entry("X18", Role.MULTIPLIER),
                Map.entry("X19", Role.INCREMENT),
                Map.entry("X9", Role.BASE),
                Map.entry("X22", Role.LARGE),
                Map.entry("X2", Role.STACK)));
        if (features.contains("d")) {
            all.putAll(Map.of("F0_D", Role.DIVIDEND, "F4_D", Role.DIVISOR));
        }
        return all;
    }

    /** The jump is {@code jal s4}, as a word, which no assembler compresses. */
    @Override
    public String entry(int trips) {
        return "li s5, " + trips + "\n.4byte 0xa6f";
    }

    @Override
    public Code.Patch jump() {
        return RvLoopAssembly.JUMP;
    }

    @Override
    public String close(int loopBytes) {
        String back = loopBytes < BRANCH_REACH ? "bnez s5, 1b-%s" : "beqz s5, 2f\nj 1b-%s\n2:";
        return "1: addi s5, s5, -1\n" + back.formatted(loopBytes) + "\njr s4";
    }

    @Override
    public Optional<String> text(Piece piece, int offset) {
        return Optional.ofNullable(general(piece)).or(() -> Optional.ofNullable(access(piece, offset)));
    }

    private @Nullable String with(String extension, String text) {
        return features.contains(extension) ? text : null;
    }

    /** The generator's state stays in memory, so that no two runs have the same branches for a predictor to learn. */
    private @Nullable String bits(String then) {
        return with("m", "ld a3, 1024(a5)\nmul a3, a3, s2\nadd a3, a3, s3\nsd a3, 1024(a5)\n" + then);
    }

    private @Nullable String general(Piece piece) {
        return switch (piece) {
            case SLOW -> with("d", "fdiv.d f0, f0, f4");
            case OTHER_SLOW -> with("m", "divu s6, s6, a1");
            case MOVES -> "mv a2, a0\nmv a0, a2";
            case SELF_MOVE -> "mv a0, a0";
            case MOVE -> "mv a3, a1";
            case PRODUCT -> with("m", "mulw a0, a0, a0");
            case ADD_IMMEDIATE -> "addi a0, a0, 1";
            case COMPARE -> "sltu a3, a0, a1";
            case ARITHMETIC -> "add a1, a1, a0";
            case FOUR_BRANCHES -> UNTAKEN.repeat(4) + "nop";
            case NOP -> "nop";
            // Words, as in the entry: a jump over 60 bytes, and NOPs.
            case JUMP -> ".4byte 0x0400006f\n.fill 15, 4, 0x13";
            case RANDOM_BITS -> bits("ori a3, a3, 0");
            case ZERO_BITS -> bits("andi a3, a3, 0");
            case ONE_BITS -> bits("ori a3, a3, -1");
            // Some cores turn a branch over one instruction into a condition of it.
            case BRANCH_ON_BIT -> "bltz a3, 1f\nnop\nnop\n1: slli a3, a3, 1";
            default -> null;
        };
    }

    private @Nullable String access(Piece piece, int offset) {
        return switch (piece) {
            case LOAD -> "lw a3, 0(a5)";
            case STORE -> "sw a1, 128(a5)";
            case CHASE -> "ld a3, 0(a4)\nadd a4, a4, a3";
            case POINTER_CHASE -> "ld a6, 0(a6)";
            case LOAD_CHAIN -> "ld a3, 0(a6)" + "\nld a3, 0(a3)".repeat(3);
            case LATE_STORE -> "ld a3, 0(a6)" + "\nld a3, 0(a3)".repeat(2) + "\nsd a1, 16(a3)";
            case FORWARD -> "sd a0, 256(a5)\nld a0, 256(a5)";
            case WIDER_LOAD -> "sw a0, 512(a5)\nld a0, 512(a5)";
            case SPILL -> "sd a0, 64(a5)";
            case RELOAD -> "ld a0, 64(a5)";
            case NEAR_FORWARD -> "sd a0, 64(a5)\nld a0, 64(a5)";
            case FORWARD_32 -> "sw a0, 64(a5)\nlw a0, 64(a5)";
            case FORWARD_8 -> "sb a0, 64(a5)\nlbu a0, 64(a5)";
            case ALIASED_FORWARD -> "sd a0, 64(a5)\nld a0, 64(s1)";
            case STACK_FORWARD -> "sd a0, 8(sp)\nld a0, 8(sp)";
            case LOCKED_UPDATE -> with("a", "amoadd.w.aqrl a3, a1, (a7)");
            case LOAD_AT -> "lw a3, " + offset + "(a5)";
            case STORE_AT -> "sd a1, " + offset + "(a7)";
            case WORD_STORE_AT -> "sw a1, " + offset + "(a7)";
            case BYTE_STORE_AT -> "sb a1, " + offset + "(a7)";
            case RELOAD_AT -> "ld a3, " + offset + "(a7)";
            default -> null;
        };
    }
}
