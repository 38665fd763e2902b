package dev.exegete.isa.riscv;

import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Computations;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperationDraft;
import dev.exegete.llvm.Register;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What RISC-V's instructions compute, read from their text. Sums of 32 bits are taken not to wrap, and vectors to be as short as the CPU's
 * features allow. A loop's trial run shows whether that holds.
 */
record RvComputations(RvSemantics semantics) implements Computations {
    private static final int UPPER_SHIFT = 12;
    private static final Pattern REFUSED = Pattern.compile("ecall|ebreak|unimp|wfi|wrs\\..*|[msd]n?ret|cm\\..*");
    private static final Pattern BRANCH = Pattern.compile("b(eq|ne|lt|ge|le|gt)([uz]?)");
    private static final Pattern ADDRESS = Pattern.compile("(-?\\d*)\\((\\w+)\\)");
    private static final Pattern SHIFTED_SUM = Pattern.compile("sh([123])add(\\.uw)?");
    private static final Pattern FLOAT = Pattern.compile("f(?!mv|sgnj|ence)\\w+(\\.\\w+)?\\.([sd])");
    private static final Pattern VECTOR_TYPE = Pattern.compile(".* e(\\d+), m(f?)(\\d),.*");
    private static final Pattern VECTOR_ACCESS = Pattern.compile("v[ls](\\d?)r?\\D*(\\d*).*");
    private static final Map<Operation.Trait, Pattern> TRAITS = Map.of(
            Operation.Trait.COPIES, Pattern.compile("nop|mv|li|fmv\\.[sd]|f?[ls][bhwd]u?|v[ls]\\d?r?e?\\d*\\.v"),
            Operation.Trait.VARIABLE_TIME, Pattern.compile("v?f?r?(div|rem|sqrt)(?!7).*"),
            Operation.Trait.LOCKED, Pattern.compile("(amo\\w+|sc)\\..*"),
            Operation.Trait.INDIRECT, Pattern.compile("jr|jalr"),
            Operation.Trait.UNTYPED_DATA, Pattern.compile("v[ls].*\\.v"),
            Operation.Trait.WIDE_INDICES, Pattern.compile("v[ls][uo]x.*ei64\\.v"));

    @Override
    public void describe(Instance instance, OperationDraft draft) {
        String mnemonic = instance.mnemonic();
        List<String> operands = instance.spelled();
        OptionalInt result = operands.isEmpty() ? OptionalInt.empty() : general(operands.getFirst());
        Matcher branch = BRANCH.matcher(mnemonic);
        draft.traits(TRAITS);
        draft.element(element(mnemonic));
        if (mnemonic.startsWith("v")) {
            vector(instance, draft);
        }
        if (REFUSED.matcher(mnemonic).matches()) {
            draft.refuse(mnemonic);
        } else if (branch.matches()) {
            Optional<Linear> tested = branch.group(2).equals("z") ? operand(operands, 0) : sum(operands, 0, -1);
            draft.branch(condition(branch.group(1), branch.group(2).equals("u")), tested);
        } else if (mnemonic.matches("j|jr|jalr?|ret")) {
            transfer(mnemonic, operands, draft);
        } else if (mnemonic.equals("auipc") || mnemonic.equals("lui")) {
            long high = instance.lastImmediate() << (Integer.SIZE + UPPER_SHIFT) >> Integer.SIZE;
            if (mnemonic.equals("lui") && high != 0) {
                draft.result(result, Optional.of(Linear.of(high)));
            } else {
                draft.addressOf(result, high == 0 ? OptionalLong.empty() : OptionalLong.of(draft.address() + high));
            }
        } else {
            draft.result(result, value(mnemonic, operands));
            semantics
                    .access(instance)
                    .filter(access -> access.kind() != Access.Kind.OTHER)
                    .ifPresent(access -> access(instance, access, draft));
        }
    }

    private static void transfer(String mnemonic, List<String> operands, OperationDraft draft) {
        if (mnemonic.startsWith("jal")) {
            draft.control(Operation.Control.CALL);
            if (operands.size() > 1) {
                draft.refuse("a call that returns through " + operands.getFirst());
            }
        } else {
            draft.control(mnemonic.equals("ret") ? Operation.Control.RETURN : Operation.Control.JUMP);
        }
    }

