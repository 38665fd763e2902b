package dev.exegete.isa.aarch64;

import static dev.exegete.isa.aarch64.A64Emitter.bit;
import static dev.exegete.isa.aarch64.A64Emitter.bits;
import static dev.exegete.isa.aarch64.A64TraceCode.DATA;
import static dev.exegete.isa.aarch64.A64TraceCode.FIRST;
import static dev.exegete.isa.aarch64.A64TraceCode.SECOND;

import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Translates one block for {@link A64TraceCode}. */
final class A64BlockTranslator {
    /** Among the registers that a block uses, the stack pointer's bit stands for those of SVE. */
    static final int SCALABLE = 1 << A64Emitter.SP;

    /** A load ignores the top byte of its address, which may hold a tag. */
    private static final int ADDRESS_BITS = 56;

    private static final int STRIP_SIGNATURE = 0xdac143e0;
    private static final int COUNT_LANES = 0x0420e3e0;
    private static final int MULTIPLY_ADD = 0x9b000000;

    /** The loads through a register that stand for those of a literal, by their opcodes; the second three are of vectors. */
    private static final List<Integer> LOADS =
            List.of(0xb9400000, 0xf9400000, 0xb9800000, 0xbd400000, 0xfd400000, 0x3dc00000);

    private final A64TraceCode tracing;
    private final TraceCode.Recording record;
    private final A64Emitter code;
    private final List<TraceCode.Exit> exits = new ArrayList<>();
    private final List<TraceCode.Access> accesses = new ArrayList<>();

    A64BlockTranslator(A64TraceCode tracing, long at, TraceCode.Recording record) {
        this.tracing = tracing;
        this.record = record;
        this.code = new A64Emitter(at).add(A64Emitter.NOP);
    }

    TraceCode.Block translate(Bytes program, long address, LongPredicate leader) {
        if (record instanceof TraceCode.Logging(int number)) {
            log(() -> code.set(FIRST, number));
        }
        // Zero is no instruction.
        int[] words = program.size() < A64Emitter.BYTES ? new int[1] : A64Emitter.decode(program);
        List<Long> places = new ArrayList<>();
        int registers = 0;
        long place = address;
        Optional<TraceCode.End> end = Optional.empty();
        while (end.isEmpty()) {
            if (place > address && (leader.test(place) || places.size() == words.length)) {
                exit(0, place);
                end = Optional.of(TraceCode.End.PLAIN);
            } else {
                int word = words[places.size()];
                places.add(place);
                registers |= used(word);
                end = add(word, place);
                place += A64Emitter.BYTES;
            }
        }
        return new TraceCode.Block(
                List.copyOf(places),
                place,
                end.get(),
                List.copyOf(exits),
                List.copyOf(accesses),
                registers,
                A64Memory.isBulk(words[0]),
                code.bytes());
    }

    /** Every register that a field of its class of instructions could name, so at least those that it does use. */
    private static int used(int word) {
        int first = 1 << bits(word, 4, 0);
        int two = first | 1 << bits(word, 9, 5);
        int four = two | 1 << bits(word, 14, 10) | 1 << bits(word, 20, 16);
        Optional<A64Relative> relative = A64Relative.of(word);
        int group = bits(word, 28, 25);
        int named;
        if (relative.isPresent()) {
            named = first;
        } else if (group == 0b0100 || group == 0b1100) {
            // Some atomics use the register after one that they name.
            named = bits(word, 29, 28) == 3 && bit(word, 24) ? two : four | four << 1;
        } else {
            named = (group & 0b0111) == 0b0111 || group == 0b1000 ? two : four;
        }
        return (named & ~SCALABLE) | (group == 0b0010 ? SCALABLE : 0);
    }

    /** Empty unless it ends the block. */
    private Optional<TraceCode.End> add(int word, long place) {
        Optional<A64Relative> relative = A64Relative.of(word);
        if (relative.isPresent()) {
            return relative(relative.get(), word, place);
        }
        boolean isSystem = (word & 0xffc00000) == 0xd5000000;
        if (bits(word, 28, 26) == 0b101 && !isSystem) {
            return Optional.of(transfer(word, place + A64Emitter.BYTES));
        }
        boolean logging = record instanceof TraceCode.Logging;
        if (bits(word, 31, 16) == 0
                || (word & ~31) == (A64Emitter.WRITE_SYSTEM | A64Emitter.THREAD_POINTER)
                || (logging && A64Memory.isBulk(word))) {
            return Optional.of(trap());
        }
        if (logging) {
            A64Memory.of(word).ifPresent(memory -> log(memory, place));
        }
        int first = bits(word, 4, 0);
        if ((word & ~31) == (A64Emitter.READ_SYSTEM | A64Emitter.THREAD_POINTER) && first != A64Emitter.SP) {
            code.page(first, tracing.data()).load(first, first, A64TraceCode.THREAD_POINTER);
        } else if ((word & 0x3fc00000) == 0x08000000 && (bit(word, 31) || !bit(word, 21))) {
            storeExclusive(word);
        } else {
            code.add(word);
        }
        return Optional.empty();
    }

    /** The stores of a translation may end a reservation, and so make it fail for ever. A copy has one thread and needs none. */
    private void storeExclusive(int word) {
        int plain =
                bit(word, 21) ? 0x29000000 | bits(word, 30, 30) << 31 | (word & 0x7c00) : 0x39000000 | (word & 3 << 30);
        code.add(plain | bits(word, 9, 0)).set(bits(word, 20, 16), 0);
    }

