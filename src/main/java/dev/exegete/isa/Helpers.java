package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Instructions that make or break dependencies around the one being measured. */
public interface Helpers {
    /** A variable with its register chosen. */
    record Placed(Variable variable, Register register) {
        public Variable.Bank bank() {
            return variable.bank();
        }
    }

    /**
     * Helper code.
     *
     * @param needs the reserved registers that it uses, with the values that they must start with
     * @param hops the steps on its critical path, whose latencies add up to its own
     */
    record Helper(List<Code> code, List<RegisterValue> needs, List<Hop> hops) {
        public static final Helper NONE = new Helper(List.of(), List.of(), List.of());

        /** Instructions that need no reserved register, and are on no critical path. */
        public static Helper of(String... lines) {
            return new Helper(Stream.of(lines).<Code>map(Code.Text::new).toList(), List.of(), List.of());
        }

        public Helper needing(RegisterValue... values) {
            return new Helper(code, join(needs, List.of(values)), hops);
        }

        /** The same code as a step of the critical path. */
        public Helper timedBy(Hop hop) {
            return new Helper(code, needs, join(hops, List.of(hop)));
        }

        public Helper then(Helper next) {
            return new Helper(join(code, next.code), join(needs, next.needs), join(hops, next.hops));
        }

        private static <T> List<T> join(List<T> first, List<T> second) {
            return Stream.concat(first.stream(), second.stream()).toList();
        }
    }

    /** A step whose latency is found by timing a ring that contains it. */
    record Hop(Snippet ring, Share share) {}

    /** How much of its ring a step is. */
    enum Share {
        ALL,
        /** One direction between two register files. Each takes at least a cycle. */
        CROSSING,
        /** A store or the load of it. Either may take no time, where the core renames memory. */
        FORWARDING
    }

    Loop loop(boolean keepsFlags);

    /** An instruction that takes a dispatch slot and nothing else. */
    Code nop();

    /** A move of a register to itself, which some cores carry out with no port. Unlike NOPs, two of them never share a slot. */
    default Optional<Code> idleMove() {
        return Optional.empty();
    }

    /** The state of the core that the template needs, if code that needs another runs slower or wrongly beside it. */
    Optional<String> mode(InstructionTemplate template);

    /** The name that the opcode would have with a register in place of its memory operand. There may be no such opcode. */
    default Optional<String> registerForm(String opcode) {
        return Optional.empty();
    }

    /** Registers that helpers use, which chains must leave to them. */
    List<Register> reserved();

    /**
     * Makes {@code to} depend on {@code from} and leaves a valid value in it. They may be the same variable.
     *
     * @param delay at least this many cycles are added, by instructions that overlap well when independent
     */
    Optional<Helper> link(Placed from, Placed to, int delay);

    /** Gives each variable a valid value that depends on no earlier copy. */
    Helper breakers(List<Placed> variables, boolean keepFlags);

    /** Loads {@code to} from the memory operand, which is {@code offset} bytes from {@code base}. */
    Optional<Code> load(Placed to, Register base, int offset, int size);

    /** Stores {@code from} over the memory operand. */
    Optional<Code> store(Placed from, Register base, int offset, int size);
}
