package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Operand values for instructions that trap, drift or change speed on the defaults.
 *
 * <p>The defaults are 1 in general registers and 0 in vectors, which nearly all floating-point operations turn into 0
 * again. Where timing depends on values there are two variants, the fast one first.
 */
record OperandValues(X86Registers registers, DecodedFacts facts) {
    static final String FAST = "fast values";
    static final String SLOW = "slow values";

    /** Floating-point numbers of one width, repeated to fill a word. */
    enum Precision {
        HALF(0x3c00, 0x3bff, 0x3a1f, 0x0001_0001_0001_0001L),
        SINGLE(0x3f80_0000, 0x3f7f_ffff, 0x3f43_f35b, 0x1_0000_0001L),
        DOUBLE(0x3ff0_0000_0000_0000L, 0x3fef_ffff_ffff_ffffL, 0x3fe8_7e6b_74d1_3579L, 1);

        private final long one;
        private final long nearOne;
        private final long dense;
        private final long spread;

        Precision(long one, long nearOne, long dense, long spread) {
            this.one = one;
            this.nearOne = nearOne;
            this.dense = dense;
            this.spread = spread;
        }

        Value one() {
            return Value.of(one * spread);
        }

        /** The number just below 1. Every bit of it counts, it is its own square root, and it barely moves a quotient. */
        Value nearOne() {
            return Value.of(nearOne * spread);
        }

        /** About 0.77, with no pattern in its bits. */
        Value dense() {
            return Value.of(dense * spread);
        }
    }

    private static final Pattern NEEDS_NONZERO =
            Pattern.compile("V?(DIV|SQRT|RCP|RSQRT|GETEXP|GETMANT)\\d*[PS]([HSD]).*");

    private static final int REPEATED_ELEMENTS = 16;

