package dev.exegete.linux;

import dev.exegete.isa.ThreadCode;
import dev.exegete.llvm.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A thread under ptrace. Only the JVM thread that took it may use it, and the kernel lets it go when that one ends. Its end is
 * never collected here unless it is killed here, so that its parent still gets its status.
 */
public final class Tracee implements ThreadCode.Stopped {
    public static final int SIGTRAP = 5;
    public static final int SIGSTOP = 19;

    private static final int SIGKILL = 9;
    private static final int PEEK_TEXT = 1;
    private static final int DETACH = 17;
    private static final int TO_NEXT_CALL = 24;
    private static final int WITHOUT_CALLS = 31;
    private static final int SET_OPTIONS = 0x4200;
    private static final int GET_EVENT_MESSAGE = 0x4201;
    private static final int GET_REGISTERS = 0x4204;
    private static final int SET_REGISTERS = 0x4205;
    private static final int SEIZE = 0x4206;
    private static final int INTERRUPT = 0x4207;
    private static final int GET_SIGNAL_MASK = 0x420a;
    private static final int SET_SIGNAL_MASK = 0x420b;
    private static final int GET_RSEQ = 0x420f;
    private static final int GENERAL_REGISTERS = 1;
    private static final int MARK_CALLS_AND_TRACE_CLONES = 0x9;
    private static final int KILL_WITH_TRACER = 0x100000;
    private static final int CALL_MARK = 0x80;
    private static final int CLONE_EVENT = 3;
    private static final int STOP_EVENT = 128;
    private static final int BY_PID = 1;
    private static final int ANY_CHILD = 0x40000000;

    /** WSTOPPED, WEXITED and WNOWAIT. */
    private static final int PEEK = 0x1000006 | ANY_CHILD;

    private static final int CLD_TRAPPED = 4;
    private static final int CODE_WORD = 2;
    private static final int STATUS_WORD = 6;
    private static final int BUFFER_BYTES = 512;

    /** Why a thread has stopped. */
    public enum Stop {
        /** Because it was asked to, or because it is new. */
        PAUSED,
        /** Its process was stopped, as by Ctrl-Z. */
        SUSPENDED,
        SIGNAL,
        /** On its way into a system call, or out of one. */
        CALL,
        CLONE
    }

