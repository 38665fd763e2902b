package dev.exegete.isa.x86;

import static com.github.icedland.iced.x86.Register.getFullRegister;
import static com.github.icedland.iced.x86.Register.isGPR;
import static com.github.icedland.iced.x86.Register.isGPR32;
import static com.github.icedland.iced.x86.Register.isGPR64;
import static com.github.icedland.iced.x86.Register.isVectorRegister;

import com.github.icedland.iced.x86.ConstantOffsets;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.UsedMemory;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.LoopCode.Sum;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what an instruction of a loop does. Sums of 32 bits are taken not to wrap, and a trial run shows whether that holds. */
final class X86Operations {
    static final int GENERAL = 16;
    static final int VECTORS = GENERAL;
    static final int MASKS = VECTORS + 32;
    static final int FLAGS = MASKS + 8;

    /** The x87 stack and the MMX registers count as one. */
    static final int LEGACY = FLAGS + 1;

    /** A displacement from here on is the address of data in a file that is not position-independent. */
    private static final long LOWEST_ADDRESS = 0x40_0000;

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

    private final Instruction decoded;
    private final Optional<LoopCode.Field> field;
    private final String mnemonic;

    private X86Operations(Instruction decoded, ConstantOffsets offsets, OptionalInt named) {
        this.decoded = decoded;
        this.mnemonic = MNEMONICS.getOrDefault(decoded.getMnemonic(), "");
        boolean relative = decoded.isIPRelativeMemoryOperand();
        boolean absolute = offsets.displacementSize == Integer.BYTES
                && decoded.getMemoryDisplacement64() >= LOWEST_ADDRESS
                && decoded.getMnemonic() != Mnemonic.LEA;
        this.field = relative || absolute || named.equals(OptionalInt.of(offsets.displacementOffset))
                ? Optional.of(new LoopCode.Field(
                        offsets.displacementOffset,
                        relative,
                        decoded.getMemoryDisplacement64() - (relative ? decoded.getLength() : 0)))
                : Optional.empty();
    }

    private static int constant(java.lang.reflect.Field field) {
        try {
            return field.getInt(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field.getName(), e);
        }
    }

    static LoopCode.Operation of(Bytes instruction, OptionalInt named) {
        Decoder decoder = new Decoder(64, instruction.toArray());
        Instruction decoded = decoder.decode();
        return new X86Operations(decoded, decoder.getConstantOffsets(decoded), named).operation();
    }

    static int number(X86Registers.Place place) {
        return switch (place.file()) {
            case GENERAL -> place.number();
            case VECTOR -> VECTORS + place.number();
            case MASK -> MASKS + place.number();
            case FLAGS -> FLAGS;
            case MMX, X87, OTHER, MEMORY -> LEGACY;
        };
    }

    private static int number(int register) {
        return DecodedFacts.storage(register).map(X86Operations::number).orElse(-1);
    }

