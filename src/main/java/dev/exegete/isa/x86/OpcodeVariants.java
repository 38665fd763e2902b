package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.ConditionCode;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.InstructionTemplate.Field;
import dev.exegete.isa.Variable;
import dev.exegete.isa.Variable.Role;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand.Immediate;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The variants of an opcode that differ in more than values: conditions, address shapes, and branch directions. */
record OpcodeVariants(
        X86Registers registers,
        DecodedFacts facts,
        Bytes bytes,
        @Nullable Inst example) {
    /** In the order of their encodings. Each odd one is the opposite of the one before. */
    private static final List<String> CONDITIONS =
            List.of("o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g");

    private static final int EQUAL = 4;

    // With no flag set, every even condition is false. With these, all but "less" are true, and SIGN alone makes that
    // so.
    private static final long ALL_FLAGS = 0x8c5;
    private static final long SIGN = 0x80;
    private static final int LESS = 12;

    /** Taken branches that stand closer than this overflow the entries that a predictor has for each cache line. */
    private static final int TAKEN_SPACING = 64;

    private record Address(boolean indexed, long scale, long displacement) {
        String name() {
            String base = indexed ? "base+index" : "base";
            String scaled = scale > 1 ? base + "*" + scale : base;
            return displacement != 0 ? scaled + "+disp" : scaled;
        }
    }

    private static final List<Address> ADDRESSES = List.of(
            new Address(false, 1, 8),
            new Address(false, 1, 0),
            new Address(true, 1, 0),
            new Address(true, 4, 0),
            new Address(true, 1, 8),
            new Address(true, 4, 8));

    static boolean isLea(DecodedFacts facts) {
        return facts.decoded().getMnemonic() == Mnemonic.LEA;
    }

    List<InstructionTemplate> of(InstructionTemplate template) {
        int flow = facts.decoded().getFlowControl();
        if (flow == FlowControl.CONDITIONAL_BRANCH || flow == FlowControl.UNCONDITIONAL_BRANCH) {
            return branches(template);
        }
        if (isLea(facts)) {
            return addresses(template);
        }
        return hasConditionOperand(template) ? conditions(template) : List.of(template);
    }

    private boolean hasConditionOperand(InstructionTemplate template) {
        return facts.decoded().getConditionCode() != ConditionCode.NONE
                && !facts.decoded().isLoopcc()
                && !template.fields().isEmpty()
                && template.fields().getLast() instanceof Field.Fixed(Immediate _);
    }

    private int exampleCondition() {
        return example != null && example.operands().getLast() instanceof Immediate(long code) ? (int) code : EQUAL;
    }

    private List<InstructionTemplate> conditions(InstructionTemplate template) {
        int first = exampleCondition();
        IntStream others =
                IntStream.range(0, example == null ? CONDITIONS.size() : 0).filter(code -> code != first);
        return IntStream.concat(IntStream.of(first), others)
                .mapToObj(code -> withCondition(template, code))
                .toList();
    }

    /** The probe had another condition, so which flags are read has to be worked out again. */
    private static InstructionTemplate withCondition(InstructionTemplate template, int code) {
        String name = CONDITIONS.get(code);
        List<Variable> variables = new ArrayList<>(template.variables());
        variables.removeIf(variable -> variable.bank().isFlags() && !variable.writes());
        if (variables.stream().noneMatch(variable -> variable.bank().isFlags())) {
            boolean carry = code / 2 == 1 || code / 2 == 3;
            if (carry) {
                variables.add(flagsRead(X86Registers.CARRY));
            }
            if (code / 2 != 1) {
                variables.add(flagsRead(X86Registers.OTHER_FLAGS));
            }
        }
        return template.withVariables(variables)
                .withField(template.fields().size() - 1, Field.immediate(code))
                .named("condition " + name);
    }

    private static Variable flagsRead(Register group) {
        return new Variable(
                group.name(),
                new X86Bank(RegisterFile.FLAGS, false, ""),
                List.of(group),
                true,
                false,
                Role.DATA,
                Value.ZERO);
    }

    /** LEA's operands are the result, then base, scale, index, displacement and segment. */
    private List<InstructionTemplate> addresses(InstructionTemplate template) {
        List<Address> shapes = ADDRESSES;
        if (example != null
                && example.operands().get(2) instanceof Immediate(long scale)
                && example.operands().get(4) instanceof Immediate(long displacement)) {
            shapes = List.of(new Address(example.operands().get(3) != Register.NONE, scale, displacement));
        }
        return shapes.stream().map(shape -> withAddress(template, shape)).toList();
    }

    private InstructionTemplate withAddress(InstructionTemplate template, Address shape) {
        // RBP and R13 cannot be a base without a displacement, which would change the shape.
        Variable base = template.variable(1);
        List<Register> bases = base.choices().stream()
                .filter(register -> registers.place(register).number() % 8 != 5)
                .toList();
        List<Variable> variables = new ArrayList<>(template.variables());
        variables.set(1, new Variable("base", base.bank(), bases, true, false, base.role(), base.value()));
        InstructionTemplate shaped = template.withField(2, Field.immediate(shape.scale()))
                .withField(4, Field.immediate(shape.displacement()));
        if (shape.indexed()) {
            shaped = shaped.withField(3, new Field.InVariable(variables.size()));
            variables.add(new Variable("index", base.bank(), base.choices(), true, false, base.role(), base.value()));
        }
        return shaped.withVariables(variables).named(shape.name());
    }

    private List<InstructionTemplate> branches(InstructionTemplate template) {
        Instruction decoded = facts.decoded();
        if (decoded.getFlowControl() == FlowControl.UNCONDITIONAL_BRANCH) {
            return List.of(branch(template, true, 0, bytes));
        }
        List<InstructionTemplate> both = new ArrayList<>();
        for (boolean taken : new boolean[] {true, false}) {
            if (hasConditionOperand(template)) {
                int code = exampleCondition();
                // The condition is the low four bits of the byte before the displacement.
                byte[] patched = bytes.toArray();
                int at = patched.length - 1 - displacementBytes();
                patched[at] = (byte) ((patched[at] & 0xf0) | code);
                both.add(branch(withCondition(template, code), taken, flagsFor(code, taken), Bytes.of(patched)));
            } else {
                int code = decoded.getConditionCode() == ConditionCode.NE ? EQUAL + 1 : EQUAL;
                both.add(branch(withCount(template, taken), taken, flagsFor(code, taken), bytes));
            }
        }
        return both;
    }

    /** JRCXZ is taken on zero. LOOP is taken unless it counts down to zero, which its count must never do by chance. */
    private InstructionTemplate withCount(InstructionTemplate template, boolean taken) {
        long toJump = facts.decoded().isJcxShort() ? 0 : Integer.MAX_VALUE;
        long count = taken ? toJump : 1;
        Role role = taken && !facts.decoded().isJcxShort() ? Role.BOUNDED : Role.EXACT;
        return template.withVariables(template.variables().stream()
                .map(variable -> variable.bank().isFlags() ? variable : variable.with(role, Value.of(count)))
                .toList());
    }

    private static long flagsFor(int code, boolean taken) {
        boolean evenHolds = taken == (code % 2 == 0);
        long toHold = code / 2 == LESS / 2 ? SIGN : ALL_FLAGS;
        return evenHolds ? toHold : 0;
    }

    private int displacementBytes() {
        Instruction decoded = facts.decoded();
        return decoded.isJmpNear() || decoded.isJccNear() ? 4 : 1;
    }

    /** LLVM leaves a branch's displacement to the linker, so it is filled in here. Wrong-way paths hit an INT3. */
    private InstructionTemplate branch(InstructionTemplate template, boolean taken, long flags, Bytes encoded) {
        byte[] code = Arrays.copyOf(encoded.toArray(), taken ? TAKEN_SPACING : encoded.size());
        Arrays.fill(code, encoded.size(), code.length, (byte) 0xcc);
        code[encoded.size() - displacementBytes()] = (byte) (code.length - encoded.size());
        String direction = taken ? "taken" : "not taken";
        List<Code> copy = List.of(new Code.Raw(Bytes.of(code), template.opcode().name() + ", " + direction));
        var start = List.of(new RegisterValue(registers.named("EFLAGS"), Value.of(flags)));
        return template.in(new InstructionTemplate.Context(start, true, null, _ -> copy))
                .named(direction);
    }
}
