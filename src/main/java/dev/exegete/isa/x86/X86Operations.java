package dev.exegete.isa.x86;

import static com.github.icedland.iced.x86.Register.FS;
import static com.github.icedland.iced.x86.Register.GS;
import static com.github.icedland.iced.x86.Register.isGPR;
import static com.github.icedland.iced.x86.Register.isGPR16;
import static com.github.icedland.iced.x86.Register.isGPR32;
import static com.github.icedland.iced.x86.Register.isGPR64;
import static com.github.icedland.iced.x86.Register.isGPR8;
import static com.github.icedland.iced.x86.Register.isVectorRegister;
import static java.util.Objects.requireNonNull;

import com.github.icedland.iced.x86.ConstantOffsets;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.UsedMemory;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Operation.Control;
import dev.exegete.semantics.Operation.Element;
import dev.exegete.semantics.Operation.Trait;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says what an instruction does. Sums of 32 bits are taken not to wrap, and a loop's trial run shows whether that holds. */
final class X86Operations {
    /** Where lld puts a program that is not position-independent. In code from there on, so large a displacement is an address. */
    private static final long LLD_BASE = 0x20_0000;

    /** The same for the other linkers. This bound also serves code whose own address is not known. */
    private static final long GNU_BASE = 0x40_0000;

    private static final Map<Integer, String> MNEMONICS = Stream.of(Mnemonic.class.getFields())
            .collect(Collectors.toMap(
                    X86Operations::constant, field -> field.getName().toLowerCase(Locale.ROOT), (one, _) -> one));
    private static final Pattern ALIGNED = Pattern.compile("v?mov(ap[sd]|dqa\\d*|nt(p[sd]|dqa?))|cmpxchg16b");
    private static final Pattern UNALIGNED = Pattern.compile("mov(up[sd]|dqu)|lddqu|pcmp[ei]str.*");
    private static final Pattern REFUSED = Pattern.compile(
            "syscall|sysenter|int\\d?|ud\\d|hlt|cpuid|x(begin|end|abort)|loop.*|j[er]?cxz|wr[fg]sbase|wrpkru|[ft]?x?(save|rstor).*|u?mwaitx?|tpause");

    private static final String ARITHMETIC =
            "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\w*|u?comi|cmp|round|rcp|rsqrt)[ps]%1$s|v?cvtt?[ps]%1$s2.*";
    private static final Pattern DOUBLES = Pattern.compile(ARITHMETIC.formatted("d"));
    private static final Pattern SINGLES = Pattern.compile(ARITHMETIC.formatted("s"));
    private static final Pattern X87_NUMBERS = Pattern.compile("f(ld|st|add|sub|mul|div).*");

    private static final Map<Trait, Pattern> TRAITS = Map.of(
            Trait.COPIES, Pattern.compile("nop|v?mov.*"),
            Trait.VARIABLE_TIME, Pattern.compile(".*(div|sqrt|fprem).*"),
            Trait.SLOW_ON_SPECIAL_VALUES, Pattern.compile("f.*"),
            Trait.UNTYPED_DATA, Pattern.compile("(?!movsx)v?(mov[ausdhl]\\w*|broadcast.*|insert.*|gather.*|.*p[sd])"),
            Trait.WIDE_INDICES, Pattern.compile(".*(gather|scatter)q.*"),
            Trait.FUSES_AS_COMPARE, Pattern.compile("cmp|test"),
            Trait.FUSES_AS_ARITHMETIC, Pattern.compile("add|sub|and|inc|dec"),
            Trait.PUSHES_OR_POPS, Pattern.compile("push|pop|call|ret"));

    private final Instruction decoded;
    private final Optional<Operation.Field> field;
    private final String mnemonic;
    private final List<UsedMemory> memory = new ArrayList<>();

    private X86Operations(Instruction decoded, Optional<Operation.Field> field) {
        this.decoded = decoded;
        this.field = field;
        this.mnemonic = MNEMONICS.getOrDefault(decoded.getMnemonic(), "");
        new InstructionInfoFactory().getInfo(decoded).getUsedMemory().forEach(memory::add);
    }

    private static int constant(java.lang.reflect.Field field) {
        try {
            return field.getInt(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field.getName(), e);
        }
    }