    List<InstructionTemplate> of(InstructionTemplate template) {
        Matcher floating = NEEDS_NONZERO.matcher(template.opcode().name());
        if (floating.matches()) {
            return floating(template, floating.group(1), Precision.values()["HSD".indexOf(floating.group(2))]);
        }
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.DIV, Mnemonic.IDIV -> division(template);
            // Some cores loop over the set bits of the mask.
            case Mnemonic.PDEP, Mnemonic.PEXT ->
                List.of(
                        lastInput(template, Value.ZERO).named(FAST),
                        lastInput(template, Value.ONES).named(SLOW));
            default ->
                facts.countsInCl()
                        ? List.of(counted(template, Probe.SMALL_IMMEDIATE), counted(template, 0))
                        : List.of(single(template));
        };
    }

    private InstructionTemplate single(InstructionTemplate template) {
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.LDMXCSR, Mnemonic.VLDMXCSR -> template.withMemory(Value.of(0x1f80), true);
            case Mnemonic.FLDCW -> template.withMemory(Value.of(0x37f), true);
            case Mnemonic.LFS, Mnemonic.LGS -> template.withMemory(Value.ZERO, true);
            // Leaf, register or key zero exists everywhere, and a null selector or base is harmless.
            case Mnemonic.CPUID,
                    Mnemonic.XGETBV,
                    Mnemonic.RDPKRU,
                    Mnemonic.WRPKRU,
                    Mnemonic.RDPRU,
                    Mnemonic.WRFSBASE,
                    Mnemonic.WRGSBASE -> exact(template, OperandValues::isGeneralInput, Value.ZERO);
            case Mnemonic.MONITORX, Mnemonic.CLZERO, Mnemonic.UMONITOR ->
                exact(
                        exact(template, OperandValues::isGeneralInput, Value.ZERO),
                        variable -> !variable.isFixed() || is(variable, X86Registers.RAX),
                        Value.of(X86Variables.OPERAND_MEMORY));
            case Mnemonic.MOV ->
                writesSegment()
                        ? exact(template, OperandValues::isGeneralInput, Value.ZERO)
                                .withMemory(Value.ZERO, true)
                        : template;
            // With a memory operand the bit number reaches beyond it.
            case Mnemonic.BT, Mnemonic.BTC, Mnemonic.BTR, Mnemonic.BTS ->
                template.memory() == null ? template : exact(template, OperandValues::isGeneralInput, Value.of(1));
            case Mnemonic.VMASKMOVPS, Mnemonic.VMASKMOVPD, Mnemonic.VPMASKMOVD, Mnemonic.VPMASKMOVQ ->
                exact(template, variable -> variable.name().equals("src"), Value.ONES);
            case Mnemonic.MASKMOVQ, Mnemonic.MASKMOVDQU, Mnemonic.VMASKMOVDQU ->
                exact(template, variable -> variable.name().equals("src2"), Value.ONES);
            default -> byStructure(template);
        };
    }

    private InstructionTemplate byStructure(InstructionTemplate template) {
        if (facts.decoded().isVsib()) {
            // A gather clears its mask. One that is a vector register is the second that it writes.
            return exact(template, variable -> variable.name().equals("dst2"), Value.ONES);
        }
        if (facts.decoded().isSaveRestoreInstruction()) {
            // EDX:EAX asks for the x87 and SSE state.
            return exact(
                    exact(template, OperandValues::isGeneralInput, Value.ZERO),
                    variable -> is(variable, X86Registers.RAX),
                    Value.of(3));
        }
        if (facts.decoded().isStringInstruction()
                && (facts.decoded().getRepPrefix() || facts.decoded().getRepnePrefix())) {
            InstructionTemplate counted =
                    exact(template, variable -> is(variable, X86Registers.RCX), Value.of(REPEATED_ELEMENTS));
            return counted.withVariables(counted.variables().stream()
                            .map(variable -> variable.role() == Variable.Role.POINTER
                                    ? variable.with(Variable.Role.EXACT, variable.value())
                                    : variable)
                            .toList())
                    .named(REPEATED_ELEMENTS + " elements");
        }
        return template;
    }

    /** A count of zero keeps the old flags, which some cores find out late and pay for dearly. */
    private InstructionTemplate counted(InstructionTemplate template, int count) {
        return exact(template, variable -> is(variable, X86Registers.RCX), Value.of(count))
                .named("count " + count);
    }

    private boolean writesSegment() {
        return facts.decoded().getOp0Kind() == OpKind.REGISTER
                && com.github.icedland.iced.x86.Register.isSegmentRegister(
                        facts.decoded().getOp0Register());
    }

    private List<InstructionTemplate> floating(InstructionTemplate template, String operation, Precision precision) {
        InstructionTemplate fast = bounded(template, precision.one(), precision.one());
        if (!operation.equals("DIV") && !operation.equals("SQRT")) {
            return List.of(fast);
        }
        return List.of(
                fast.named(FAST),
                bounded(template, precision.dense(), precision.nearOne()).named(SLOW));
    }

    /** The last input, in a register or in memory, gets one value and the vector inputs before it another. */
    private static InstructionTemplate bounded(InstructionTemplate template, Value others, Value last) {
        List<Variable> variables = new ArrayList<>(template.variables());
        boolean isLast = template.memory() == null;
        for (int i = variables.size() - 1; i >= 0; i--) {
            if (variables.get(i).reads() && variables.get(i).bank().file() == RegisterFile.VECTOR) {
                variables.set(i, variables.get(i).with(Variable.Role.BOUNDED, isLast ? last : others));
                isLast = false;
            }
        }
        return template.withVariables(variables).withMemory(last, true);
    }

    /** Fast is 0 / 1. Slow has a quotient as long as will fit, whether signed or not. */
    private List<InstructionTemplate> division(InstructionTemplate template) {
        int bits = Byte.SIZE
                * (template.memory() != null
                        ? template.memory().size()
                        : registers
                                .place(template.variables().getFirst().firstChoice())
                                .bytes());
        long divisor = 0x7abc_def1_2345_6789L >>> (Long.SIZE - bits);
        long high = divisor / 2 - 1;
        long low = bits == Byte.SIZE ? high << Byte.SIZE | 0x57 : 0xfedc_ba98_7654_3211L >>> (Long.SIZE - bits);
        return List.of(
                division(template, 0, 0, 1).named(FAST),
                division(template, high, low, divisor).named(SLOW));
    }

    private InstructionTemplate division(InstructionTemplate template, long high, long low, long divisor) {
        InstructionTemplate divided = exact(
                        template, variable -> !variable.isFixed() && isGeneralInput(variable), Value.of(divisor))
                .withMemory(Value.of(divisor), true);
        return exact(
                exact(divided, variable -> is(variable, X86Registers.RDX), Value.of(high)),
                variable -> is(variable, X86Registers.RAX),
                Value.of(low));
    }

    private static InstructionTemplate lastInput(InstructionTemplate template, Value value) {
        return exact(template, variable -> variable.name().equals("src2"), value)
                .withMemory(value, true);
    }

    private static InstructionTemplate exact(InstructionTemplate template, Predicate<Variable> which, Value value) {
        return template.withVariables(template.variables().stream()
                .map(variable -> which.test(variable) ? variable.with(Variable.Role.EXACT, value) : variable)
                .toList());
    }

    private static boolean isGeneralInput(Variable variable) {
        return variable.reads()
                && variable.role() == Variable.Role.DATA
                && variable.bank().file() == RegisterFile.GENERAL;
    }

    private boolean is(Variable variable, int general) {
        return variable.isFixed() && variable.firstChoice() == registers.general(general);
    }
}
