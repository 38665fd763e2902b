package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The general registers of a stopped thread as ptrace gives them, and how to have it make system calls. */
public interface ThreadCode {
    enum Call {
        MMAP,
        MPROTECT,
        CLONE,
        CLOSE_RANGE,
        SETSID,
        READ,
        READ_AT,
        WRITE,
        WRITE_AT
    }

    /**
     * Code that forks a thread unseen. It clones a helper that shares its memory and sends no signal, waits for that, and goes on
     * with the registers and the blocked signals that it had. The helper clones another, whose time the thread is not charged for, that one clones the copy, and all exit. So it is harmless if its tracer dies at any point.
     *
     * @param entry with {@code gate}, which makes a system call, an address within it
     */
    record Fork(Bytes code, long entry, long gate) {}

    /** What ptrace gives for one type of note. */
    record RegisterSet(int type, Bytes content) {}

    /** A stopped thread, beyond its general registers. */
    interface Stopped {
        /** The first so many bytes. Empty if the kernel or the CPU has no such set. */
        Optional<Bytes> registerSet(int type, int bytes);

        /** Of its memory. */
        long word(long address);
    }

    /** The sets to write after a system call, in order, to leave no trace of it. Empty if the thread has state that cannot be put back. */
    Optional<List<RegisterSet>> others(Stopped thread);

    /** The most bytes of a {@link Fork} for a thread with these. */
    int forkBytes(List<RegisterSet> others);

    /** The most bytes of one that restores only general registers. */
    int FORK_BYTES = 256;

    /** {@code flags} are added to those of each clone. */
    Fork fork(long at, long[] registers, List<RegisterSet> others, long blockedSignals, int flags);

    /** Loads what {@link #fork} needs, so that no thread is kept stopped for that. */
    void prepare();

    /** Whether these are the registers of a thread of this instruction set, and not of its 32-bit mode. */
    boolean isOwn(long[] registers);

    /** By the fields of a thread's status: whether its returns are checked against a stack that translated code cannot write. */
    boolean hasShadowStack(Map<String, String> status);

    long programCounter(long[] registers);

    /** The same registers, going on at another place. */
    long[] at(long[] registers, long place);

    /** The address of the trap that has just stopped it. */
    long trap(long[] registers);

    /** What addresses of a thread's own data are relative to. */
    long threadPointer(long[] registers, List<RegisterSet> others);

    /** In the order of {@link SampledRegisters}. */
    List<Long> sampled(long[] registers);

    /** Whether it was stopped in a system call or on its way out of one, and not in its own code. */
    boolean isInCall(long[] registers, Stopped thread);

    /** The same, with a call that only the stop has made fail set to begin again, where the registers allow that. */
    long[] restarting(long[] registers);

    long[] calling(long[] registers, long gate, Call call, long... arguments);

    long result(long[] registers);

    /** The call that it is about to make, if it is one of these. */
    Optional<Call> call(long[] registers);

    long argument(long[] registers, int nth);

    /** The same registers as the kernel leaves them after a call, whose next instruction is at {@code next}. It goes on after the trap that stood for the call. */
    long[] answered(long[] registers, long result, long next);

    /** The flag of mmap for memory that generated code can address from anywhere. */
    int lowMemory();
}
