package dev.exegete.linux;

import dev.exegete.isa.SampledRegisters;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One task clock of {@code perf_event_open} that samples user code, and its ring. It needs no hardware counter. */
@SuppressWarnings("restricted")
final class PerfEvent implements AutoCloseable {
    /**
     * What to sample.
     *
     * @param tid zero for the calling thread
     * @param cpu -1 for any
     * @param descendants whether to sample, instead of the thread, the programs that it starts from now on
     * @param ringBytes a power of two
     */
    record Request(
            int tid,
            int cpu,
            boolean descendants,
            long periodNanos,
            SampledRegisters registers,
            int stackBytes,
            int ringBytes) {}

    /** The kernel's refusal, with its {@code errno}. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        final int errno;
        final boolean ofRing;

        Refusal(long failure, boolean ofRing) {
            super((ofRing ? "cannot map a ring of samples: " : "perf_event_open: ") + Libc.cause(failure));
            this.errno = (int) -failure;
            this.ofRing = ofRing;
        }
    }

    private static final int PAGE = Libc.PAGE_BYTES;
    private static final int ATTRIBUTE_BYTES = 112;
    private static final int TYPE_SOFTWARE = 1;
    private static final long TASK_CLOCK = 1;
    private static final long SAMPLE_TID_TIME_REGISTERS_STACK = 1 << 1 | 1 << 2 | 1 << 12 | 1 << 13;
    private static final long DISABLED = 1;
    private static final long INHERIT = 1 << 1;
    private static final long USER_ONLY = 1 << 5 | 1 << 6;
    private static final long MMAP_COMM_TASK = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 | 1 << 24;
    private static final long ENABLE_ON_EXEC = 1 << 12;
    private static final long SAMPLE_ID_ALL = 1 << 18;
    private static final long USE_CLOCK_ID = 1 << 25;
    private static final int CLOCK_MONOTONIC = 1;
    private static final long CLOSE_ON_EXEC = 8;
    private static final long READ_WRITE = 3;
    private static final long MAP_SHARED = 1;
    private static final long DATA_HEAD = 1024;
    private static final long DATA_TAIL = 1032;

    private static final int LOST = 2;
    private static final int COMM = 3;
    private static final int EXIT = 4;
    private static final int FORK = 7;
    private static final int SAMPLE = 9;
    private static final int MMAP2 = 10;
    private static final int COMM_OF_EXEC = 1 << 13;
    private static final long REGISTERS_OF_64_BITS = 2;

    private final int descriptor;
    private final MemorySegment control;
    private final MemorySegment ring;
    private final int registers;
    private boolean closed;

    private PerfEvent(int descriptor, MemorySegment mapped, int registers) {
        this.descriptor = descriptor;
        this.control = mapped.asSlice(0, PAGE);
        this.ring = mapped.asSlice(PAGE);
        this.registers = registers;
    }

    static PerfEvent open(Request request) throws Refusal {
        long descriptor;
        try (Arena arena = Arena.ofConfined()) {
            long attributes = attributes(request, arena).address();
            descriptor = Libc.word(
                    "syscall", request.registers.systemCall(), attributes, request.tid, request.cpu, -1, CLOSE_ON_EXEC);
        }
        if (descriptor < 0) {
            throw new Refusal(descriptor, false);
        }
        long bytes = (long) PAGE + request.ringBytes;
        long address = Libc.word("mmap", 0, bytes, READ_WRITE, MAP_SHARED, descriptor, 0);
        if (address < 0) {
            Libc.integer("close", descriptor);
            throw new Refusal(address, true);
        }
        return new PerfEvent(
                (int) descriptor,
                MemorySegment.ofAddress(address).reinterpret(bytes),
                Long.bitCount(request.registers.mask()));
    }

    /** A {@code struct perf_event_attr}. */
    private static MemorySegment attributes(Request request, Arena arena) {
        long flags = USER_ONLY | SAMPLE_ID_ALL | USE_CLOCK_ID;
        if (request.descendants) {
            flags |= DISABLED | INHERIT | ENABLE_ON_EXEC | MMAP_COMM_TASK;
        }
        MemorySegment attributes = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
        attributes.set(ValueLayout.JAVA_INT, 0, TYPE_SOFTWARE);
        attributes.set(ValueLayout.JAVA_INT, 4, ATTRIBUTE_BYTES);
        attributes.set(ValueLayout.JAVA_LONG, 8, TASK_CLOCK);
        attributes.set(ValueLayout.JAVA_LONG, 16, request.periodNanos);
        attributes.set(ValueLayout.JAVA_LONG, 24, SAMPLE_TID_TIME_REGISTERS_STACK);
        attributes.set(ValueLayout.JAVA_LONG, 40, flags);
        attributes.set(ValueLayout.JAVA_LONG, 80, request.registers.mask());
        attributes.set(ValueLayout.JAVA_INT, 88, request.stackBytes);
        attributes.set(ValueLayout.JAVA_INT, 92, CLOCK_MONOTONIC);
        return attributes;
    }