    static Operation of(Bytes instruction, long address, Map<Integer, Reference> relocations) {
        Decoder decoder = new Decoder(64, instruction.toArray());
        decoder.setIP(address);
        Instruction decoded = decoder.decode();
        if (decoded.isInvalid()) {
            return Operation.UNKNOWN;
        }
        return new X86Operations(decoded, field(decoded, decoder.getConstantOffsets(decoded), relocations)).operation();
    }

    private static Optional<Operation.Field> field(
            Instruction decoded, ConstantOffsets offsets, Map<Integer, Reference> relocations) {
        int offset = offsets.displacementOffset;
        boolean relative = decoded.isIPRelativeMemoryOperand();
        Reference named = relocations.get(offset);
        if (named != null && offsets.displacementSize > 0) {
            long toEnd = relative ? decoded.getLength() - offset : 0;
            return Optional.of(
                    new Operation.Field(offset, relative, new Reference(named.symbol(), named.offset() + toEnd)));
        }
        long address = decoded.getMemoryDisplacement64();
        boolean absolute = offsets.displacementSize == Integer.BYTES
                && address >= (decoded.getIP() >= LLD_BASE ? LLD_BASE : GNU_BASE)
                && decoded.getMnemonic() != Mnemonic.LEA;
        return relative || absolute
                ? Optional.of(new Operation.Field(offset, relative, new Reference("", address)))
                : Optional.empty();
    }

    static int number(int register) {
        return DecodedFacts.storage(register).map(X86Semantics::number).orElse(-1);
    }

    private boolean is(String... mnemonics) {
        return List.of(mnemonics).contains(mnemonic);
    }

    private Operation operation() {
        DecodedFacts facts = DecodedFacts.of(decoded);
        Set<Integer> reads = new TreeSet<>();
        Set<Integer> writes = new TreeSet<>();
        facts.registers().forEach((place, access) -> {
            if (access.reads()) {
                reads.add(X86Semantics.number(place));
            }
            if (access.writes()) {
                writes.add(X86Semantics.number(place));
            }
        });
        if (decoded.getRflagsRead() != 0) {
            reads.add(X86Semantics.FLAGS);
        }
        if (decoded.getRflagsModified() != 0) {
            writes.add(X86Semantics.FLAGS);
        }
        Optional<Linear> value = value();
        List<Operation.Access> accesses =
                memory.stream().map(used -> access(used, value, facts)).toList();
        boolean setsFlagsByValue = writes.contains(X86Semantics.FLAGS) && !is("and", "imul", "shl");
        Set<Integer> zeroed = is("div", "idiv") ? Set.of(X86Registers.RDX) : Set.of();
        return new Operation(
                mnemonic.replaceFirst("132|213|231", ""),
                control(),
                condition(mnemonic),
                traits(facts),
                reads,
                writes,
                accesses,
                results(value, accesses),
                setsFlagsByValue ? value : Optional.empty(),
                field,
                masks(),
                zeroed,
                element(),
                refusal());
    }

    private Map<Integer, Linear> results(Optional<Linear> value, List<Operation.Access> accesses) {
        Map<Integer, Linear> results = new HashMap<>();
        if (is("cdqe")) {
            results.put(X86Registers.RAX, Linear.register(X86Registers.RAX));
        } else if (value.isPresent() && decoded.getOp0Kind() == OpKind.REGISTER && !is("cmp", "test", "push")) {
            results.put(number(decoded.getOp0Register()), value.get());
        }
        if (decoded.isStringInstruction() && !isRepeated()) {
            for (Operation.Access access : accesses) {
                IntStream.range(0, X86Semantics.GENERAL)
                        .filter(access::uses)
                        .forEach(pointer ->
                                results.put(pointer, Linear.register(pointer).plus(access.bytes())));
            }
        }
        if (decoded.isStackInstruction() && decoded.getStackPointerIncrement() != 0) {
            results.put(X86Registers.RSP, Linear.register(X86Registers.RSP).plus(decoded.getStackPointerIncrement()));
        }
        return results;
    }

    private Control control() {
        return switch (decoded.getFlowControl()) {
            case FlowControl.CONDITIONAL_BRANCH -> Control.CONDITIONAL;
            case FlowControl.UNCONDITIONAL_BRANCH, FlowControl.INDIRECT_BRANCH -> Control.JUMP;
            case FlowControl.RETURN -> Control.RETURN;
            default -> is("call") ? Control.CALL : Control.NEXT;
        };
    }