    private static Condition condition(String code, boolean unsigned) {
        return switch (code) {
            case "eq" -> Condition.EQUAL;
            case "ne" -> Condition.UNEQUAL;
            case "lt" -> unsigned ? Condition.BELOW : Condition.LESS;
            case "ge" -> unsigned ? Condition.NOT_BELOW : Condition.AT_LEAST;
            case "le" -> unsigned ? Condition.NOT_ABOVE : Condition.AT_MOST;
            default -> unsigned ? Condition.ABOVE : Condition.GREATER;
        };
    }

    /** A vector instruction does not say what it computes on. It counts as single, and a vector type of 64 bits as double. */
    private static Operation.Element element(String mnemonic) {
        Matcher number = FLOAT.matcher(mnemonic);
        boolean computes = number.matches();
        if (mnemonic.matches("f[ls]d") || (computes && number.group(2).equals("d"))) {
            return Operation.Element.DOUBLE;
        }
        return computes || mnemonic.matches("f[ls]w|vf.*") ? Operation.Element.SINGLE : Operation.Element.NONE;
    }

    /** The bytes in a vector register. */
    private int vectorBytes() {
        return semantics.tables().enabledFeatures().stream()
                        .filter(feature -> feature.matches("zvl\\d+b"))
                        .mapToInt(feature -> Integer.parseInt(feature.replaceAll("\\D", "")))
                        .max()
                        .orElse(Long.SIZE)
                / Byte.SIZE;
    }

    /** A length that is asked for is taken to be granted in full, as in all but the last trip of a loop. */
    private void vector(Instance instance, OperationDraft draft) {
        List<Register> state =
                Stream.of("VL", "VTYPE").map(semantics.tables()::register).toList();
        List<String> operands = instance.spelled();
        if (!instance.mnemonic().startsWith("vset")) {
            state.forEach(draft::reads);
            if (operands.contains("v0.t")) {
                draft.mask(semantics.tables().register("V0"));
            }
            return;
        }
        state.forEach(draft::writes);
        draft.element(operands.contains("e64") ? Operation.Element.DOUBLE : Operation.Element.NONE);
        Matcher type = VECTOR_TYPE.matcher(instance.text());
        if (type.matches()
                && general(operands.get(0)).isPresent()
                && general(operands.get(1)).isPresent()) {
            int group = Integer.parseInt(type.group(3));
            long bits = (long) Byte.SIZE * (type.group(2).isEmpty() ? vectorBytes() * group : vectorBytes() / group);
            draft.trait(Operation.Trait.SCALABLE);
            draft.result(general(operands.get(0)), Optional.of(Linear.of(bits / Integer.parseInt(type.group(1)))));
        }
    }

    private void access(Instance instance, Access access, OperationDraft draft) {
        String mnemonic = instance.mnemonic();
        List<String> operands = instance.spelled();
        Linear address = operands.stream()
                .map(ADDRESS::matcher)
                .filter(Matcher::matches)
                .map(parts -> operand(List.of(parts.group(2)), 0)
                        .orElseThrow()
                        .plus(parts.group(1).isEmpty() ? 0 : Long.parseLong(parts.group(1))))
                .findFirst()
                .orElse(Linear.of(Linear.Opaque.UNKNOWN));
        boolean copies = mnemonic.matches("[ls][bhwd]u?(\\..*)?|lr\\..*");
        boolean loads = access.kind() != Access.Kind.STORE && !mnemonic.startsWith("sc.");
        boolean stores = !loads || access.kind() == Access.Kind.UPDATE;
        OptionalInt lanes = mnemonic.matches("v[ls][uo]x.*")
                ? OptionalInt.of(
                        draft.number((Register) instance.operand(access.index().orElseThrow())))
                : OptionalInt.empty();
        draft.access(new Operation.Access(
                address,
                bytes(mnemonic, access),
                loads,
                stores,
                copies && stores ? operand(operands, 0) : Optional.empty(),
                mnemonic.matches("(amo\\w+|lr|sc)\\..*"),
                lanes));
        if (copies && loads) {
            draft.result(general(operands.getFirst()), Optional.of(Linear.of(new Linear.Cell(address, access.size()))));
        }
    }

