package dev.exegete.isa.riscv;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.LoopAssembly;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.llvm.Tables;
import java.util.List;
import java.util.Optional;

/** What a loop on RISC-V is run with. {@code compressed} says whether the CPU has instructions of two bytes. */
record RvLoopAssembly(boolean compressed, boolean doubles) implements LoopAssembly {
    static final Code.Patch JUMP = (word, here, target) -> {
        int distance = (int) (target - here);
        return word
                | (distance >> 20 & 1) << 31
                | (distance >> 1 & 0x3ff) << 21
                | (distance >> 11 & 1) << 20
                | (distance & 0xff000);
    };

    /** In pairs of opposites. */
    private static final List<String> CONDITIONS = List.of("beq", "bne", "blt", "bge", "ble", "bgt");

    /** No instruction of a user's program waits for more than memory. */
    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MULTIPLY -> "mul {0}, {0}, {1}";
            case HIGH_BITS -> "srli {0}, {0}, 24\nandi {0}, {0}, {1}";
            case ADDRESS_OF -> "lla {0}, {1}";
            case COPY -> "ori {0}, {1}, 0";
            case CALL -> "jal {0}";
            case JUMP_IF_NOT_ZERO -> "bnez {0}, {1}";
            case WAIT -> "fence";
            case OPEN_JUMP -> ".4byte 0x6f";
        };
    }

    @Override
    public Code.Patch jump() {
        return JUMP;
    }

    @Override
    public String zero() {
        return "zero";
    }

    @Override
    public String opposite(String mnemonic) {
        return CONDITIONS.get(CONDITIONS.indexOf(mnemonic.substring(0, 3)) ^ 1) + mnemonic.substring(3);
    }

    @Override
    public int reach() {
        return RvAssembly.BRANCH_REACH;
    }

    @Override
    public String uncompressed(String text) {
        return ".option push\n.option norvc\n" + text + "\n.option pop";
    }

    @Override
    public int shortest() {
        return compressed ? Short.BYTES : Integer.BYTES;
    }

    @Override
    public String displaced(Instance instance, long displacement) {
        return instance.text().replaceFirst("-?\\d*\\(", displacement + "(");
    }

    @Override
    public Optional<String> cleared(RiscBank file, String register) {
        if (file.kind() != RiscBank.Kind.VECTOR) {
            return Optional.empty();
        }
        String move = doubles ? "fmv.d.x " : "fmv.w.x ";
        return Optional.of(register.startsWith("v") ? "vmv.v.i " + register + ", 0" : move + register + ", zero");
    }

    @Override
    public Optional<RegisterValue> flushing(Tables tables) {
        return Optional.empty();
    }
}