    static Condition condition(String branch) {
        return switch (branch) {
            case "je" -> Condition.EQUAL;
            case "jne" -> Condition.UNEQUAL;
            case "jl", "js" -> Condition.LESS;
            case "jge", "jns" -> Condition.AT_LEAST;
            case "jle" -> Condition.AT_MOST;
            case "jg" -> Condition.GREATER;
            case "jb" -> Condition.BELOW;
            case "jae" -> Condition.NOT_BELOW;
            case "jbe" -> Condition.NOT_ABOVE;
            case "ja" -> Condition.ABOVE;
            default -> Condition.OTHER;
        };
    }

    /** No core fuses an instruction that has both an address and an immediate, or that writes memory. */
    private Set<Trait> traits(DecodedFacts facts) {
        Set<Trait> traits = EnumSet.copyOf(TRAITS.keySet());
        traits.removeIf(
                trait -> !requireNonNull(TRAITS.get(trait)).matcher(mnemonic).matches());
        if (decoded.getOp0Kind() == OpKind.MEMORY) {
            traits.remove(Trait.FUSES_AS_ARITHMETIC);
            if (isImmediate(decoded.getOp1Kind())) {
                traits.remove(Trait.FUSES_AS_COMPARE);
            }
        }
        if (decoded.getFlowControl() == FlowControl.INDIRECT_BRANCH
                || decoded.getFlowControl() == FlowControl.INDIRECT_CALL) {
            traits.add(Trait.INDIRECT);
        }
        if (decoded.getLockPrefix() || (is("xchg") && !memory.isEmpty())) {
            traits.add(Trait.LOCKED);
        }
        boolean partial = isGPR8(decoded.getOp0Register()) || isGPR16(decoded.getOp0Register());
        if (facts.mergesInto(RegisterFile.VECTOR, !facts.isVex())
                || (partial && facts.mergesInto(RegisterFile.GENERAL, true))) {
            traits.add(Trait.MERGES);
        }
        return traits;
    }

    static boolean isImmediate(int kind) {
        return kind >= OpKind.IMMEDIATE8 && kind <= OpKind.IMMEDIATE32TO64;
    }

    private Operation.Access access(UsedMemory used, Optional<Linear> value, DecodedFacts facts) {
        DecodedFacts.Access access = DecodedFacts.access(used.getAccess());
        int bytes = Math.max(1, DecodedFacts.size(used));
        boolean legacyVector =
                bytes == 16 && !facts.isVex() && !UNALIGNED.matcher(mnemonic).matches();
        OptionalInt lanes =
                isVectorRegister(used.getIndex()) ? OptionalInt.of(number(used.getIndex())) : OptionalInt.empty();
        return new Operation.Access(
                address(used),
                bytes,
                access.reads(),
                access.writes(),
                value,
                legacyVector || ALIGNED.matcher(mnemonic).matches(),
                lanes);
    }

    private Linear address(UsedMemory used) {
        if (decoded.isStackInstruction() && used.getBase() == com.github.icedland.iced.x86.Register.RSP) {
            return registers(used.getBase(), used.getIndex(), used.getScale()).plus(used.getDisplacement());
        }
        Linear address = displacement(used.getDisplacement())
                .plus(registers(used.getBase(), used.getIndex(), used.getScale()), 1);
        boolean perThread = used.getSegment() == FS || used.getSegment() == GS;
        return perThread ? address.plus(Linear.of(new Linear.Data(Reference.THREAD_DATA)), 1) : address;
    }

    private Linear displacement(long value) {
        return field.map(named -> Linear.of(new Linear.Data(named.place())))
                .orElse(Linear.of(value << Integer.SIZE >> Integer.SIZE));
    }

    private static Linear registers(int base, int index, int scale) {
        Linear sum = isGPR(base) ? Linear.register(number(base)) : Linear.ZERO;
        return isGPR(index) ? sum.plus(Linear.register(number(index)), scale) : sum;
    }

    /** What it loads; zero stands in for the memory operand of an instruction that only stores. */
    private Linear loaded() {
        return memory.stream()
                .filter(used -> DecodedFacts.access(used.getAccess()).reads())
                .findFirst()
                .map(used -> Linear.of(new Linear.Cell(address(used), Math.max(1, DecodedFacts.size(used)))))
                .orElse(Linear.ZERO);
    }

