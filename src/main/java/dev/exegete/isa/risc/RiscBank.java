package dev.exegete.isa.risc;

import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/** Registers of one kind, and the instructions that move values among them. Two files may be views of the same storage. */
public final class RiscBank implements Variable.Bank {
    public enum Kind {
        GENERAL,
        FLAGS,
        /** Holds numbers, and its instructions draw much power. */
        VECTOR,
        /** Chooses the lanes of a vector. */
        PREDICATE,
        /** Another file that instructions compute in. */
        SPECIAL,
        /** Modes and status, which are set up but carry no chain. */
        STATE
    }

    /** Templates. Operand 0 is the destination. */
    public enum Move {
        /** From 1 and 2, so that using the same 2 twice changes nothing. 3 is a register with the ordinary value. */
        XOR,
        /** From 1, for a file with no XOR. */
        COPY,
        TO_GENERAL,
        FROM_GENERAL,
        /** From the address in 1, which it may overwrite, as it may the general register 2. */
        SET,
        /** Of register 0 to the address in 1. It may overwrite the general register 2. */
        SAVE
    }

    /** Registers that helpers keep for themselves, in this order. */
    enum Reserved {
        ZERO,
        FRESH,
        TRANSIT,
        CARRIER
    }

    /** One whole register, its name in assembly, and whether generated code may take it. */
    public record Member(Register register, String text, boolean free) {}

    /** Templates over a register, a base and an offset. */
    record Plain(String load, String store) {}

    private final Builder facts;
    private final Map<Register, List<Member>> parts = new ConcurrentHashMap<>();

    private RiscBank(Builder facts) {
        this.facts = facts;
    }

    /** {@code names} matches LLVM's names for its registers, their parts and tuples; a member has so many {@code bytes} at most. */
    public static Builder of(Tables tables, String name, Kind kind, String names, int bytes) {
        return new Builder(tables, name, kind, Pattern.compile(names), bytes);
    }

    public String name() {
        return facts.name;
    }

    public Kind kind() {
        return facts.kind;
    }

    @Override
    public RegisterFile file() {
        return switch (facts.kind) {
            case GENERAL -> RegisterFile.GENERAL;
            case FLAGS -> RegisterFile.FLAGS;
            case VECTOR -> RegisterFile.VECTOR;
            case PREDICATE -> RegisterFile.MASK;
            case SPECIAL, STATE -> RegisterFile.OTHER;
        };
    }

    /** The members that a register covers, or the one that it is a part of. */
    public List<Member> parts(Register register) {
        return parts.computeIfAbsent(
                register,
                _ -> facts.members.stream()
                        .filter(member -> member.register().overlaps(register))
                        .toList());
    }

    /** What a register holds when nothing asks for more. */
    public Value ordinary() {
        return facts.ordinary;
    }

    boolean holds(Register register) {
        return facts.names.matcher(register.name()).matches()
                && !parts(register).isEmpty();
    }

    boolean sharesStorage(RiscBank other) {
        return !parts(other.facts.members.getFirst().register()).isEmpty();
    }

    List<Member> members() {
        return Collections.unmodifiableList(facts.members);
    }

    int bytes() {
        return facts.bytes;
    }

    int bits(Register register) {
        return facts.bits.applyAsInt(register);
    }

    /** The content of the whole member when a part of it holds a value. */
    Value widened(Register part, Value value) {
        return facts.widening.apply(part, value);
    }

    boolean is(Trait trait) {
        return facts.traits.contains(trait);
    }

    Optional<String> pattern(Move move) {
        return Optional.ofNullable(facts.moves.get(move));
    }

    Optional<String> setter(Value value) {
        return facts.setter.apply(value);
    }

    Optional<Plain> plain(int size) {
        return Optional.ofNullable(facts.plain.get(size));
    }

    List<RegisterValue> context() {
        return facts.context;
    }

    Member reserved(Reserved use) {
        return facts.members.get(facts.reserved.get(List.of(Reserved.values()).indexOf(use)));
    }

    List<Register> reserved() {
        return facts.reserved.stream()
                .map(number -> facts.members.get(number).register())
                .toList();
    }

    public enum Trait {
        /** FROM_GENERAL replaces all that the register holds. */
        FITS_GENERAL,
        /** Its length is the machine's choice, so a value is repeated to fill it. */
        SCALABLE,
        /** A definition is sign-extended from its digits, as llvm-exegesis does. */
        SIGN_EXTENDS
    }

    public static final class Builder {
        private final Tables tables;
        private final String name;
        private final Kind kind;
        private final Pattern names;
        private final int bytes;
        private final List<Member> members = new ArrayList<>();
        private final Map<Move, String> moves = new EnumMap<>(Move.class);
        private final Map<Integer, Plain> plain = new HashMap<>();
        private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
        private List<Integer> reserved = List.of();
        private List<RegisterValue> context = List.of();
        private Value ordinary = Value.ZERO;
        private ToIntFunction<Register> bits;
        private BiFunction<Register, Value, Value> widening = (_, value) -> value;
        private Function<Value, Optional<String>> setter = _ -> Optional.empty();

        private Builder(Tables tables, String name, Kind kind, Pattern names, int bytes) {
            this.tables = tables;
            this.name = name;
            this.kind = kind;
            this.names = names;
            this.bytes = bytes;
            this.bits = _ -> Byte.SIZE * bytes;
        }

        public Builder members(int count, IntFunction<String> llvmName, IntFunction<String> text, IntPredicate free) {
            for (int i = 0; i < count; i++) {
                members.add(new Member(tables.register(llvmName.apply(i)), text.apply(i), free.test(i)));
            }
            return this;
        }

        public Builder member(String llvmName, String text) {
            return members(1, _ -> llvmName, _ -> text, _ -> true);
        }

        /** The places among the members of a zero, a constant, a temporary and, in the general file, another temporary. */
        public Builder reserving(Integer... numbers) {
            reserved = List.of(numbers);
            return this;
        }

        public Builder with(Move move, String pattern) {
            moves.put(move, pattern);
            return this;
        }

        public Builder with(Trait trait) {
            traits.add(trait);
            return this;
        }

        /** The plainest load and store of so many bytes, over a register, a base and an offset. */
        public Builder plain(int size, String load, String store) {
            plain.put(size, new Plain(load, store));
            return this;
        }

        public Builder ordinary(Value value) {
            ordinary = value;
            return this;
        }

        /** The state without which its moves do not run. */
        public Builder needing(RegisterValue state) {
            context = List.of(state);
            return this;
        }

        /** How wide each of its registers is, where they differ. */
        public Builder bits(ToIntFunction<Register> width) {
            bits = width;
            return this;
        }

        public Builder widening(BiFunction<Register, Value, Value> whole) {
            widening = whole;
            return this;
        }

        /** A template like SET that needs no memory, for the values that have one. */
        public Builder setter(Function<Value, Optional<String>> pattern) {
            setter = pattern;
            return this;
        }

        public RiscBank build() {
            return new RiscBank(this);
        }
    }
}
