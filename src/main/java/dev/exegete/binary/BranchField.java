package dev.exegete.binary;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a branch keeps its distance. Assemblers leave that to the linker wherever it may shorten code, as on RISC-V and LoongArch, and
 * for a global label.
 *
 * @param bytes those of the instruction
 */
record BranchField(int bytes, List<Run> runs) {
    /** The bits of the distance from {@code high} down to {@code low}, and where the lowest stands in the instruction. */
    record Run(int high, int low, int at) {}

    private static final Map<String, BranchField> BY_RELOCATION = Map.of(
            "R_RISCV_BRANCH",
            of(4, new Run(12, 12, 31), new Run(10, 5, 25), new Run(4, 1, 8), new Run(11, 11, 7)),
            "R_RISCV_JAL",
            of(4, new Run(20, 20, 31), new Run(10, 1, 21), new Run(11, 11, 20), new Run(19, 12, 12)),
            "R_RISCV_RVC_BRANCH",
            of(2, new Run(8, 8, 12), new Run(4, 3, 10), new Run(7, 6, 5), new Run(2, 1, 3), new Run(5, 5, 2)),
            "R_RISCV_RVC_JUMP",
            of(
                    2,
                    new Run(11, 11, 12),
                    new Run(4, 4, 11),
                    new Run(9, 8, 9),
                    new Run(10, 10, 8),
                    new Run(6, 6, 7),
                    new Run(7, 7, 6),
                    new Run(3, 1, 3),
                    new Run(5, 5, 2)),
            "R_LARCH_B16",
            of(4, new Run(17, 2, 10)),
            "R_LARCH_B21",
            of(4, new Run(22, 18, 0), new Run(17, 2, 10)),
            "R_LARCH_B26",
            of(4, new Run(27, 18, 0), new Run(17, 2, 10)),
            "R_AARCH64_JUMP26",
            of(4, new Run(27, 2, 0)),
            "R_AARCH64_CONDBR19",
            of(4, new Run(20, 2, 5)),
            "R_AARCH64_TSTBR14",
            of(4, new Run(15, 2, 5)));

    /** The run with the sign comes first. */
    private static BranchField of(int bytes, Run... runs) {
        return new BranchField(bytes, List.of(runs));
    }

    static Optional<BranchField> of(String relocation) {
        return Optional.ofNullable(BY_RELOCATION.get(relocation));
    }

    boolean fits(long distance) {
        long reach = 1L << runs.getFirst().high;
        return distance >= -reach && distance < reach;
    }

    /** An instruction that is cut off stays as it is. */
    void fill(ByteBuffer code, int offset, long distance) {
        if (offset + bytes > code.capacity()) {
            return;
        }
        int word = bytes == Short.BYTES ? code.getShort(offset) : code.getInt(offset);
        for (Run run : runs) {
            int mask = (1 << (run.high - run.low + 1)) - 1;
            word = (word & ~(mask << run.at)) | (((int) (distance >> run.low) & mask) << run.at);
        }
        if (bytes == Short.BYTES) {
            code.putShort(offset, (short) word);
        } else {
            code.putInt(offset, word);
        }
    }
}