    private Optional<Linear> operand(int number) {
        int kind = decoded.getOpKind(number);
        int register = decoded.getOpRegister(number);
        if (kind == OpKind.REGISTER && (isGPR64(register) || isGPR32(register))) {
            return Optional.of(Linear.register(number(register)));
        }
        if (isImmediate(kind)) {
            long immediate = decoded.getImmediate(number);
            return Optional.of(Linear.of(kind == OpKind.IMMEDIATE64 ? immediate : (int) immediate));
        }
        return kind == OpKind.MEMORY ? Optional.of(loaded()) : Optional.empty();
    }

    /** What it computes, if that is a sum. */
    private Optional<Linear> value() {
        // Compilers park pointers in vector registers when they run out of general ones.
        boolean registers = decoded.getOp0Kind() == OpKind.REGISTER && decoded.getOp1Kind() == OpKind.REGISTER;
        if (is("vmovq") && registers && isGPR64(decoded.getOp0Register()) != isGPR64(decoded.getOp1Register())) {
            return Optional.of(Linear.register(number(decoded.getOp1Register())));
        }
        if (decoded.getOpCount() == 0 || operand(0).isEmpty()) {
            return Optional.empty();
        }
        Linear first = operand(0).orElseThrow();
        Optional<Linear> last = operand(decoded.getOpCount() - 1);
        Optional<Long> constant = last.filter(Linear::isConstant).map(Linear::constant);
        return switch (mnemonic) {
            case "mov", "movsxd", "movzx", "movsx", "push" -> last;
            case "pop" -> Optional.of(loaded());
            case "lea" -> {
                Linear sum =
                        registers(decoded.getMemoryBase(), decoded.getMemoryIndex(), decoded.getMemoryIndexScale());
                yield Optional.of(
                        displacement(decoded.getMemoryDisplacement64()).plus(sum, 1));
            }
            case "add" -> last.map(other -> first.plus(other, 1));
            case "sub", "cmp" -> last.map(other -> first.plus(other, -1));
            case "inc" -> Optional.of(first.plus(1));
            case "dec" -> Optional.of(first.plus(-1));
            case "neg" -> Optional.of(Linear.ZERO.plus(first, -1));
            case "xor" -> last.filter(first::equals).map(_ -> Linear.ZERO);
            case "test" -> last.filter(first::equals);
            case "shl", "sal" ->
                constant.filter(count -> count < Short.SIZE).map(count -> Linear.ZERO.plus(first, 1L << count));
            case "imul" ->
                constant.filter(factor -> decoded.getOpCount() == 3 && Math.abs(factor) < Short.MAX_VALUE)
                        .flatMap(factor -> operand(1).map(source -> Linear.ZERO.plus(source, factor)));
            // Rounding a pointer down leaves it about where it was.
            case "and" -> constant.filter(mask -> mask < 0 && mask >= -64).map(_ -> first);
            default -> Optional.empty();
        };
    }

    private Set<Integer> masks() {
        if (decoded.hasOpMask()) {
            return Set.of(number(decoded.getOpMask()));
        }
        if (decoded.getOpCount() != 3) {
            return Set.of();
        }
        if (mnemonic.contains("gather")) {
            return Set.of(number(decoded.getOp2Register()));
        }
        return mnemonic.contains("maskmov") && !mnemonic.endsWith("dqu")
                ? Set.of(number(decoded.getOp1Register()))
                : Set.of();
    }

    /** Moves and logic say little, since compilers use the shortest for any type. */
    private Element element() {
        if (X87_NUMBERS.matcher(mnemonic).matches()) {
            return switch (MemorySize.getSize(decoded.getMemorySize() & 0xff)) {
                case 0 -> Element.NONE;
                case Float.BYTES -> Element.SINGLE;
                case Double.BYTES -> Element.DOUBLE;
                default -> Element.EXTENDED;
            };
        }
        if (DOUBLES.matcher(mnemonic).matches()) {
            return Element.DOUBLE;
        }
        return SINGLES.matcher(mnemonic).matches() ? Element.SINGLE : Element.NONE;
    }

    private boolean isRepeated() {
        return decoded.isStringInstruction() && (decoded.getRepePrefix() || decoded.getRepnePrefix());
    }

    private Optional<String> refusal() {
        if (isRepeated()) {
            return Optional.of("a repeated " + mnemonic + ", whose time depends on a count");
        }
        return decoded.isPrivileged() || REFUSED.matcher(mnemonic).matches() ? Optional.of(mnemonic) : Optional.empty();
    }
}