    private final int id;
    private final MemorySegment buffer = Arena.ofAuto().allocate(BUFFER_BYTES, Long.BYTES);
    private final MemorySegment vector = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);
    private int signal;

    private Tracee(int id) {
        this.id = id;
    }

    /** Takes a running thread, and asks it to stop. */
    public static Tracee interrupt(int tid) throws IOException {
        Tracee thread = new Tracee(tid);
        thread.request(SEIZE, 0, 0);
        thread.request(INTERRUPT, 0, 0);
        return thread;
    }

    public int id() {
        return id;
    }

    /** The one that it is about to get, or zero. */
    public int signal() {
        return signal;
    }

    public Stop await() throws IOException {
        int result;
        do {
            result = Libc.integer("waitid", BY_PID, id, buffer.address(), PEEK);
        } while (result == -Libc.EINTR);
        if (result < 0 || buffer.getAtIndex(ValueLayout.JAVA_INT, CODE_WORD) != CLD_TRAPPED) {
            throw new EOFException("the thread has ended");
        }
        int status = buffer.getAtIndex(ValueLayout.JAVA_INT, STATUS_WORD);
        int number = status & 0xff;
        signal = 0;
        if (status >> Byte.SIZE == CLONE_EVENT) {
            return Stop.CLONE;
        }
        if (status >> Byte.SIZE == STOP_EVENT) {
            return number == SIGTRAP ? Stop.PAUSED : Stop.SUSPENDED;
        }
        if (number == (SIGTRAP | CALL_MARK)) {
            return Stop.CALL;
        }
        signal = number;
        return Stop.SIGNAL;
    }

    /** What it clones from now on is traced from birth. With {@code disposable}, all of them are killed when their tracer ends. */
    public void followClones(boolean disposable) throws IOException {
        request(SET_OPTIONS, 0, MARK_CALLS_AND_TRACE_CLONES | (disposable ? KILL_WITH_TRACER : 0));
    }

    /** At a {@link Stop#CLONE}, the new process. It is stopped, and is killed when its tracer ends. */
    public Tracee cloned() throws IOException {
        request(GET_EVENT_MESSAGE, 0, buffer.address());
        Tracee child = new Tracee((int) buffer.get(ValueLayout.JAVA_LONG, 0));
        child.await();
        child.followClones(true);
        return child;
    }

    /** Runs to the next entry to or exit from a system call. A signal that it was about to get is dropped. */
    public Stop toNextCall() throws IOException {
        request(TO_NEXT_CALL, 0, 0);
        return await();
    }

    /** Likewise, but the kernel does not make the call. */
    public Stop withoutCalls() throws IOException {
        request(WITHOUT_CALLS, 0, 0);
        return await();
    }

    public long[] registers() throws IOException {
        vector.setAtIndex(ValueLayout.JAVA_LONG, 0, buffer.address());
        vector.setAtIndex(ValueLayout.JAVA_LONG, 1, BUFFER_BYTES);
        request(GET_REGISTERS, GENERAL_REGISTERS, vector.address());
        long bytes = vector.getAtIndex(ValueLayout.JAVA_LONG, 1);
        return buffer.asSlice(0, bytes - bytes % Long.BYTES).toArray(ValueLayout.JAVA_LONG);
    }

    public void set(long[] registers) throws IOException {
        buffer.copyFrom(MemorySegment.ofArray(registers));
        vector.setAtIndex(ValueLayout.JAVA_LONG, 0, buffer.address());
        vector.setAtIndex(ValueLayout.JAVA_LONG, 1, (long) registers.length * Long.BYTES);
        request(SET_REGISTERS, GENERAL_REGISTERS, vector.address());
    }

    @Override
    public Optional<Bytes> registerSet(int type, int bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment content = arena.allocate(bytes, Long.BYTES);
            return Libc.word("ptrace", GET_REGISTERS, id, type, vectorOf(content)) < 0
                    ? Optional.empty()
                    : Optional.of(Bytes.of(content.toArray(ValueLayout.JAVA_BYTE)));
        }
    }

    public void set(List<ThreadCode.RegisterSet> sets) throws IOException {
        for (ThreadCode.RegisterSet set : sets) {
            try (Arena arena = Arena.ofConfined()) {
                request(
                        SET_REGISTERS,
                        set.type(),
                        vectorOf(arena.allocateFrom(
                                ValueLayout.JAVA_BYTE, set.content().toArray())));
            }
        }
    }

    private long vectorOf(MemorySegment content) {
        vector.setAtIndex(ValueLayout.JAVA_LONG, 0, content.address());
        vector.setAtIndex(ValueLayout.JAVA_LONG, 1, content.byteSize());
        return vector.address();
    }

    /** Minus an {@code errno} if it is not mapped. */
    @Override
    public long word(long address) {
        return Libc.word("ptrace", PEEK_TEXT, id, address, 0);
    }

    /** A bit for each signal. */
    public long blocked() throws IOException {
        request(GET_SIGNAL_MASK, Long.BYTES, buffer.address());
        return buffer.get(ValueLayout.JAVA_LONG, 0);
    }

    public void block(long signals) throws IOException {
        buffer.set(ValueLayout.JAVA_LONG, 0, signals);
        request(SET_SIGNAL_MASK, Long.BYTES, buffer.address());
    }

    /** Where it has told the kernel of its restartable sequences, if it has. */
    public OptionalLong restartableSequences() {
        long size = Libc.word("ptrace", GET_RSEQ, id, BUFFER_BYTES, buffer.address());
        long address = buffer.get(ValueLayout.JAVA_LONG, 0);
        return size > 0 && address != 0 ? OptionalLong.of(address) : OptionalLong.empty();
    }

    /** Lets it go on, with the signal that it was about to get. */
    public void detach() {
        Libc.word("ptrace", DETACH, id, 0, signal);
    }

    /** From any thread: makes it stop with {@link #SIGSTOP}. */
    public void halt() {
        Libc.integer("kill", id, SIGSTOP);
    }

    /** For a process of our own making. */
    public void kill() {
        Libc.integer("kill", id, SIGKILL);
        Libc.integer("waitpid", id, 0, ANY_CHILD);
    }

    private void request(int request, long address, long data) throws IOException {
        long result = Libc.word("ptrace", request, id, address, data);
        if (result == -Libc.EPERM) {
            throw new AccessDeniedException("thread " + id);
        }
        if (result == -Libc.ESRCH) {
            throw new EOFException("the thread has ended");
        }
        if (result < 0) {
            throw new IOException(Libc.cause(result));
        }
    }
}