    /** Whole registers have a known size. Of any other vector only the first element is sure to be moved. */
    private int bytes(String mnemonic, Access access) {
        Matcher vector = VECTOR_ACCESS.matcher(mnemonic);
        if (!vector.matches()) {
            return access.size();
        }
        if (!vector.group(1).isEmpty()) {
            return Integer.parseInt(vector.group(1)) * vectorBytes();
        }
        return vector.group(2).isEmpty() ? 1 : Math.max(1, Integer.parseInt(vector.group(2)) / Byte.SIZE);
    }

    /** A general register or an immediate. */
    private Optional<Linear> operand(List<String> operands, int index) {
        String text = index < operands.size() ? operands.get(index) : "";
        if (text.matches("-?\\d+")) {
            return Optional.of(Linear.of(Long.parseLong(text)));
        }
        return text.equals("zero")
                ? Optional.of(Linear.ZERO)
                : general(text).stream().mapToObj(Linear::register).findFirst();
    }

    /** One operand, and so many times the next. */
    private Optional<Linear> sum(List<String> operands, int first, long times) {
        return operand(operands, first)
                .flatMap(left -> operand(operands, first + 1).map(right -> left.plus(right, times)));
    }

    /** What it computes, if that is a sum. A long shift is one of bits, and no product. */
    private Optional<Linear> value(String mnemonic, List<String> operands) {
        Matcher shifted = SHIFTED_SUM.matcher(mnemonic);
        if (shifted.matches()) {
            return sum(operands.reversed(), 0, 1L << Integer.parseInt(shifted.group(1)));
        }
        return switch (mnemonic) {
            case "mv", "li", "sext.w", "zext.w" -> operand(operands, 1);
            case "add", "addi", "addw", "addiw", "add.uw" -> sum(operands, 1, 1);
            case "sub", "subw" -> sum(operands, 1, -1);
            case "neg", "negw" -> operand(operands, 1).map(value -> Linear.ZERO.plus(value, -1));
            case "slli", "slliw", "slli.uw" ->
                operand(operands, 2)
                        .filter(bits -> bits.constant() < Short.SIZE)
                        .flatMap(bits ->
                                operand(operands, 1).map(value -> Linear.ZERO.plus(value, 1L << bits.constant())));
            default -> Optional.empty();
        };
    }

    @Override
    public Optional<Formula> formula(Instance instance, Operation operation) {
        List<String> operands = instance.spelled();
        Condition none = Condition.OTHER;
        if (operation.isConditional()) {
            Optional<Linear> right = operands.size() > 2 ? operand(operands, 1) : Optional.of(Linear.ZERO);
            return Formula.of(Formula.Kind.DIFFERENCE, operand(operands, 0), right, OptionalInt.empty(), none);
        }
        OptionalInt result = operands.isEmpty() ? OptionalInt.empty() : general(operands.getFirst());
        Optional<Linear> left = operand(operands, 1);
        Optional<Linear> right = operand(operands, 2);
        return switch (instance.mnemonic()) {
            case "not" -> Formula.of(Formula.Kind.DIFFERENCE, Optional.of(Linear.of(-1)), left, result, none);
            case "and", "andi" -> Formula.of(Formula.Kind.AND, left, right, result, none);
            case "or", "ori" -> Formula.of(Formula.Kind.OR, left, right, result, none);
            case "srli", "srai", "srliw", "sraiw" -> Formula.of(Formula.Kind.SHIFT_RIGHT, left, right, result, none);
            case "slli" ->
                Formula.of(
                        Formula.Kind.PRODUCT, left, right.map(bits -> Linear.of(1L << bits.constant())), result, none);
            case "mul", "mulw" -> Formula.of(Formula.Kind.PRODUCT, left, right, result, none);
            default -> Optional.empty();
        };
    }

    @Override
    public OptionalInt general(String name) {
        int number = RvSemantics.NAMES.indexOf(name);
        return number > 0 ? OptionalInt.of(number) : OptionalInt.empty();
    }

    /** SP, GP, TP and S0 to S11. */
    @Override
    public boolean survivesCalls(int register) {
        return register < RvSemantics.NAMES.size()
                && RvSemantics.NAMES.get(register).matches("s.*|[gt]p");
    }
}
