package dev.exegete.isa;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Locale;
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
    public static final Map<Syscall, Integer> GENERIC_SYSCALLS = syscalls("""
            read=63 write=64 exit_group=94 mmap=222 lseek=62 ftruncate=46 memfd_create=279
            rt_sigaction=134 sigaltstack=132 setitimer=103 prctl=167 prlimit=261 seccomp=277
            sched_setaffinity=122 perf_event_open=241 ioctl=29 munmap=215
            """);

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

    /** Takes a {@code name=number} for every {@link Syscall}, with white space between them. */
    public static Map<Syscall, Integer> syscalls(String table) {
        Map<Syscall, Integer> numbers = new EnumMap<>(Syscall.class);
        for (String entry : table.strip().split("\\s+", -1)) {
            String[] parts = entry.split("=", 2);
            numbers.put(Syscall.valueOf(parts[0].toUpperCase(Locale.ROOT)), Integer.valueOf(parts[1]));
        }
        if (numbers.size() < Syscall.values().length) {
            throw new IllegalArgumentException("a system call is missing from " + table);
        }
        return Collections.unmodifiableMap(numbers);
    }

    public int number(Syscall call) {
        return requireNonNull(syscalls.get(call));
    }

    public Struct struct() {
        return new Struct(model);
    }
}
