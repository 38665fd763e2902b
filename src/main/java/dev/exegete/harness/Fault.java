package dev.exegete.harness;

import dev.exegete.measurement.Trial;

/** A signal that stopped measured code, with the {@code si_code} and {@code si_addr} that came with it. */
public record Fault(int signal, int code, long address, long pc) {
    static final int ILLEGAL = 4;
    static final int TRAP = 5;
    static final int BUS = 7;
    static final int ARITHMETIC = 8;
    static final int SEGMENTATION = 11;
    static final int CPU_TIME = 27;
    static final int SYSTEM_CALL = 31;

    private static final int UNMAPPED = 1;
    private static final int FROM_KERNEL = 128;

    public boolean isDeadline() {
        return signal == CPU_TIME;
    }

    /** Whether mapping a page at {@link #address} would let the code go on. */
    public boolean isUnmappedData() {
        return signal == SEGMENTATION && code == UNMAPPED && address != pc;
    }

    /** Whether an address was unusable in a way that other register values might avoid. */
    public boolean isMemory() {
        return signal == SEGMENTATION || signal == BUS;
    }

    public boolean isArithmetic() {
        return signal == ARITHMETIC;
    }

    public String describe() {
        String at = " at address 0x" + Long.toHexString(address);
        String cause = code == UNMAPPED ? "unmapped memory" : "access not allowed";
        return switch (signal) {
            case ILLEGAL -> "SIGILL (illegal instruction)" + at;
            case TRAP -> "SIGTRAP (breakpoint or trace) at address 0x" + Long.toHexString(pc);
            case BUS -> code == FROM_KERNEL ? "SIGBUS (invalid stack address)" : "SIGBUS (bus error)" + at;
            case ARITHMETIC -> "SIGFPE (division by zero, overflow or unmasked exception)" + at;
            case SEGMENTATION ->
                code == FROM_KERNEL
                        ? "SIGSEGV (privileged instruction, or misaligned or non-canonical address)"
                        : "SIGSEGV (" + cause + ")" + at;
            case SYSTEM_CALL -> "SIGSYS (measured code may not make system calls)" + at;
            default -> "signal " + signal;
        };
    }

    /** What results keep of it. The kernel gives no address with a general protection fault. */
    public Trial.Crash crash() {
        return new Trial.Crash(signal, isMemory() && code != FROM_KERNEL ? address : null);
    }
}
