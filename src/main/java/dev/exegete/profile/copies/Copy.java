package dev.exegete.profile.copies;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.ThreadCode;
import dev.exegete.linux.Libc;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.linux.Tracee;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stopped process that is a copy of one thread of the program. Only the JVM thread that made it may use it, and it ends with that one. */
final class Copy implements AutoCloseable {
    /** Makes a clone the child of its maker's parent. */
    static final int CLONE_PARENT = 0x8000;

    /** A multiple of every page size. */
    static final int GRANULE = 1 << 16;

    /** The memory that generated code has for itself and its data. */
    static final int WORKSPACE_BYTES = 64 << 20;

    private static final int PROT_READ = 1;
    private static final int PROT_EXEC = 4;
    private static final int PROT_ALL = 7;

    /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE. */
    private static final int FRESH = 0x4022;

    private static final int MAP_FIXED_NOREPLACE = 0x100000;

    /** The registers that the thread had, and as {@code gate} an instruction that makes a system call. */
    @SuppressWarnings("ArrayRecordComponent")
    record Origin(long gate, long[] registers, List<ThreadCode.RegisterSet> others) {}

    private final Tracee process;
    private final ProcessMemory memory;
    private final ThreadCode threads;
    private final Copies all;
    private final Origin origin;

    /** Whether it has run since its last system call, which may have changed more than the general registers. */
    private boolean resumed;

    private long workspace;
    private @Nullable Tracee born;

    Copy(Tracee process, ThreadCode threads, Copies all, Origin origin) throws IOException {
        this.process = process;
        this.threads = threads;
        this.all = all;
        this.origin = origin;
        try {
            memory = new ProcessMemory(process.id());
        } catch (IOException e) {
            all.kill(process);
            throw e;
        }
    }

    int id() {
        return process.id();
    }

    ProcessMemory memory() {
        return memory;
    }

    long[] start() {
        return origin.registers.clone();
    }

    long threadPointer() {
        return threads.threadPointer(origin.registers, origin.others);
    }

    long workspace() {
        return workspace;
    }

    /** While it has the program's files, a pipe that the program closes stays open. */
    void closeFiles() throws IOException {
        if (call(ThreadCode.Call.CLOSE_RANGE, 0, Integer.MAX_VALUE, 0) < 0) {
            throw new Skipped("a copy cannot close its files, which takes Linux 5.9");
        }
    }

    /** Takes away every other way to affect the program or be affected with it, and maps the workspace. */
    void isolate() throws IOException {
        require(call(ThreadCode.Call.SETSID), "leave its session");
        Files.writeString(Path.of("/proc/" + id() + "/oom_score_adj"), "1000");
        for (Mapping mapping : Mapping.of(id())) {
            if (mapping.isShared()) {
                protect(mapping.start(), mapping.end() - mapping.start(), harmlessAccess(mapping));
            }
        }
        workspace = map(0, WORKSPACE_BYTES, threads.lowMemory());
    }

    /** Even a read can act on a device. */
    private static int harmlessAccess(Mapping shared) {
        if (shared.isDevice() || !shared.permissions().startsWith("r")) {
            return 0;
        }
        return shared.isExecutable() ? PROT_READ | PROT_EXEC : PROT_READ;
    }

    void protect(long address, long bytes, int access) throws IOException {
        require(call(ThreadCode.Call.MPROTECT, address, bytes, access), "protect its memory");
    }

    /** Maps one granule for code, as near to an address as there is room. */
    long mapNear(long address) throws IOException {
        List<Mapping> mappings = Mapping.of(id());
        long nearest = mappings.stream()
                .flatMap(each -> Stream.of((each.start() & -GRANULE) - GRANULE, (each.end() + GRANULE - 1) & -GRANULE))
                .filter(free -> free >= GRANULE
                        && mappings.stream().allMatch(each -> each.end() <= free || each.start() >= free + GRANULE))
                .min(Comparator.comparingLong(free -> Math.abs(free - address)))
                .orElseThrow();
        return map(nearest, GRANULE, MAP_FIXED_NOREPLACE);
    }

    private long map(long address, long bytes, int flags) throws IOException {
        return require(
                call(ThreadCode.Call.MMAP, address, bytes, PROT_ALL, FRESH | flags, -1, 0), "map memory for code");
    }

    /** Another in the same state, if this one has not run. */
    Copy fork() throws IOException {
        require(call(ThreadCode.Call.CLONE, CLONE_PARENT, 0), "fork");
        Copy other = new Copy(requireNonNull(born), threads, all, origin);
        other.workspace = workspace;
        return other;
    }

    /** Runs the program's code or a translation. Gives the registers at a trap; empty after a system call, a fault or too long a run. */
    Optional<long[]> run(long[] registers) throws IOException {
        if (!resumed) {
            process.set(origin.others);
            resumed = true;
        }
        process.set(registers);
        boolean trapped = all.run(process) == Tracee.Stop.SIGNAL && process.signal() == Tracee.SIGTRAP;
        return trapped ? Optional.of(process.registers()) : Optional.empty();
    }

    private long call(ThreadCode.Call call, long... arguments) throws IOException {
        resumed = false;
        process.set(threads.calling(origin.registers, origin.gate, call, arguments));
        for (int stops = 0; stops < 2; ) {
            switch (process.toNextCall()) {
                case CALL -> stops++;
                case CLONE -> born = all.adopt(process.cloned());
                case PAUSED, SUSPENDED -> {}
                case SIGNAL -> throw new EOFException("a signal for the program has reached its copy");
            }
        }
        return threads.result(process.registers());
    }

    private static long require(long result, String what) throws Skipped {
        if (result < 0) {
            throw new Skipped("a copy cannot " + what + ": " + Libc.cause(result));
        }
        return result;
    }

    @Override
    public void close() throws IOException {
        all.kill(process);
        memory.close();
    }
}
