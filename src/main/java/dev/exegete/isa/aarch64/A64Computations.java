package dev.exegete.isa.aarch64;

import dev.exegete.isa.risc.Computations;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperationDraft;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Tables;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What AArch64's instructions compute, read from their text. A scalable vector is taken to have 128 bits. */
record A64Computations(Tables tables) implements Computations {
    private static final int STACK_ALIGNMENT = 16;
    private static final int SHORTEST_VECTOR = 16;
    private static final int PAGE_BITS = 12;

    /** What DC ZVA clears on Arm's own cores. */
    private static final int BLOCK_BYTES = 64;

    private static final Reference THREAD = new Reference("thread pointer", 0);
    private static final Pattern REFUSED = Pattern.compile(
            "svc|hvc|smc|brk|udf|hlt|wf[ie]t?|eret.*|sys.*|smst.*|t(start|commit|cancel)|(cpyf?|setg?)[pme].*|bc?\\.(al|nv)");
    private static final Pattern FLOAT =
            Pattern.compile("f(?!mov|csel|dup|cpy)\\w+ .*?\\b(?:[vz]\\d+\\.\\d*([sd])|([sd])\\d+)\\b[^sd]*");
    private static final Pattern ELEMENTS = Pattern.compile("(inc|dec)([bhwd])");
    private static final Map<Operation.Trait, Pattern> TRAITS = Map.of(
            Operation.Trait.COPIES, Pattern.compile("nop|f?mov|movi"),
            Operation.Trait.VARIABLE_TIME, Pattern.compile("[suf]divr?|fsqrt"),
            Operation.Trait.INDIRECT, Pattern.compile("bl?r(a[ab]z?)?"),
            Operation.Trait.MERGES, Pattern.compile("ins|movk"),
            Operation.Trait.SCALABLE, Pattern.compile("(inc|dec)[bhwd]|addvl"),
            Operation.Trait.FUSES_AS_COMPARE, Pattern.compile("cmp|cmn|tst"),
            Operation.Trait.FUSES_AS_ARITHMETIC, Pattern.compile("adds|subs|ands"));

    @Override
    public void describe(Instance instance, OperationDraft draft) {
        String mnemonic = instance.mnemonic();
        var operands = new A64Operands(instance.spelled());
        draft.traits(TRAITS);
        draft.element(element(instance));
        if (REFUSED.matcher(mnemonic).matches()) {
            draft.refuse(mnemonic);
        } else if (instance.opcode().is(Opcode.Trait.TRANSFERS_CONTROL)) {
            transfer(mnemonic, operands, draft);
        } else if (mnemonic.equals("adrp") || mnemonic.equals("adr")) {
            long distance = instance.lastImmediate();
            long target = mnemonic.equals("adr")
                    ? draft.address() + distance
                    : ((draft.address() >> PAGE_BITS) + distance) << PAGE_BITS;
            draft.addressOf(operands.register(0), distance == 0 ? OptionalLong.empty() : OptionalLong.of(target));
        } else if (mnemonic.equals("mrs") && operands.text(1).equalsIgnoreCase("TPIDR_EL0")) {
            draft.pointer(operands.register(0), THREAD, 0);
        } else if (mnemonic.equals("dc") || mnemonic.equals("ic")) {
            boolean stores = operands.text(0).matches("g?z?va");
            operands.plain(1)
                    .ifPresent(address -> draft.access(new Operation.Access(
                            address, BLOCK_BYTES, !stores, stores, Optional.empty(), true, OptionalInt.empty())));
        } else if (instance.name().matches("LDR(SW|[WXSDQ])l")) {
            draft.refuse("a load from among its instructions");
        } else if (mnemonic.matches("mov[zk]") && draft.relocation().isPresent()) {
            draft.refuse("an address that is put together from 16 bits at a time");
        } else {
            Optional<Linear> value = value(mnemonic, operands);
            draft.tested(value);
            draft.result(operands.register(0), value);
            A64Accesses.describe(tables, instance, draft);
        }
    }

    /** A conversion computes on what it reads, which is named last. */
    private static Operation.Element element(Instance instance) {
        Matcher number = FLOAT.matcher(instance.text());
        if (!number.matches()) {
            return Operation.Element.NONE;
        }
        return Objects.requireNonNullElse(number.group(1), number.group(2)).equals("d")
                ? Operation.Element.DOUBLE
                : Operation.Element.SINGLE;
    }

    private static void transfer(String mnemonic, A64Operands operands, OperationDraft draft) {
        if (mnemonic.contains(".")) {
            draft.branch(condition(mnemonic.substring(mnemonic.indexOf('.') + 1)), Optional.empty());
        } else if (mnemonic.matches("cbn?z")) {
            draft.branch(mnemonic.equals("cbz") ? Condition.EQUAL : Condition.UNEQUAL, operands.plain(0));
        } else if (mnemonic.matches("tbn?z")) {
            boolean sign = operands.constant(1).orElse(0L) + 1
                    == A64Registers.bits(operands.text(0).charAt(0));
            Condition taken = mnemonic.equals("tbz") ? Condition.AT_LEAST : Condition.LESS;
            draft.branch(sign ? taken : Condition.OTHER, operands.plain(0).filter(_ -> sign));
        } else if (mnemonic.startsWith("cb")) {
            draft.branch(Condition.OTHER, Optional.empty());
            draft.refuse(mnemonic);
        } else if (mnemonic.startsWith("ret")) {
            draft.control(Operation.Control.RETURN);
        } else {
            draft.control(mnemonic.startsWith("bl") ? Operation.Control.CALL : Operation.Control.JUMP);
        }
    }

