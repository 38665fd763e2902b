package dev.exegete.isa;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * The numbers by which Linux knows an instruction set.
 *
 * @param largestPage the largest page size that its kernels are built with, in bytes
 * @param plainIoctl the direction bits of an ioctl request that moves no data
 */
public record Abi(
        DataModel model,
        Identity identity,
        Signals signals,
        int largestPage,
        long plainIoctl,
        Map<Syscall, Integer> syscalls) {
    /**
     * What an ELF file says about its machine.
     *
     * @param notes the content of further program headers that the kernel reads, by their type
     */
    public record Identity(int machine, int flags, Map<Integer, Bytes> notes) {}

    /**
     * How signals are delivered.
     *
     * @param pcOffset where the program counter is saved in a ucontext, as a 64-bit word
     * @param flags SA_SIGINFO, and any other {@code sa_flags} that the kernel insists on
     * @param likeIrix whether the structures have the order that MIPS took over from IRIX
     * @param renumbered the target's number for each signal whose number is not the usual one, by the usual one
     */
    public record Signals(int pcOffset, long flags, boolean likeIrix, Map<Integer, Integer> renumbered) {
        private static final long SA_SIGINFO = 4;

        public static Signals usual(int pcOffset, long extraFlags) {
            return new Signals(pcOffset, SA_SIGINFO | extraFlags, false, Map.of());
        }

        public int number(int usual) {
            return renumbered.getOrDefault(usual, usual);
        }
    }

    /** The table that newer instruction sets share. */
    public static final Map<Syscall, Integer> GENERIC_SYSCALLS =
            numbered(63, 64, 94, 222, 62, 46, 279, 134, 132, 103, 167, 261, 277, 122, 241, 29, 215);

    public enum Syscall {
        READ,
        WRITE,
        EXIT_GROUP,
        MMAP,
        LSEEK,
        FTRUNCATE,
        MEMFD_CREATE,
        RT_SIGACTION,
        SIGALTSTACK,
        SETITIMER,
        PRCTL,
        PRLIMIT,
        SECCOMP,
        SCHED_SETAFFINITY,
        PERF_EVENT_OPEN,
        IOCTL,
        MUNMAP
    }

    /** Takes the numbers in the order of {@link Syscall}. */
    public static Map<Syscall, Integer> numbered(int... numbers) {
        Map<Syscall, Integer> syscalls = new EnumMap<>(Syscall.class);
        for (Syscall call : Syscall.values()) {
            syscalls.put(call, numbers[syscalls.size()]);
        }
        return Collections.unmodifiableMap(syscalls);
    }

    public int number(Syscall call) {
        return requireNonNull(syscalls.get(call));
    }

    public Struct struct() {
        return new Struct(model);
    }
}
