package dev.exegete.isa.aarch64;

import dev.exegete.binary.Block;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * No instruction stores to a fixed address, and the stack must stay as the program would have it. So translated code keeps X0 in the
 * thread pointer while it borrows registers, and the program's own thread pointer is a word of the data.
 */
record A64TraceCode(long data) implements TraceCode {
    /** While registers are borrowed, this one points to the data. */
    static final int DATA = 0;

    static final int FIRST = 1;
    static final int SECOND = 2;

    // Words of the data, after the two borrowed registers.
    static final int THREAD_POINTER = 16;
    static final int LOG_POINTER = 24;
    private static final int MISSED_TARGET = 32;

    private static final int PAGE = 4096;
    private static final int BUCKET_BITS = 14;
    private static final int WAYS = 2;

    /** An entry is code that gives the registers back and goes to a translation, and then its target. */
    private static final int ENTRY_BYTES = 32;

    private static final int KEY_OFFSET = 16;
    private static final int JUMP_TO_REGISTER = 0xd61f0000;

    A64Emitter borrow(A64Emitter code) {
        return code.write(A64Emitter.THREAD_POINTER, DATA).page(DATA, data).storePair(FIRST, DATA, 0);
    }

    static A64Emitter giveBack(A64Emitter code) {
        return code.loadPair(FIRST, DATA, 0).read(DATA, A64Emitter.THREAD_POINTER);
    }

    /** While registers are borrowed: copies the program's value of one, or of the stack pointer. */
    static A64Emitter own(A64Emitter code, int to, int register) {
        return switch (register) {
            case DATA -> code.read(to, A64Emitter.THREAD_POINTER);
            case FIRST, SECOND -> code.load(to, DATA, (register - FIRST) * Long.BYTES);
            default -> code.plus(to, register, 0);
        };
    }

    @Override
    public Map<Long, Long> start(long threadPointer) {
        return Map.of(data + THREAD_POINTER, threadPointer);
    }

    @Override
    public long missedTarget() {
        return data + MISSED_TARGET;
    }

    @Override
    public long logPointer() {
        return data + LOG_POINTER;
    }

    @Override
    public long lookupAt() {
        return data + PAGE;
    }

    private long table() {
        return data + 2 * PAGE;
    }

    @Override
    public int bucket(long target) {
        return (int) (target / A64Emitter.BYTES) & ((1 << BUCKET_BITS) - 1);
    }

    @Override
    public Map<Long, Long> remember(long target, long translation, int nth) {
        long entry = table() + ((long) bucket(target) * WAYS + nth % WAYS) * ENTRY_BYTES;
        ByteBuffer code = giveBack(new A64Emitter(entry).page(DATA, data))
                .jump(translation)
                .bytes()
                .view()
                .order(ByteOrder.LITTLE_ENDIAN);
        return Map.of(entry, code.getLong(0), entry + Long.BYTES, code.getLong(Long.BYTES), entry + KEY_OFFSET, target);
    }

    /** Registers are borrowed, and the first has the target. */
    @Override
    public Bytes lookup() {
        var code = new A64Emitter(lookupAt()).field(SECOND, FIRST, 2, BUCKET_BITS);
        code.sum(SECOND, SECOND, SECOND, A64Emitter.WHOLE, 0).sum(SECOND, SECOND, SECOND, A64Emitter.WHOLE, 0);
        code.page(DATA, table()).sum(SECOND, DATA, SECOND, A64Emitter.WHOLE, 4);
        for (int way = 0; way < WAYS; way++) {
            code.load(DATA, SECOND, KEY_OFFSET).difference(DATA, DATA, FIRST);
            code.skip(A64Emitter.UNLESS_ZERO | DATA, () -> code.add(JUMP_TO_REGISTER | SECOND << 5));
            code.plus(SECOND, SECOND, ENTRY_BYTES);
        }
        return giveBack(code.page(DATA, data).store(FIRST, DATA, MISSED_TARGET))
                .add(A64Emitter.TRAP)
                .bytes();
    }

    @Override
    public Block translate(Bytes program, long address, long at, LongPredicate leader, Recording record) {
        return new A64BlockTranslator(this, at, record).translate(program, address, leader);
    }

    @Override
    public Bytes jump(long from, long to) {
        return new A64Emitter(from).jump(to).bytes();
    }

    @Override
    public Bytes idleSlot() {
        return new A64Emitter(0).add(A64Emitter.NOP).bytes();
    }

    @Override
    public Bytes trapSlot() {
        return new A64Emitter(0).add(A64Emitter.TRAP).bytes();
    }

    @Override
    public int trapBytes() {
        return A64Emitter.BYTES;
    }

    @Override
    public Bytes guard(List<Long> sample, List<Long> unlike, long at, long back) {
        List<Integer> registers = IntStream.rangeClosed(0, A64Emitter.SP)
                .boxed()
                .sorted(Comparator.comparing(register -> sample.get(register).equals(unlike.get(register))))
                .toList();
        var code = borrow(new A64Emitter(at).add(A64Emitter.TRAP));
        for (int register : registers) {
            own(code, FIRST, register).set(SECOND, sample.get(register)).difference(FIRST, FIRST, SECOND);
            code.skip(A64Emitter.IF_ZERO | FIRST, () -> giveBack(code).jump(back));
        }
        return giveBack(code).jump(at).bytes();
    }
}