    /** Gives what has come since the last call, in order. */
    synchronized void drain(Consumer<PerfRecord> consumer) {
        if (closed) {
            return;
        }
        long head = control.get(ValueLayout.JAVA_LONG, DATA_HEAD);
        VarHandle.acquireFence();
        long tail = control.get(ValueLayout.JAVA_LONG, DATA_TAIL);
        while (tail < head) {
            long start = tail % ring.byteSize();
            int size = Short.toUnsignedInt(ring.get(ValueLayout.JAVA_SHORT, start + 6));
            PerfRecord record = parse(contiguous(start, size));
            tail += size;
            VarHandle.fullFence();
            control.set(ValueLayout.JAVA_LONG, DATA_TAIL, tail);
            if (record != null) {
                consumer.accept(record);
            }
        }
    }

    /** A record may wrap round the end of the ring. */
    private ByteBuffer contiguous(long start, int size) {
        long first = Math.min(size, ring.byteSize() - start);
        if (first == size) {
            return ring.asSlice(start, size).asByteBuffer().order(ByteOrder.nativeOrder());
        }
        byte[] joined = new byte[size];
        MemorySegment.copy(ring, start, MemorySegment.ofArray(joined), 0, first);
        MemorySegment.copy(ring, 0, MemorySegment.ofArray(joined), first, size - first);
        return ByteBuffer.wrap(joined).order(ByteOrder.nativeOrder());
    }

    private @Nullable PerfRecord parse(ByteBuffer in) {
        // Each record but a sample ends with its time.
        long nanos = in.getLong(in.limit() - Long.BYTES);
        int pid = in.getInt(8);
        return switch (in.getInt(0)) {
            case SAMPLE -> sample(in);
            case MMAP2 -> {
                long start = in.getLong(16);
                yield new PerfRecord.Mapped(
                        nanos, pid, start, start + in.getLong(24), in.getLong(32), in.getLong(48), text(in, 72));
            }
            case COMM ->
                (in.getShort(4) & COMM_OF_EXEC) == 0 ? null : new PerfRecord.Executed(nanos, pid, text(in, 16));
            case FORK -> new PerfRecord.Forked(nanos, pid, in.getInt(12), in.getInt(16));
            case EXIT -> new PerfRecord.Exited(nanos, pid, in.getInt(16));
            case LOST -> new PerfRecord.Lost(nanos, in.getLong(16));
            default -> null;
        };
    }

    private @Nullable PerfRecord sample(ByteBuffer in) {
        in.position(8);
        int pid = in.getInt();
        int tid = in.getInt();
        long nanos = in.getLong();
        if (in.getLong() != REGISTERS_OF_64_BITS) {
            return null;
        }
        Long[] values = new Long[registers];
        for (int index = 0; index < registers; index++) {
            values[index] = in.getLong();
        }
        int room = (int) in.getLong();
        byte[] stack = new byte[room == 0 ? 0 : (int) in.getLong(in.position() + room)];
        in.get(stack);
        return new PerfRecord.Sampled(new ThreadSample(pid, tid, nanos, List.of(values), Bytes.of(stack)));
    }

    private static String text(ByteBuffer in, int start) {
        int end = start;
        while (in.get(end) != 0) {
            end++;
        }
        byte[] bytes = new byte[end - start];
        in.get(start, bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** The time that has run on the clock, in the kernel too. */
    synchronized long nanos() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(ValueLayout.JAVA_LONG);
            if (closed || Libc.word("read", descriptor, count.address(), Long.BYTES) != Long.BYTES) {
                throw new IllegalStateException("cannot read a task clock");
            }
            return count.get(ValueLayout.JAVA_LONG, 0);
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            Libc.integer("munmap", control.address(), PAGE + ring.byteSize());
            Libc.integer("close", descriptor);
        }
    }
}