    private LoopCode.Operation operation() {
        DecodedFacts facts = DecodedFacts.of(decoded);
        Set<Integer> reads = new TreeSet<>();
        Set<Integer> writes = new TreeSet<>();
        facts.registers().forEach((place, access) -> {
            if (access.reads()) {
                reads.add(number(place));
            }
            if (access.writes()) {
                writes.add(number(place));
            }
        });

        if (decoded.getRflagsRead() != 0) {
            reads.add(FLAGS);
        }
        if (decoded.getRflagsModified() != 0) {
            writes.add(FLAGS);
        }
        List<LoopCode.Access> accesses = new ArrayList<>();
        new InstructionInfoFactory()
                .getInfo(decoded)
                .getUsedMemory()
                .forEach(used -> accesses.add(access(used, facts)));
        Optional<Sum> value = value();
        Map<Integer, Sum> results = new HashMap<>();
        value.filter(_ -> !Set.of("cmp", "test").contains(mnemonic))
                .ifPresent(sum -> results.put(
                        decoded.getOpCount() == 0
                                ? 0
                                : decoded.getOp0Kind() == OpKind.MEMORY
                                        ? LoopCode.MEMORY
                                        : number(decoded.getOp0Register()),
                        sum));
        if (decoded.isStringInstruction()) {
            accesses.forEach(access -> access.address()
                    .terms()
                    .keySet()
                    .forEach(pointer -> results.put(pointer, new Sum(Map.of(pointer, 1L), access.bytes()))));
        }
        if (decoded.isStackInstruction() && decoded.getStackPointerIncrement() != 0) {
            results.put(X86Registers.RSP, new Sum(Map.of(X86Registers.RSP, 1L), decoded.getStackPointerIncrement()));
        }
        boolean divides = Set.of("div", "idiv").contains(mnemonic);
        return new LoopCode.Operation(
                mnemonic,
                reads,
                writes,
                accesses,
                results,
                value.filter(_ ->
                        writes.contains(FLAGS) && !Set.of("and", "imul", "shl").contains(mnemonic)),
                field,
                masks(),
                divides ? Set.of(X86Registers.RDX) : Set.of(),
                element(),
                Stream.of("div", "sqrt", "fprem").anyMatch(mnemonic::contains),
                refusal());
    }

    private LoopCode.Access access(UsedMemory used, DecodedFacts facts) {
        DecodedFacts.Access access = DecodedFacts.access(used.getAccess());
        int bytes = Math.max(1, DecodedFacts.size(used));
        boolean explicit = !decoded.isStackInstruction() || used.getBase() != com.github.icedland.iced.x86.Register.RSP;
        Sum address = address(used.getBase(), used.getIndex(), used.getScale(), used.getDisplacement(), explicit);
        boolean threads = used.getSegment() == com.github.icedland.iced.x86.Register.FS
                || used.getSegment() == com.github.icedland.iced.x86.Register.GS;
        return new LoopCode.Access(
                threads ? new Sum(Map.of(), 0) : address,
                bytes,
                access.reads(),
                access.writes(),
                ALIGNED.matcher(mnemonic).matches()
                        || (bytes == 16
                                && !facts.isVex()
                                && !UNALIGNED.matcher(mnemonic).matches()),
                isVectorRegister(used.getIndex()) ? number(used.getIndex()) : -1);
    }

    private Sum address(int base, int index, int scale, long displacement, boolean explicit) {
        Map<Integer, Long> terms = new LinkedHashMap<>();
        boolean symbolic = explicit && field.isPresent();
        if (symbolic) {
            terms.put(LoopCode.SYMBOL, 1L);
        }
        if (isGPR(base)) {
            terms.merge(number(base), 1L, Long::sum);
        }
        if (isGPR(index)) {
            terms.merge(number(index), (long) scale, Long::sum);
        }
        return new Sum(terms, symbolic ? 0 : (int) displacement);
    }

    private Optional<Sum> operand(int number) {
        int kind = decoded.getOpKind(number);
        if (kind == OpKind.REGISTER) {
            int register = decoded.getOpRegister(number);
            return Optional.of(new Sum(Map.of(number(getFullRegister(register)), 1L), 0))
                    .filter(_ -> isGPR64(register) || isGPR32(register));
        }
        return kind == OpKind.MEMORY
                ? Optional.of(new Sum(Map.of(LoopCode.MEMORY, 1L), 0))
                : Optional.of(kind)
                        .filter(_ -> kind >= OpKind.IMMEDIATE8 && kind <= OpKind.IMMEDIATE32TO64)
                        .map(_ -> new Sum(
                                Map.of(),
                                kind == OpKind.IMMEDIATE64
                                        ? decoded.getImmediate(number)
                                        : (int) decoded.getImmediate(number)));
    }

