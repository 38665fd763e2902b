package dev.exegete.harness;

import dev.exegete.isa.Abi;
import dev.exegete.isa.Struct;
import dev.exegete.llvm.Bytes;
import java.util.List;

/**
 * The BPF program that confines a process. Only the interpreter may make system calls, and since measured code could
 * jump into the interpreter, only the few harmless ones that it needs. Any other raises SIGSYS.
 */
final class SeccompFilter {
    private static final int LOAD = 0x20;
    private static final int JUMP_IF_EQUAL = 0x15;
    private static final int JUMP_IF_AT_LEAST = 0x35;
    private static final int RETURN = 0x06;
    private static final int ALLOW = 0x7fff_0000;
    private static final int TRAP = 0x0003_0000;
    private static final int WIDE = 0x8000_0000;
    private static final int LITTLE_ENDIAN = 0x4000_0000;

    // Offsets in struct seccomp_data.
    private static final int NUMBER = 0;
    private static final int ARCHITECTURE = 4;
    private static final int PC = 8;
    private static final int FIRST_ARGUMENT = 16;

    private final Struct code;

    /** Where the low half of a 64-bit field starts. */
    private final int low;

    private SeccompFilter(Abi abi) {
        this.code = abi.struct();
        this.low = abi.model().isBigEndian() ? Integer.BYTES : 0;
    }

    /** {@code counters} are the files of the counter groups, which it may switch and read. */
    static Bytes of(Abi abi, Layout layout, List<Integer> counters) {
        SeccompFilter filter = new SeccompFilter(abi);
        int kind = abi.model().isWide() ? WIDE : 0;
        kind |= abi.model().isBigEndian() ? 0 : LITTLE_ENDIAN;
        filter.trapUnless(
                ARCHITECTURE, JUMP_IF_EQUAL, true, kind | abi.identity().machine());
        filter.trapUnless(PC + Integer.BYTES - filter.low, JUMP_IF_EQUAL, true, 0);
        filter.trapUnless(PC + filter.low, JUMP_IF_AT_LEAST, true, (int) layout.text());
        filter.trapUnless(PC + filter.low, JUMP_IF_AT_LEAST, false, (int) layout.kernels());
        filter.allow(abi.number(Abi.Syscall.READ), 0);
        filter.allow(abi.number(Abi.Syscall.WRITE), 1);
        filter.allow(abi.number(Abi.Syscall.EXIT_GROUP), 0);
        filter.allow(abi.number(Abi.Syscall.SCHED_SETAFFINITY), 0);
        filter.allow(abi.number(Abi.Syscall.SETITIMER), 2);
        for (int file : counters) {
            filter.allow(abi.number(Abi.Syscall.IOCTL), file);
            filter.allow(abi.number(Abi.Syscall.READ), file);
        }
        filter.emit(RETURN, 0, 0, TRAP);
        return filter.code.bytes();
    }

    private void trapUnless(int field, int test, boolean outcome, int value) {
        emit(LOAD, 0, 0, field);
        int skippedIfTrue = outcome ? 1 : 0;
        emit(test, skippedIfTrue, 1 - skippedIfTrue, value);
        emit(RETURN, 0, 0, TRAP);
    }

    private void allow(int call, int firstArgument) {
        emit(LOAD, 0, 0, NUMBER);
        emit(JUMP_IF_EQUAL, 0, 3, call);
        emit(LOAD, 0, 0, FIRST_ARGUMENT + low);
        emit(JUMP_IF_EQUAL, 0, 1, firstArgument);
        emit(RETURN, 0, 0, ALLOW);
    }

    private void emit(int operation, int skipIfTrue, int skipIfFalse, int operand) {
        code.int16(operation).int8(skipIfTrue).int8(skipIfFalse).int32(operand);
    }
}