    private static Condition condition(String code) {
        return switch (code) {
            case "eq" -> Condition.EQUAL;
            case "ne" -> Condition.UNEQUAL;
            case "lt", "mi" -> Condition.LESS;
            case "ge", "pl" -> Condition.AT_LEAST;
            case "le" -> Condition.AT_MOST;
            case "gt" -> Condition.GREATER;
            case "lo" -> Condition.BELOW;
            case "hs" -> Condition.NOT_BELOW;
            case "ls" -> Condition.NOT_ABOVE;
            case "hi" -> Condition.ABOVE;
            default -> Condition.OTHER;
        };
    }

    /** What it computes, if that is a sum. WHILELO leaves lanes on until its difference reaches zero. */
    private static Optional<Linear> value(String mnemonic, A64Operands operands) {
        return switch (mnemonic) {
            case "mov", "sxtw" -> operands.plain(1);
            case "add", "adds" -> operands.sum(1, 1);
            case "sub", "subs", "whilelo", "whilelt" -> operands.sum(1, -1);
            case "cmn" -> operands.sum(0, 1);
            case "cmp" -> operands.sum(0, -1);
            case "neg", "negs" -> operands.shifted(1).map(value -> Linear.ZERO.plus(value, -1));
            case "lsl" -> scaled(operands);
            case "sbfiz", "ubfiz" ->
                scaled(operands).filter(_ -> operands.text(3).equals("#32"));
            case "addvl" ->
                operands.plain(1).flatMap(base -> operands.plain(2).map(count -> base.plus(count, SHORTEST_VECTOR)));
            default -> stepped(mnemonic, operands);
        };
    }

    private static Optional<Linear> scaled(A64Operands operands) {
        return operands.constant(2)
                .flatMap(A64Operands::power)
                .flatMap(times -> operands.plain(1).map(value -> Linear.ZERO.plus(value, times)));
    }

    /** INCW and its kin add the elements of some vectors. */
    private static Optional<Linear> stepped(String mnemonic, A64Operands operands) {
        Matcher kind = ELEMENTS.matcher(mnemonic);
        if (!kind.matches() || !operands.text(1).matches("(all)?")) {
            return Optional.empty();
        }
        long vectors =
                operands.text(2).isEmpty() ? 1 : Long.parseLong(operands.text(2).replace("mul #", ""));
        long elements = vectors
                * SHORTEST_VECTOR
                * Byte.SIZE
                / A64Registers.bits(kind.group(2).charAt(0));
        return operands.plain(0).map(value -> value.plus(kind.group(1).equals("inc") ? elements : -elements));
    }

    @Override
    public Optional<Formula> formula(Instance instance, Operation operation) {
        var operands = new A64Operands(instance.spelled());
        boolean compares = instance.mnemonic().matches("cmp|tst");
        int first = compares ? 0 : 1;
        OptionalInt result = compares ? OptionalInt.empty() : operands.register(0);
        Optional<Linear> left = operands.plain(first);
        Optional<Linear> right = operands.shifted(first + 1);
        // A mask of 32 bits stands for one of 64.
        Optional<Linear> mask =
                right.map(bits -> bits.isConstant() && operands.text(0).startsWith("w")
                        ? Linear.of(bits.constant() << Integer.SIZE >> Integer.SIZE)
                        : bits);
        Condition chosen =
                condition(operands.all().isEmpty() ? "" : operands.all().getLast());
        return switch (instance.mnemonic()) {
            case "cmp", "subs" -> Formula.of(Formula.Kind.DIFFERENCE, left, right, result, chosen);
            case "mvn" ->
                Formula.of(Formula.Kind.DIFFERENCE, Optional.of(Linear.of(-1)), operands.shifted(1), result, chosen);
            case "and", "ands", "tst" -> Formula.of(Formula.Kind.AND, left, mask, result, chosen);
            case "orr" -> Formula.of(Formula.Kind.OR, left, mask, result, chosen);
            case "lsr", "asr" -> Formula.of(Formula.Kind.SHIFT_RIGHT, left, right, result, chosen);
            case "mul", "smull", "umull" -> Formula.of(Formula.Kind.PRODUCT, left, right, result, chosen);
            case "csel" -> Formula.of(Formula.Kind.SELECTION, operands.plain(2), left, result, chosen);
            case "csinc" ->
                Formula.of(Formula.Kind.SELECTION, operands.plain(2).map(other -> other.plus(1)), left, result, chosen);
            case "cset" ->
                Formula.of(Formula.Kind.SELECTION, Optional.of(Linear.ZERO), Optional.of(Linear.of(1)), result, chosen);
            default -> Optional.empty();
        };
    }

    @Override
    public OptionalInt general(String name) {
        return A64Operands.general(name);
    }

    /** X19 to X29, and the stack pointer. */
    @Override
    public boolean survivesCalls(int register) {
        return (register >= 19 && register <= 29) || register == A64Operands.STACK_POINTER;
    }

    /** Linux has the core fault on an access through any other stack pointer. */
    @Override
    public int alignment(int register) {
        return register == A64Operands.STACK_POINTER ? STACK_ALIGNMENT : 1;
    }
}
