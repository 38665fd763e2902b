package dev.exegete.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.engine.Machine;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Foreign;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Emulators install no filter, so this runs it as the kernel would, on the kernel's record of a call. */
class SeccompFilterTest {
    private static final int ALLOW = 0x7fff_0000;

    private static boolean allows(Abi abi, int architecture, Abi.Syscall call, long pc, long firstArgument) {
        ByteBuffer filter = abi.model()
                .wrap(SeccompFilter.of(abi, Layout.DEFAULT, List.of(5)).toArray());
        ByteBuffer record = abi.model()
                .wrap(new byte[64])
                .putInt(abi.number(call))
                .putInt(architecture)
                .putLong(pc)
                .putLong(firstArgument);
        int loaded = 0;
        for (int at = 0; ; at += Long.BYTES) {
            int operand = filter.getInt(at + 4);
            switch (filter.getShort(at)) {
                case 0x20 -> loaded = record.getInt(operand);
                case 0x15 -> at += Long.BYTES * filter.get(at + (loaded == operand ? 2 : 3));
                case 0x35 ->
                    at += Long.BYTES * filter.get(at + (Integer.compareUnsigned(loaded, operand) >= 0 ? 2 : 3));
                default -> {
                    return operand == ALLOW;
                }
            }
        }
    }

    /** The numbers are AUDIT_ARCH of each. */
    @ParameterizedTest
    @CsvSource({
        "AARCH64, c00000b7",
        "RISCV64, c00000f3",
        "POWERPC, c0000015",
        "MIPS, 00000008",
        "MIPSEL, 40000008",
        "MIPS64EL, c0000008"
    })
    void onlyTheInterpretersOwnCallsPass(Foreign target, String audit) {
        try (Machine machine = target.open()) {
            Abi abi = machine.target().abi();
            int architecture = Integer.parseUnsignedInt(audit, 16);
            long inside = Layout.DEFAULT.text() + 400;
            assertThat(allows(abi, architecture, Abi.Syscall.WRITE, inside, 1)).isTrue();
            assertThat(allows(abi, architecture, Abi.Syscall.IOCTL, inside, 5)).isTrue();
            assertThat(allows(abi, architecture, Abi.Syscall.WRITE, inside, 2)).isFalse();
            assertThat(allows(abi, architecture, Abi.Syscall.MMAP, inside, 0)).isFalse();
            assertThat(allows(abi, architecture, Abi.Syscall.WRITE, Layout.DEFAULT.kernels(), 1))
                    .isFalse();
            assertThat(allows(abi, architecture + 1, Abi.Syscall.WRITE, inside, 1))
                    .isFalse();
        }
    }
}