    private Optional<TraceCode.End> relative(A64Relative kind, int word, long place) {
        long target = kind.target(word, place);
        long next = place + A64Emitter.BYTES;
        return switch (kind) {
            case ON_FLAGS, ON_ZERO, ON_BIT -> {
                code.skip(word, () -> exit(0, next));
                exit(1, target);
                yield Optional.of(TraceCode.End.CONDITIONAL);
            }
            case JUMP -> {
                exit(0, target);
                yield Optional.of(TraceCode.End.PLAIN);
            }
            case CALL -> {
                code.set(A64Emitter.LINK, next);
                exit(0, target);
                yield Optional.of(TraceCode.End.CALL);
            }
            case ADDRESS, PAGE -> {
                code.set(bits(word, 4, 0), target);
                yield Optional.empty();
            }
            case LITERAL -> {
                literal(word, place, target);
                yield Optional.empty();
            }
        };
    }

    private void literal(int word, long place, long target) {
        int opcode = bits(word, 31, 30);
        int register = bits(word, 4, 0);
        boolean vector = bit(word, 26);
        if (opcode == 3 || (!vector && register == A64Emitter.SP)) {
            // A prefetch, or a load that nothing receives.
            return;
        }
        if (record instanceof TraceCode.Logging) {
            accesses.add(new TraceCode.Access(place, 4 << (vector ? opcode : opcode & 1), false, false, false));
            log(() -> code.set(FIRST, target));
        }
        if (vector) {
            tracing.borrow(code).set(FIRST, target).add(LOADS.get(3 + opcode) | FIRST << 5 | register);
            A64TraceCode.giveBack(code);
        } else {
            code.set(register, target).add(LOADS.get(opcode) | register << 5 | register);
        }
    }

    private TraceCode.End trap() {
        code.add(A64Emitter.TRAP);
        return TraceCode.End.FORBIDDEN;
    }

    private TraceCode.End transfer(int word, long next) {
        if (word == A64Emitter.SYSTEM_CALL) {
            code.add(A64Emitter.TRAP);
            exit(0, next);
            return TraceCode.End.SYSTEM_CALL;
        }
        int kind = bits(word, 22, 21);
        if ((word & 0xfe9ff000) != 0xd61f0000 || kind == 3) {
            return trap();
        }
        boolean signed = bit(word, 11);
        int register = signed && kind == 2 ? A64Emitter.LINK : bits(word, 9, 5);
        tracing.borrow(code);
        count(0);
        A64TraceCode.own(code, FIRST, register);
        if (signed) {
            code.add(STRIP_SIGNATURE | FIRST);
        }
        if (kind == 1) {
            code.set(A64Emitter.LINK, next);
        }
        code.jump(tracing.lookupAt());
        return List.of(TraceCode.End.COMPUTED_JUMP, TraceCode.End.COMPUTED_CALL, TraceCode.End.RETURN)
                .get(kind);
    }

    private void exit(int way, long target) {
        if (record instanceof TraceCode.Counting) {
            tracing.borrow(code);
            count(way);
            A64TraceCode.giveBack(code);
        }
        exits.add(new TraceCode.Exit(target, code.here()));
        code.add(A64Emitter.TRAP);
    }

    /** While registers are borrowed. */
    private void count(int way) {
        if (record instanceof TraceCode.Counting(long counters)) {
            long counter = counters + (long) way * Long.BYTES;
            int offset = A64Emitter.withinPage(counter);
            code.page(FIRST, counter)
                    .load(SECOND, FIRST, offset)
                    .plus(SECOND, SECOND, 1)
                    .store(SECOND, FIRST, offset);
        }
    }

    private void log(A64Memory memory, long place) {
        accesses.add(new TraceCode.Access(
                place, memory.bytes(), memory.writes(), memory.lanes().isPresent(), false));
        log(() -> {
            A64TraceCode.own(code, FIRST, memory.base());
            if (memory.index() >= 0) {
                A64TraceCode.own(code, SECOND, memory.index())
                        .sum(FIRST, FIRST, SECOND, memory.extension(), memory.shift());
            } else if (memory.lanes().isPresent()) {
                code.add(COUNT_LANES | memory.lanes().getAsInt() << 22 | SECOND)
                        .set(DATA, (long) memory.displacement() * memory.bytes())
                        .add(MULTIPLY_ADD | DATA << 16 | FIRST << 10 | SECOND << 5 | FIRST)
                        .page(DATA, tracing.data());
            } else if (memory.displacement() != 0) {
                code.set(SECOND, memory.displacement()).sum(FIRST, FIRST, SECOND, A64Emitter.WHOLE, 0);
            }
            code.field(FIRST, FIRST, 0, ADDRESS_BITS);
        });
        memory.lanes().ifPresent(size -> log(() -> code.add(COUNT_LANES | size << 22 | FIRST)));
    }

    private void log(Runnable toFirst) {
        tracing.borrow(code);
        toFirst.run();
        code.load(SECOND, DATA, A64TraceCode.LOG_POINTER)
                .store(FIRST, SECOND, 0)
                .plus(SECOND, SECOND, Long.BYTES)
                .store(SECOND, DATA, A64TraceCode.LOG_POINTER);
        A64TraceCode.giveBack(code);
    }
}
