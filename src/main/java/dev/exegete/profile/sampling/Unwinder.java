package dev.exegete.profile.sampling;

import dev.exegete.binary.LinkedFile;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.linux.ThreadSample;
import dev.exegete.llvm.FrameDescription;
import dev.exegete.llvm.FrameDescription.Operation;
import dev.exegete.llvm.FrameDescription.Rule;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Finds the callers of a sample from its registers and its copy of the stack: by the unwind table, or else by frame pointers. */
record Unwinder(SampledRegisters places) {
    /** See {@link ProcessCode#frames}. It is {@code cut} if the outer callers lie beyond what was copied. */
    record Callers(List<Long> frames, boolean cut) {}

    private static final int DEEPEST = 1024;

    // The operations that compilers, linkers and the C library use in unwind tables.
    private static final int DEREF = 0x06;
    private static final int FIRST_CONSTANT = 0x08;
    private static final int LAST_CONSTANT = 0x11;
    private static final int AND = 0x1a;
    private static final int MINUS = 0x1c;
    private static final int PLUS = 0x22;
    private static final int PLUS_CONSTANT = 0x23;
    private static final int SHIFT_LEFT = 0x24;
    private static final int AT_LEAST = 0x2a;
    private static final int LITERAL = 0x30;
    private static final int LITERALS = 32;
    private static final int REGISTER_PLUS = 0x70;

    Callers unwind(ThreadSample sample, AddressSpace code) {
        Walk walk = new Walk(sample, code);
        List<Long> frames = new ArrayList<>(List.of(walk.counter));
        while (frames.size() < DEEPEST) {
            Optional<LinkedFile.Unwinding> rules = code.unwinding(frames.getLast(), walk.registers.length);
            long below = walk.registers[walk.stackPointer];
            boolean stepped = rules.isPresent() ? walk.step(rules.get().rules()) : walk.stepWithoutRules();
            walk.inLink = rules.filter(LinkedFile.Unwinding::ofSignal).isPresent();
            if (!stepped || walk.registers[walk.stackPointer] < below || !code.hasCode(walk.counter)) {
                return new Callers(frames, rules.isPresent() && walk.ranOut);
            }
            frames.add(rules.filter(LinkedFile.Unwinding::ofSignal).isPresent() ? walk.counter : walk.counter - 1);
        }
        return new Callers(frames, true);
    }

    /** The registers of one frame after another, by DWARF's numbers. */
    private final class Walk {
        final int stackPointer = places.byDwarfNumber().indexOf(places.stackPointer());
        final int framePointer = places.byDwarfNumber().indexOf(places.framePointer());
        final ByteBuffer stack;
        final long top;
        long[] registers;
        long counter;
        boolean ranOut;

        /** Whether the link register may still hold the return address: in a frame that was interrupted, and not in one that called. */
        boolean inLink = true;

        /** Where there is a link register, the frame pointer may point anywhere in its frame, and only bounds the caller's stack pointer. */
        boolean stackIsBound;

        final AddressSpace code;

        Walk(ThreadSample sample, AddressSpace code) {
            this.code = code;
            registers = places.byDwarfNumber().stream()
                    .mapToLong(sample.registers()::get)
                    .toArray();
            counter = sample.registers().get(places.programCounter());
            stack = sample.stack().view().order(ByteOrder.nativeOrder());
            top = registers[stackPointer];
        }

        boolean step(FrameDescription.Rules rules) {
            ranOut = false;
            OptionalLong frame = frame(rules);
            OptionalLong caller = frame.isPresent() ? returnAddress(rules, frame.getAsLong()) : frame;
            if (caller.isEmpty()) {
                return false;
            }
            long[] outer = registers.clone();
            outer[stackPointer] = frame.getAsLong();
            // An epilogue's rules still name the slots that it has popped, whose registers are restored.
            for (FrameDescription.Saved saved : rules.saved()) {
                outer[saved.register()] = value(saved.rule(), frame.getAsLong()).orElse(outer[saved.register()]);
            }
            registers = outer;
            counter = unsigned(caller.getAsLong());
            stackIsBound = false;
            return true;
        }

        /** Failing the rule, as for a frame whose size depends on SVE's vectors, it is found from where the frame pointer was saved. */
        private OptionalLong frame(FrameDescription.Rules rules) {
            OptionalLong ruled = value(rules.frame(), 0);
            if (places.link().isEmpty() || (ruled.isPresent() && !stackIsBound)) {
                return ruled;
            }
            return saved(rules, framePointer)
                    .filter(rule -> rule.base() == FrameDescription.Base.FRAME && rule.loads())
                    .map(rule -> OptionalLong.of(registers[framePointer] - rule.offset()))
                    .orElse(ruled);
        }

