package dev.exegete.isa.aarch64;

import dev.exegete.llvm.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Encodes the few instructions that translated and replayed code is made of, for a known address. None of them changes a flag. */
final class A64Emitter {
    static final int BYTES = Integer.BYTES;
    static final int LINK = 30;

    /** The stack pointer as a base, and zero elsewhere. */
    static final int SP = 31;

    static final int NOP = 0xd503201f;
    static final int TRAP = 0xd4200000;
    static final int SYSTEM_CALL = 0xd4000001;

    // System registers, as the operand of MRS and MSR.
    static final int THREAD_POINTER = 0x1bd040;
    static final int FLAGS = 0x1b4200;
    static final int FLOAT_CONTROL = 0x1b4400;
    static final int FLOAT_STATUS = 0x1b4420;
    static final int CLOCK = 0x1be040;

    static final int READ_SYSTEM = 0xd5200000;
    static final int WRITE_SYSTEM = 0xd5000000;
    static final int IF_ZERO = 0xb4000000;
    static final int UNLESS_ZERO = 0xb5000000;
    static final int JUMP = 0x14000000;

    /** The extension of an index that has all of its 64 bits. */
    static final int WHOLE = 3;

    private static final int ADRP = 0x90000000;
    private static final int PAGE_BITS = 12;

    private final long start;
    private final List<Integer> words = new ArrayList<>();

    A64Emitter(long start) {
        this.start = start;
    }

    static int[] decode(Bytes code) {
        int[] words = new int[code.size() / BYTES];
        code.view().order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
        return words;
    }

    /** The bits of a word from {@code high} down to {@code low}. */
    static int bits(int word, int high, int low) {
        return word << (Integer.SIZE - 1 - high) >>> (Integer.SIZE - 1 - high + low);
    }

    static int signed(int word, int high, int low) {
        return word << (Integer.SIZE - 1 - high) >> (Integer.SIZE - 1 - high + low);
    }

    static boolean bit(int word, int place) {
        return (word >> place & 1) != 0;
    }

    long here() {
        return start + (long) words.size() * BYTES;
    }

    A64Emitter add(int word) {
        words.add(word);
        return this;
    }

    A64Emitter set(int register, long value) {
        add(0xd2800000 | (int) (value & 0xffff) << 5 | register);
        for (int part = 1; part < 4; part++) {
            int half = (int) ((value >>> (part * Short.SIZE)) & 0xffff);
            if (half != 0) {
                add(0xf2800000 | part << 21 | half << 5 | register);
            }
        }
        return this;
    }

    /** Gives a register the start of the 4 KiB that hold an address. */
    A64Emitter page(int register, long address) {
        return relative(ADRP | register, address);
    }

    /** For up to 4,095 either way. Both registers may be the stack pointer. */
    A64Emitter plus(int to, int from, int amount) {
        return add((amount < 0 ? 0xd1000000 : 0x91000000) | Math.abs(amount) << 10 | from << 5 | to);
    }

    A64Emitter sum(int to, int left, int right, int extension, int shift) {
        return add(0x8b200000 | right << 16 | extension << 13 | shift << 10 | left << 5 | to);
    }

    A64Emitter difference(int to, int left, int right) {
        return add(0xcb000000 | right << 16 | left << 5 | to);
    }

    A64Emitter field(int to, int from, int lowest, int width) {
        return add(0xd3400000 | lowest << 16 | (lowest + width - 1) << 10 | from << 5 | to);
    }

    A64Emitter load(int register, int base, int offset) {
        return add(0xf9400000 | (offset / Long.BYTES) << 10 | base << 5 | register);
    }

    A64Emitter store(int register, int base, int offset) {
        return add(0xf9000000 | (offset / Long.BYTES) << 10 | base << 5 | register);
    }

    /** Of a register and the next. */
    A64Emitter loadPair(int first, int base, int offset) {
        return pair(0xa9400000, first, base, offset);
    }

    A64Emitter storePair(int first, int base, int offset) {
        return pair(0xa9000000, first, base, offset);
    }

    A64Emitter pushPair(int first) {
        return pair(0xa9800000, first, SP, -2 * Long.BYTES);
    }

    A64Emitter popPair(int first) {
        return pair(0xa8c00000, first, SP, 2 * Long.BYTES);
    }

    private A64Emitter pair(int opcode, int first, int base, int offset) {
        return add(opcode | (offset / Long.BYTES & 0x7f) << 15 | (first + 1) << 10 | base << 5 | first);
    }

    A64Emitter read(int register, int system) {
        return add(READ_SYSTEM | system | register);
    }

    A64Emitter write(int system, int register) {
        return add(WRITE_SYSTEM | system | register);
    }

    A64Emitter jump(long target) {
        return relative(JUMP, target);
    }

    /** An instruction that names an address by its distance, for another address. */
    A64Emitter relative(int word, long target) {
        return add(aimed(word, here(), target));
    }

    /** A branch over some code. */
    A64Emitter skip(int branch, Runnable skipped) {
        long from = here();
        int place = words.size();
        add(branch);
        skipped.run();
        words.set(place, aimed(branch, from, here()));
        return this;
    }

    private static int aimed(int word, long from, long target) {
        return A64Relative.of(word)
                .orElseThrow()
                .aimed(word, from, target)
                .orElseThrow(() -> new IllegalStateException(Long.toHexString(target) + " is out of reach"));
    }

    static int withinPage(long address) {
        return (int) address & ((1 << PAGE_BITS) - 1);
    }

    Bytes bytes() {
        ByteBuffer bytes = ByteBuffer.allocate(words.size() * BYTES).order(ByteOrder.LITTLE_ENDIAN);
        words.forEach(bytes::putInt);
        return Bytes.of(bytes.array());
    }
}
