package dev.exegete.isa.aarch64;

import static dev.exegete.isa.aarch64.A64Emitter.SP;

import dev.exegete.isa.ReplayCode;
import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The data holds a few words and three states. The harness lies with the moved code, since only a direct branch can go back to the
 * program without a register. It is entered with X16 and X17 pushed.
 */
record A64ReplayCode(long data) implements ReplayCode {
    private static final int STATE_BYTES = 1 << 14;

    // Words of the data, after the two that the clock writes.
    private static final int COUNTER = 16;
    private static final int STEP = 24;

    /** The state that the running step ends in. */
    private static final int ENDING = 32;

    // A state starts with the general registers and the stack pointer.
    private static final List<Integer> SYSTEM =
            List.of(A64Emitter.FLAGS, A64Emitter.FLOAT_CONTROL, A64Emitter.FLOAT_STATUS);
    private static final int SYSTEM_OFFSET = 256;
    private static final int PREDICATES_OFFSET = 512;
    private static final int VECTORS_OFFSET = 2048;
    private static final int VECTORS = 32;
    private static final int PREDICATES = 16;

    private static final int BASE = 16;
    private static final int SPARE = 17;

    /** No instruction uses these unnamed, and ptrace cannot set X7 at a system call. */
    private static final int COUNTERS = 0x1ff8fe00;

    private static final int HARNESS_BYTES = 4096;
    private static final int CHAIN_LINKS = 200;

    private static final int WAIT_FOR_LOADS = 0xd5033d9f;
    private static final int WAIT_FOR_ALL = 0xd5033f9f;
    private static final int SYNCHRONIZE = 0xd5033fdf;
    private static final int FLUSH_LINE = 0xd50b7e20;
    private static final int UNLESS_NEGATIVE = 0xb6f80000;

    @Override
    public long state(int nth) {
        return data + (long) STATE_BYTES * (nth + 1);
    }

    @Override
    public long reach() {
        return 1L << 26;
    }

    @Override
    public int patchBytes() {
        return A64Emitter.BYTES;
    }

    /** The generic timer steps every 40 ns on some machines. */
    @Override
    public int fewestClockSteps() {
        return 16;
    }

    /**
     * A computed branch into a guarded page must land on BTI, PACIASP or PACIBSP. A block that takes or uses a reservation runs again
     * after an interrupt, so its count is no measure of the work.
     */
    @Override
    public boolean canDivert(Bytes block) {
        int first = A64Emitter.decode(block)[0];
        boolean isLandingPad = (first & 0xffffff3f) == 0xd503241f || (first & 0xffffffbf) == 0xd503233f;
        return !isLandingPad
                && IntStream.of(A64Emitter.decode(block)).noneMatch(word -> (word & 0x3f800000) == 0x08000000)
                && !A64Memory.isBulk(first)
                && A64Relative.of(first)
                        .filter(kind -> kind != A64Relative.PAGE)
                        .isEmpty();
    }

    @Override
    public Diversion divert(Bytes around, long start, long address, long near, int used) {
        OptionalInt free = IntStream.range(0, SP)
                .filter(register -> A64Emitter.bit(COUNTERS & ~used, register))
                .findFirst();
        long at = near + HARNESS_BYTES + start % LINE_BYTES;
        var moved = new Moved(start, start + around.size(), address, at, count(new A64Emitter(near), free, near));
        var code = new A64Emitter(at);
        var ways = new A64Emitter(moved.place(moved.end) + A64Emitter.BYTES);
        int[] words = A64Emitter.decode(around);
        for (int nth = 0; nth < words.length; nth++) {
            long place = start + (long) nth * A64Emitter.BYTES;
            if (place == address) {
                count(code, free, near);
            }
            moved.add(words[nth], place, code, ways);
        }
        long counting = moved.place(address);
        return new Diversion(
                Map.of(
                        near,
                        harness(near, free, (used & A64BlockTranslator.SCALABLE) != 0, counting + moved.inserted),
                        at,
                        Bytes.join(List.of(code.jump(moved.end).bytes(), ways.bytes())),
                        address,
                        new A64Emitter(address).jump(counting).bytes()),
                free);
    }

