package dev.exegete.profile.copies;

import dev.exegete.isa.ThreadCode;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.linux.ProcessStatus;
import dev.exegete.linux.Tracee;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Makes a {@link Copy} of a running thread, which then goes on as if nothing had happened. At each step the thread is left so that it
 * comes back to its own code by itself, should Exegete be killed there.
 */
final class Forking {
    /** Where a restartable sequence says that it is running, from the start of its area. */
    private static final int CRITICAL_SECTION = 8;

    private static final long ALL_SIGNALS = -1;

    private final ThreadCode threads;
    private final Copies all;

    Forking(ThreadCode threads, Copies all) {
        this.threads = threads;
        this.all = all;
        threads.prepare();
    }

    /** What must be known before a thread is stopped. */
    record Plan(int tid, List<Mapping> mappings, boolean isOurChild) {}

    /** Throws {@link Skipped} if a fork could harm the thread. */
    Plan plan(int tid) throws IOException {
        ProcessStatus thread = ProcessStatus.of(tid);
        long self = ProcessHandle.current().pid();
        ProcessStatus own = ProcessStatus.of((int) self);
        checkUnfiltered(thread, own);
        if (thread.words("NSpid").size() != own.words("NSpid").size()) {
            throw new Skipped("a process is in another PID namespace, whose first process would see a copy");
        }
        if (thread.number("TracerPid") != 0) {
            throw new Skipped("a process is being traced already");
        }
        if (threads.hasShadowStack(thread.fields())) {
            throw new Skipped("a process has a shadow stack");
        }
        if (ProcessStatus.ofMemory().number("MemAvailable") < 2 * thread.number("RssAnon")) {
            throw new Skipped("too little memory is free for a copy");
        }
        return new Plan(tid, Mapping.of(tid), thread.number("PPid") == self);
    }

    private static void checkUnfiltered(ProcessStatus thread, ProcessStatus own) throws Skipped {
        if (Stream.of("Seccomp", "Seccomp_filters").anyMatch(field -> thread.number(field) != own.number(field))) {
            throw new Skipped("a process has a seccomp filter, which might kill it for a fork");
        }
    }

    /** Empty if this was not a good moment. {@code stopped} runs just before the thread goes on. */
    Optional<Copy> copy(Plan plan, Runnable stopped) throws IOException {
        ProcessStatus own = ProcessStatus.of((int) ProcessHandle.current().pid());
        Tracee thread = Tracee.interrupt(plan.tid);
        try {
            Tracee.Stop stop = thread.await();
            long[] registers = thread.registers();
            if (!threads.isOwn(registers)) {
                throw new Skipped("a process runs 32-bit code");
            }
            if (stop != Tracee.Stop.PAUSED) {
                return Optional.empty();
            }
            if (threads.isInCall(registers, thread)) {
                thread.set(threads.restarting(registers));
                return Optional.empty();
            }
            // It may have installed a filter since the plan was made.
            checkUnfiltered(ProcessStatus.of(plan.tid), own);
            Optional<Copy> copy = inject(thread, registers, plan);
            stopped.run();
            return copy;
        } finally {
            thread.detach();
        }
    }

    private Optional<Copy> inject(Tracee thread, long[] registers, Plan plan) throws IOException {
        try (ProcessMemory memory = new ProcessMemory(plan.tid)) {
            OptionalLong sequences = thread.restartableSequences();
            if (sequences.isPresent() && memory.words(sequences.getAsLong() + CRITICAL_SECTION, 1)[0] != 0) {
                return Optional.empty();
            }
            List<ThreadCode.RegisterSet> others = threads.others(thread)
                    .orElseThrow(() -> new Skipped("a thread has a shadow stack or a matrix, which a fork would harm"));
            long room = Room.of(memory, plan.mappings, threads.forkBytes(others));
            long blocked = thread.blocked();
            ThreadCode.Fork fork =
                    threads.fork(room, registers, others, blocked, plan.isOurChild ? Copy.CLONE_PARENT : 0);
            Bytes before = memory.read(room, fork.code().size());
            thread.followClones(false);
            memory.write(room, fork.code());
            try {
                thread.set(threads.at(registers, fork.entry()));
                thread.block(ALL_SIGNALS);
                return follow(thread, new Copy.Origin(fork.gate(), registers, others));
            } finally {
                thread.set(others);
                thread.block(blocked);
                thread.set(registers);
                memory.write(room, before);
            }
        }
    }

    /** A signal waits until the thread is back in its own code. One that stops it cannot wait, and ends the attempt. */
    private Optional<Copy> follow(Tracee thread, Copy.Origin origin) throws IOException {
        if (thread.toNextCall() != Tracee.Stop.CALL || thread.toNextCall() != Tracee.Stop.CLONE) {
            return Optional.empty();
        }
        try {
            Optional<Tracee> second = succeed(all.adopt(thread.cloned()));
            Optional<Tracee> third = second.isPresent() ? succeed(second.get()) : Optional.empty();
            return third.isPresent() ? Optional.of(withoutFiles(third.get(), origin)) : Optional.empty();
        } finally {
            // Out of the clone, and into and out of the wait for the helper.
            int stops = 0;
            while (stops < 3 && thread.toNextCall() == Tracee.Stop.CALL) {
                stops++;
            }
        }
    }

    /** Has a helper make its clone, and ends it. That leaves the clone an orphan, which no process of the program waits for. */
    private Optional<Tracee> succeed(Tracee helper) throws IOException {
        try {
            boolean cloned = helper.toNextCall() == Tracee.Stop.CALL && helper.toNextCall() == Tracee.Stop.CLONE;
            return cloned ? Optional.of(all.adopt(helper.cloned())) : Optional.empty();
        } finally {
            all.kill(helper);
        }
    }

    private Copy withoutFiles(Tracee process, Copy.Origin origin) throws IOException {
        Copy copy = new Copy(process, threads, all, origin);
        try {
            copy.closeFiles();
            return copy;
        } catch (IOException e) {
            copy.close();
            throw e;
        }
    }
}
