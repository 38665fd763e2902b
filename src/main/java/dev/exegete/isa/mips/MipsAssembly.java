package dev.exegete.isa.mips;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.risc.Assembly;
import dev.exegete.llvm.DataModel;
import dev.exegete.measurement.Idiom;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The harness's assembly for MIPS. The assembler fills delay slots. */
record MipsAssembly(DataModel model, boolean msa) implements Assembly {
    private static final int BRANCH_REACH = 131_000;

    @Override
    public String pattern(Operation operation) {
        String wide = model.isWide() ? "d" : "";
        return switch (operation) {
            case LOAD -> (model.isWide() ? "ld" : "lw") + " {0}, {2}({1})";
            case STORE -> (model.isWide() ? "sd" : "sw") + " {0}, {2}({1})";
            case ADD_CONSTANT -> wide + "addiu {0}, {0}, {1}";
            case ADD -> wide + "addu {0}, {0}, {1}";
            case SUBTRACT -> wide + "subu {0}, {0}, {1}";
            case JUMP -> "b {0}";
            case JUMP_IF_POSITIVE -> "bgtz {0}, {1}";
            case JUMP_TO -> "jr {0}";
            // The kernel reports an error in $7, and leaves the errno positive.
            case SYSTEM_CALL -> arguments() + "syscall\nbeqz $7, 1f\n" + wide + "subu $2, $0, $2\n1: move $16, $2";
            case READ_CLOCK -> "sync\nehb\nrdhwr $16, $2\nehb";
            case DRAIN_STORES -> "sync";
            // MIPS has the code and the errno the other way round.
            case SIGNAL_ARGUMENTS -> "lw $16, 4($5)\nsw $16, 8($5)\nmove $16, $4\nmove $17, $5\nmove $18, $6";
        };
    }

    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MOVE -> "move {0}, {1}";
            case RETURN -> "jr $31";
            case TAKE_STATUS ->
                "cfc1 {0}, $31\nctc1 $0, $31" + (msa ? "\ncfcmsa {1}, $1\nor {0}, {0}, {1}\nctcmsa $1, $0" : "");
        };
    }

    /** In o32 the last two are on the stack, side by side; the high half of a word makes room. */
    private String arguments() {
        if (model.isWide()) {
            return "ld $2, 0($17)\nld $4, 8($17)\nld $5, 16($17)\nld $6, 24($17)\nld $7, 32($17)\nld $8, 40($17)\nld $9, 48($17)\n";
        }
        return "addiu $17, $17, " + model.lowOffset()
                + "\nlw $2, 0($17)\nlw $4, 8($17)\nlw $5, 16($17)\nlw $6, 24($17)\nlw $7, 32($17)\nlw $8, 40($17)\nsw $8, 44($17)\naddiu $29, $17, 28\n";
    }

    @Override
    public String constant(String register, long value) {
        return model.isWide() ? "dli " + register + ", " + value : "li " + register + ", " + (int) value;
    }

    @Override
    public String closeLoop(String counter, boolean keepsFlags, int loopBytes) {
        if (loopBytes > BRANCH_REACH) {
            throw new BadInputException("its loop of " + loopBytes + " bytes is longer than a MIPS branch reaches");
        }
        return "1: %3$saddiu %1$s, %1$s, -1\nbnez %1$s, 1b-%2$s"
                .formatted(counter, loopBytes, model.isWide() ? "d" : "");
    }

    @Override
    public String stackPointer() {
        return "$29";
    }

    @Override
    public List<Kept> kept() {
        String word = model.isWide() ? "d" : "w";
        IntStream general = IntStream.concat(IntStream.range(16, 24), IntStream.of(28, 30, 31));
        IntStream floats = model.isWide() ? IntStream.range(24, 32) : IntStream.of(20, 22, 24, 26, 28, 30);
        return Stream.concat(
                        Kept.all("s" + word, "l" + word, "$%s, {0}($29)", general),
                        Kept.all("sdc1", "ldc1", "$f%s, {0}($29)", floats))
                .toList();
    }

    @Override
    public String rewind(String register, int start) {
        return "andi %1$s, %1$s, 1\nsrl %1$s, %1$s, 1\nori %1$s, %1$s, %2$s\nsll %1$s, %1$s, 16\nori %1$s, %1$s, %3$s"
                .formatted(register, start >> 16, start & 0xffff);
    }

    @Override
    public Map<Integer, String> exceptions() {
        return Map.of(3, "underflow", 4, "overflow", 5, "division by zero", 6, "invalid operation");
    }

    @Override
    public String clockName() {
        return "rdhwr";
    }

    /** The 74K and 1074K take two cycles, and LLVM has no name that tells them from other cores. */
    @Override
    public boolean addsInOneCycle() {
        return false;
    }
}