    /** Gives its bytes. */
    private int count(A64Emitter code, OptionalInt register, long harness) {
        long start = code.here();
        if (register.isPresent()) {
            int own = register.getAsInt();
            code.plus(own, own, -1).relative(A64Emitter.IF_ZERO | own, harness);
        } else {
            code.pushPair(BASE).set(BASE, data).load(SPARE, BASE, COUNTER);
            code.plus(SPARE, SPARE, -1).store(SPARE, BASE, COUNTER);
            code.relative(A64Emitter.IF_ZERO | SPARE, harness + A64Emitter.BYTES)
                    .popPair(BASE);
        }
        return (int) (code.here() - start);
    }

    /** Code that moves to {@code at}, with some bytes inserted before the instruction at {@code address}. */
    private record Moved(long start, long end, long address, long at, int inserted) {
        long place(long old) {
            return at + old - start + (old > address ? inserted : 0);
        }

        /** What cannot reach its target from here goes by one of the {@code ways}, or else runs where it was. */
        void add(int word, long old, A64Emitter code, A64Emitter ways) {
            Optional<A64Relative> relative = A64Relative.of(word);
            if (relative.isEmpty()) {
                code.add(word);
                return;
            }
            A64Relative kind = relative.get();
            long target = kind.target(word, old);
            boolean isBranch = kind.isConditional() || kind == A64Relative.JUMP || kind == A64Relative.CALL;
            if (isBranch && target >= start && target < end) {
                target = place(target);
            }
            OptionalInt aimed = kind.aimed(word, code.here(), target);
            if (aimed.isPresent()) {
                code.add(aimed.getAsInt());
            } else if (kind.isConditional()) {
                code.relative(word, ways.here());
                ways.jump(target);
            } else {
                code.jump(old);
            }
        }
    }

    @Override
    public Map<Long, Long> start(long[] registers, Diversion diversion) {
        diversion.counter().ifPresent(number -> registers[number] = 1);
        return Map.of(data + COUNTER, 1L, data + STEP, data + STEPS_OFFSET, data + ENDING, state(0));
    }

    /** X0 has the data and X1 the step. Its first instruction pushes, for a count that has not. */
    private Bytes harness(long at, OptionalInt counter, boolean scalable, long body) {
        var code = new A64Emitter(at).pushPair(BASE);
        save(code, scalable);
        code.plus(1, 1, Word.values().length * Long.BYTES).store(1, 0, STEP);
        code.load(2, 1, Word.COUNT.offset).store(2, 0, COUNTER);
        code.skip(UNLESS_NEGATIVE | 2, () -> code.add(A64Emitter.TRAP));
        prepareLines(code);
        code.load(2, 1, Word.TO.offset).store(2, 0, ENDING).load(BASE, 1, Word.FROM.offset);
        for (int nth = 0; nth < SYSTEM.size(); nth++) {
            code.load(2, BASE, SYSTEM_OFFSET + nth * Long.BYTES).write(SYSTEM.get(nth), 2);
        }
        vectors(code, scalable, true);
        code.load(2, BASE, SP * Long.BYTES).plus(SP, 2, 0).load(SPARE, 0, COUNTER);
        ticks(code.add(WAIT_FOR_ALL), 2).store(2, 1, Word.TICKS.offset);
        general(code::loadPair);
        code.load(A64Emitter.LINK, BASE, A64Emitter.LINK * Long.BYTES);
        counter.ifPresent(own -> code.plus(own, SPARE, 0));
        code.skip(
                A64Emitter.IF_ZERO | SPARE,
                () -> code.loadPair(BASE, BASE, BASE * Long.BYTES).jump(body));
        return code.loadPair(BASE, BASE, BASE * Long.BYTES).jump(at).bytes();
    }

    private interface PairMove {
        void add(int first, int base, int offset);
    }

    /** All pairs but X16 and X17. */
    private static void general(PairMove move) {
        for (int first = 0; first < A64Emitter.LINK; first += 2) {
            if (first != BASE) {
                move.add(first, BASE, first * Long.BYTES);
            }
        }
    }

