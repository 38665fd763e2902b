package dev.exegete.isa.aarch64;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.ThreadCode;
import dev.exegete.llvm.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** The registers are the kernel's {@code user_pt_regs}: X0 to X30, the stack pointer, the program counter and the flags. */
final class A64ThreadCode implements ThreadCode {
    static final int PC = 32;
    private static final int STATE = 33;
    private static final int WORDS = 34;
    private static final int NUMBER = 8;

    /** Set after a computed branch, whose landing pad the next instruction must then be. */
    private static final long BRANCH_TYPE = 3 << 10;

    private static final Map<Call, Integer> NUMBERS = Map.of(
            Call.MMAP, 222,
            Call.MPROTECT, 226,
            Call.CLONE, 220,
            Call.SETSID, 157,
            Call.CLOSE_RANGE, 436,
            Call.READ, 63,
            Call.WRITE, 64,
            Call.READ_AT, 67,
            Call.WRITE_AT, 68);
    private static final int EXIT_GROUP = 94;
    private static final int WAITID = 95;
    private static final int SIGRETURN = 139;
    private static final int SHARING_MEMORY_AND_FILES = 0x500;
    private static final int BY_PID = 1;
    private static final int ANY_CHILD_EXITED = 0x40000004;
    private static final int ADDRESS_OF = 0x10000000;

    // The register sets of ptrace.
    private static final int FLOATS = 2;
    private static final int THREAD_POINTER = 0x401;
    private static final int CALL_NUMBER = 0x404;
    private static final int SVE = 0x405;
    private static final int STREAMING_SVE = 0x40b;
    private static final int MATRIX = 0x40c;
    private static final int SHADOW_STACK = 0x410;

    private static final int VECTOR_BYTES = 512;
    private static final int FLOAT_BYTES = 528;

    /** Of the sets of SVE and SME: the size, and then the vector length at 8 and the flags at 12. */
    private static final int HEADER_BYTES = 16;

    // The kernel's rt_sigframe. It starts with a siginfo that the return ignores, and the code lies there.
    private static final int STACK_FLAGS_OFFSET = 152;
    private static final int MASK_OFFSET = 168;
    private static final int REGISTERS_OFFSET = 312;
    private static final int RECORDS_OFFSET = 592;
    private static final int FLOATS_MAGIC = 0x46508001;
    private static final int SVE_MAGIC = 0x53564501;

    /** No mode of {@code sigaltstack}, so the return leaves that as it is. */
    private static final int INVALID_STACK_FLAGS = 3;

    /**
     * A system call clears SVE's predicates and all but 128 bits of its vectors. And unless the kernel forgets the call, it would restart
     * it for a signal whenever the program's X0 looks like its code for that.
     */
    @Override
    public Optional<List<RegisterSet>> others(Stopped thread) {
        boolean inUse = thread.registerSet(STREAMING_SVE, HEADER_BYTES)
                        .filter(A64ThreadCode::holdsVectors)
                        .isPresent()
                || thread.registerSet(MATRIX, HEADER_BYTES)
                        .filter(header -> view(header).getInt(0) > HEADER_BYTES)
                        .isPresent()
                || thread.registerSet(SHADOW_STACK, Long.BYTES)
                        .filter(features -> (view(features).getLong(0) & 1) != 0)
                        .isPresent();
        Optional<Bytes> floats = thread.registerSet(FLOATS, FLOAT_BYTES);
        Optional<Bytes> pointer = thread.registerSet(THREAD_POINTER, Long.BYTES);
        if (inUse || floats.isEmpty() || pointer.isEmpty()) {
            return Optional.empty();
        }
        List<RegisterSet> sets = new ArrayList<>(List.of(
                new RegisterSet(CALL_NUMBER, Bytes.ofHex("ffffffff")),
                new RegisterSet(THREAD_POINTER, pointer.get()),
                new RegisterSet(FLOATS, floats.get())));
        Optional<Bytes> header = thread.registerSet(SVE, HEADER_BYTES).filter(A64ThreadCode::holdsVectors);
        if (header.isEmpty()) {
            return Optional.of(sets);
        }
        return thread.registerSet(SVE, view(header.get()).getInt(0)).map(whole -> {
            sets.add(new RegisterSet(SVE, whole));
            return sets;
        });
    }

    private static boolean holdsVectors(Bytes header) {
        return (view(header).getShort(12) & 1) != 0;
    }

    private static ByteBuffer view(Bytes bytes) {
        return bytes.view().order(ByteOrder.LITTLE_ENDIAN);
    }

    private static Optional<Bytes> find(List<RegisterSet> sets, int type) {
        return sets.stream()
                .filter(set -> set.type() == type)
                .map(RegisterSet::content)
                .findFirst();
    }

    @Override
    public int forkBytes(List<RegisterSet> others) {
        return RECORDS_OFFSET + FLOAT_BYTES + find(others, SVE).map(Bytes::size).orElse(0) + HEADER_BYTES;
    }