        /** A link register that has no rule still holds it. The outermost frame has a rule, which says that there is none. */
        private OptionalLong returnAddress(FrameDescription.Rules rules, long frame) {
            OptionalInt link = places.link();
            boolean isUnsaved = link.isPresent()
                    && rules.returnAddress().base() == FrameDescription.Base.UNDEFINED
                    && saved(rules, link.getAsInt()).isEmpty();
            return inLink && isUnsaved ? register(link.getAsInt()) : value(rules.returnAddress(), frame);
        }

        private static Optional<Rule> saved(FrameDescription.Rules rules, int register) {
            return rules.saved().stream()
                    .filter(each -> each.register() == register)
                    .map(FrameDescription.Saved::rule)
                    .findFirst();
        }

        private long unsigned(long address) {
            for (int bits : places.addressBits()) {
                long bare = address & ((1L << bits) - 1);
                if (code.hasCode(bare)) {
                    return bare;
                }
            }
            return address;
        }

        /**
         * A leaf or a linker's stub leaves the frame pointer as its caller's, which would hide that caller. In any other function the link
         * register is the address that it has saved or, after a call, one of its own.
         */
        boolean stepWithoutRules() {
            if (places.link().isEmpty()) {
                return stepByFramePointer();
            }
            stackIsBound = true;
            long link = unsigned(registers[places.link().getAsInt()]);
            OptionalLong saved = word(registers[framePointer] + Long.BYTES);
            if (inLink
                    && code.hasCode(link)
                    && (saved.isEmpty() || unsigned(saved.getAsLong()) != link)
                    && !code.at(link - 1).function().equals(code.at(counter).function())) {
                counter = link;
                return true;
            }
            return stepByFramePointer();
        }

        /** The frame pointer points to the caller's, which the return address follows. */
        boolean stepByFramePointer() {
            long frame = registers[framePointer];
            OptionalLong outer = word(frame);
            OptionalLong caller = word(frame + Long.BYTES);
            if (frame < registers[stackPointer] || outer.isEmpty() || caller.isEmpty()) {
                return false;
            }
            registers[framePointer] = outer.getAsLong();
            registers[stackPointer] = frame + 2 * Long.BYTES;
            counter = unsigned(caller.getAsLong());
            return true;
        }

        private OptionalLong value(Rule rule, long frame) {
            OptionalLong base =
                    switch (rule.base()) {
                        case UNDEFINED -> OptionalLong.empty();
                        case FRAME -> OptionalLong.of(frame);
                        case REGISTER -> register(rule.register());
                        case EXPRESSION -> evaluate(rule.expression(), frame);
                    };
            if (base.isEmpty()) {
                return base;
            }
            long sum = base.getAsLong() + rule.offset();
            return rule.loads() ? word(sum) : OptionalLong.of(sum);
        }

        /** The program counter has the number behind the general registers. */
        private OptionalLong register(int number) {
            if (number < 0 || number > registers.length) {
                return OptionalLong.empty();
            }
            return OptionalLong.of(number == registers.length ? counter : registers[number]);
        }

        private OptionalLong evaluate(List<Operation> expression, long frame) {
            Deque<Long> values = new ArrayDeque<>(List.of(frame));
            for (Operation operation : expression) {
                OptionalLong result = apply(operation, values);
                if (result.isEmpty()) {
                    return result;
                }
                values.push(result.getAsLong());
            }
            return OptionalLong.of(values.pop());
        }

        private OptionalLong apply(Operation operation, Deque<Long> values) {
            int code = operation.code();
            if (code >= REGISTER_PLUS) {
                OptionalLong base = register(code - REGISTER_PLUS);
                return base.isEmpty() ? base : OptionalLong.of(base.getAsLong() + operation.operand());
            }
            if (code >= LITERAL && code < LITERAL + LITERALS) {
                return OptionalLong.of(code - LITERAL);
            }
            if (code >= FIRST_CONSTANT && code <= LAST_CONSTANT) {
                return OptionalLong.of(operation.operand());
            }
            long last = values.pop();
            if (code == DEREF || code == PLUS_CONSTANT) {
                return code == DEREF ? word(last) : OptionalLong.of(last + operation.operand());
            }
            return values.isEmpty() ? OptionalLong.empty() : combine(code, values.pop(), last);
        }

        private static OptionalLong combine(int code, long left, long right) {
            return switch (code) {
                case AND -> OptionalLong.of(left & right);
                case MINUS -> OptionalLong.of(left - right);
                case PLUS -> OptionalLong.of(left + right);
                case SHIFT_LEFT -> OptionalLong.of(left << right);
                case AT_LEAST -> OptionalLong.of(left >= right ? 1 : 0);
                default -> OptionalLong.empty();
            };
        }

        private OptionalLong word(long address) {
            long offset = address - top;
            if (offset < 0 || offset > stack.limit() - Long.BYTES) {
                ranOut |= offset >= 0;
                return OptionalLong.empty();
            }
            return OptionalLong.of(stack.getLong((int) offset));
        }
    }
}