    /** Ends the running step. Its ticks are one too many, so that they are never zero. */
    private void save(A64Emitter code, boolean scalable) {
        ticks(code, SPARE).set(BASE, data).load(BASE, BASE, ENDING);
        general(code::storePair);
        code.store(A64Emitter.LINK, BASE, A64Emitter.LINK * Long.BYTES);
        code.popPair(0).storePair(0, BASE, BASE * Long.BYTES).plus(2, SP, 0).store(2, BASE, SP * Long.BYTES);
        code.set(0, data).load(1, 0, STEP).load(2, 1, Word.TICKS.offset);
        code.difference(2, SPARE, 2).plus(2, 2, 1).store(2, 1, Word.TICKS.offset);
        code.set(3, 0);
        for (int register = 0; register < SP; register++) {
            code.load(2, BASE, register * Long.BYTES).sum(3, 2, 3, A64Emitter.WHOLE, 1);
        }
        code.store(3, 1, Word.DIGEST.offset);
        for (int nth = 0; nth < SYSTEM.size(); nth++) {
            code.read(2, SYSTEM.get(nth)).store(2, BASE, SYSTEM_OFFSET + nth * Long.BYTES);
        }
        vectors(code, scalable, false);
    }

    /** SVE's first-fault register passes through P0, and lies after the predicates. */
    private static void vectors(A64Emitter code, boolean scalable, boolean loading) {
        code.plus(2, BASE, VECTORS_OFFSET).plus(3, BASE, PREDICATES_OFFSET);
        if (!scalable) {
            int move = loading ? 0x3dc00000 : 0x3d800000;
            IntStream.range(0, VECTORS).forEach(nth -> code.add(move | nth << 10 | 2 << 5 | nth));
            return;
        }
        int move = loading ? 0x85800000 : 0xe5800000;
        IntUnaryOperator slot = nth -> move | nth >> 3 << 16 | (nth & 7) << 10;
        IntStream.range(0, VECTORS).forEach(nth -> code.add(slot.applyAsInt(nth) | 0x4000 | 2 << 5 | nth));
        int firstFault = slot.applyAsInt(PREDICATES) | 3 << 5;
        if (loading) {
            code.add(firstFault).add(0x25289000); // WRFFR
        }
        IntStream.range(0, PREDICATES).forEach(nth -> code.add(slot.applyAsInt(nth) | 3 << 5 | nth));
        if (!loading) {
            code.add(0x2519f000).add(firstFault); // RDFFR
        }
    }

    /** Reads the clock, once all before it has been done. */
    private static A64Emitter ticks(A64Emitter code, int register) {
        return code.add(WAIT_FOR_LOADS)
                .add(SYNCHRONIZE)
                .read(register, A64Emitter.CLOCK)
                .add(SYNCHRONIZE);
    }

    private static void prepareLines(A64Emitter code) {
        eachLine(code, Word.COPIES, () -> {
            code.load(4, 3, 0).plus(3, 3, Long.BYTES);
            for (int offset = 0; offset < LINE_BYTES; offset += 2 * Long.BYTES) {
                code.loadPair(5, 2, offset).storePair(5, 4, offset);
            }
        });
        eachLine(code, Word.TOUCHES, () -> code.load(4, 2, 0));
        eachLine(code, Word.FLUSHES, () -> code.add(FLUSH_LINE | 2));
    }

    /** The body has a word of the list in X2, and the next one's address in X3. */
    private static void eachLine(A64Emitter code, Word list, Runnable body) {
        long top = code.load(3, 1, list.offset).here();
        code.load(2, 3, 0).plus(3, 3, Long.BYTES).skip(A64Emitter.IF_ZERO | 2, () -> {
            body.run();
            code.jump(top);
        });
    }

    @Override
    public Bytes clock(long at, int cycles) {
        var code = new A64Emitter(at).set(1, cycles / CHAIN_LINKS).set(2, data);
        long top = ticks(code, 0).store(0, 2, 0).here();
        // The plain form: one that extends an operand takes two cycles on some cores.
        IntStream.range(0, CHAIN_LINKS).forEach(_ -> code.add(0x8b000000));
        code.plus(1, 1, -1).relative(A64Emitter.UNLESS_ZERO | 1, top);
        // A barrier need not wait for arithmetic, but does for a store of its result.
        code.store(0, 2, Long.BYTES).add(WAIT_FOR_ALL);
        return ticks(code, 0).store(0, 2, Long.BYTES).add(A64Emitter.TRAP).bytes();
    }
}