    private static Sum plus(Sum one, Sum other, long times) {
        Map<Integer, Long> terms = new LinkedHashMap<>(one.terms());
        other.terms().forEach((register, count) -> terms.merge(register, count * times, Long::sum));
        terms.values().removeIf(count -> count == 0);
        return new Sum(terms, one.constant() + other.constant() * times);
    }

    /** What it computes, if that is a sum. */
    private Optional<Sum> value() {
        Sum zero = new Sum(Map.of(), 0);
        if (mnemonic.equals("cdqe")) {
            return Optional.of(new Sum(Map.of(0, 1L), 0));
        }
        if (decoded.getOpCount() == 0 || operand(0).isEmpty()) {
            return Optional.empty();
        }
        Sum first = operand(0).orElseThrow();
        Optional<Sum> last = operand(decoded.getOpCount() - 1);
        Optional<Long> constant = last.filter(sum -> sum.terms().isEmpty()).map(Sum::constant);
        return switch (mnemonic) {
            case "mov", "movsxd", "movzx", "movsx" -> last;
            case "lea" ->
                Optional.of(address(
                        decoded.getMemoryBase(),
                        decoded.getMemoryIndex(),
                        decoded.getMemoryIndexScale(),
                        decoded.getMemoryDisplacement64(),
                        true));
            case "add" -> last.map(other -> plus(first, other, 1));
            case "sub", "cmp" -> last.map(other -> plus(first, other, -1));
            case "inc", "dec" -> Optional.of(new Sum(first.terms(), mnemonic.equals("inc") ? 1 : -1));
            case "neg" -> Optional.of(plus(zero, first, -1));
            case "xor" -> last.filter(first::equals).map(_ -> zero);
            case "test" -> last.filter(first::equals);
            case "shl", "sal" ->
                constant.filter(count -> count < Short.SIZE).map(count -> plus(zero, first, 1L << count));
            case "imul" ->
                constant.filter(factor -> decoded.getOpCount() == 3 && Math.abs(factor) < Short.MAX_VALUE)
                        .flatMap(factor -> operand(1).map(source -> plus(zero, source, factor)));
            // Rounding a pointer down leaves it about where it was.
            case "and" -> constant.filter(mask -> mask < 0 && mask >= -64).map(_ -> first);
            default -> Optional.empty();
        };
    }

    private Set<Integer> masks() {
        if (decoded.hasOpMask()) {
            return Set.of(number(decoded.getOpMask()));
        }
        return mnemonic.contains("gather") && decoded.getOpCount() == 3
                ? Set.of(number(decoded.getOp2Register()))
                : mnemonic.contains("maskmov") && decoded.getOpCount() == 3 && !mnemonic.endsWith("dqu")
                        ? Set.of(number(decoded.getOp1Register()))
                        : Set.of();
    }

    /** Moves and logic say little, since compilers use the shortest for any type. */
    private LoopCode.Element element() {
        if (X87_NUMBERS.matcher(mnemonic).matches()) {
            int size = MemorySize.getSize(decoded.getMemorySize() & 0xff);
            return size == Float.BYTES
                    ? LoopCode.Element.SINGLE
                    : size == Double.BYTES
                            ? LoopCode.Element.DOUBLE
                            : size == 0 ? LoopCode.Element.NONE : LoopCode.Element.EXTENDED;
        }
        return DOUBLES.matcher(mnemonic).matches()
                ? LoopCode.Element.DOUBLE
                : SINGLES.matcher(mnemonic).matches() ? LoopCode.Element.SINGLE : LoopCode.Element.NONE;
    }

    private Optional<String> refusal() {
        if (decoded.isInvalid()) {
            return Optional.of("an instruction that Exegete cannot follow");
        }
        if (decoded.isStringInstruction() && (decoded.getRepePrefix() || decoded.getRepnePrefix())) {
            return Optional.of("a repeated " + mnemonic + ", whose time depends on a count");
        }
        return Optional.of(mnemonic)
                .filter(_ -> decoded.isPrivileged() || REFUSED.matcher(mnemonic).matches());
    }
}