    /** No jump goes everywhere without a register, so it ends as a signal handler does, with a frame of all that the thread had. */
    @Override
    public Fork fork(long at, long[] registers, List<RegisterSet> others, long blockedSignals, int flags) {
        var code = new A64Emitter(at);
        call(code, number(Call.CLONE), SHARING_MEMORY_AND_FILES | flags, 0);
        call(code, number(Call.CLONE), flags, 0);
        call(code, EXIT_GROUP, 0);
        long entry = code.here();
        call(code, number(Call.CLONE), SHARING_MEMORY_AND_FILES | flags, 0);
        code.relative(A64Emitter.IF_ZERO, at).plus(1, 0, 0);
        call(code.set(2, 0).set(3, ANY_CHILD_EXITED).set(4, 0), WAITID, BY_PID);
        call(code.relative(ADDRESS_OF, at).plus(A64Emitter.SP, 0, 0), SIGRETURN);

        ByteBuffer frame = ByteBuffer.allocate(forkBytes(others)).order(ByteOrder.LITTLE_ENDIAN);
        frame.put(code.bytes().toArray());
        frame.putInt(STACK_FLAGS_OFFSET, INVALID_STACK_FLAGS).putLong(MASK_OFFSET, blockedSignals);
        frame.position(REGISTERS_OFFSET).asLongBuffer().put(registers);
        byte[] floats = find(others, FLOATS).orElseThrow().toArray();
        frame.position(RECORDS_OFFSET).putInt(FLOATS_MAGIC).putInt(FLOAT_BYTES);
        frame.put(floats, VECTOR_BYTES, 2 * Integer.BYTES).put(floats, 0, VECTOR_BYTES);
        find(others, SVE).ifPresent(set -> {
            frame.putInt(SVE_MAGIC).putInt(set.size()).putLong(view(set).getShort(8));
            frame.put(set.slice(HEADER_BYTES, set.size()).toArray());
        });
        return new Fork(Bytes.of(frame.array()), entry, entry - A64Emitter.BYTES);
    }

    private static void call(A64Emitter code, int number, int... arguments) {
        for (int place = 0; place < arguments.length; place++) {
            code.set(place, arguments[place]);
        }
        code.set(NUMBER, number).add(A64Emitter.SYSTEM_CALL);
    }

    private static int number(Call call) {
        return requireNonNull(NUMBERS.get(call));
    }

    @Override
    public void prepare() {
        others(new Stopped() {
                    @Override
                    public Optional<Bytes> registerSet(int type, int bytes) {
                        return Optional.of(Bytes.of(new byte[bytes]));
                    }

                    @Override
                    public long word(long address) {
                        return 0;
                    }
                })
                .ifPresent(sets -> fork(0, new long[WORDS], sets, 0, 0));
    }

    @Override
    public boolean isOwn(long[] registers) {
        return registers.length == WORDS;
    }

    /** The status does not say; {@link #others} finds out. */
    @Override
    public boolean hasShadowStack(Map<String, String> status) {
        return false;
    }

    @Override
    public long programCounter(long[] registers) {
        return registers[PC];
    }

    @Override
    public long[] at(long[] registers, long place) {
        long[] moved = registers.clone();
        moved[PC] = place;
        moved[STATE] &= ~BRANCH_TYPE;
        return moved;
    }

    @Override
    public long trap(long[] registers) {
        return registers[PC];
    }

    @Override
    public long threadPointer(long[] registers, List<RegisterSet> others) {
        return view(find(others, THREAD_POINTER).orElseThrow()).getLong(0);
    }

    @Override
    public List<Long> sampled(long[] registers) {
        return Arrays.stream(registers, 0, PC + 1).boxed().toList();
    }

    /** The kernel has forgotten the call by the time of a stop. It has left the thread after the instruction, or at it for a restart. */
    @Override
    public boolean isInCall(long[] registers, Stopped thread) {
        return LongStream.of(registers[PC] - A64Emitter.BYTES, registers[PC])
                .anyMatch(place -> (int) (thread.word(place & -Long.BYTES) >> (place % Long.BYTES * Byte.SIZE))
                        == A64Emitter.SYSTEM_CALL);
    }

    /** The failure has overwritten the call's first argument, so only the kernel can begin one again. */
    @Override
    public long[] restarting(long[] registers) {
        return registers.clone();
    }

    @Override
    public long[] calling(long[] registers, long gate, Call call, long... arguments) {
        long[] changed = at(registers, gate);
        changed[NUMBER] = number(call);
        System.arraycopy(arguments, 0, changed, 0, arguments.length);
        return changed;
    }

    @Override
    public long result(long[] registers) {
        return registers[0];
    }

    @Override
    public Optional<Call> call(long[] registers) {
        return Arrays.stream(Call.values())
                .filter(call -> number(call) == registers[NUMBER])
                .findFirst();
    }

    @Override
    public long argument(long[] registers, int nth) {
        return registers[nth];
    }

    @Override
    public long[] answered(long[] registers, long result, long next) {
        long[] changed = at(registers, registers[PC] + A64Emitter.BYTES);
        changed[0] = result;
        return changed;
    }

    @Override
    public int lowMemory() {
        return 0;
    }
}
