package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.isa.x86.OperandValues.Precision;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Templates for the x87 register stack.
 *
 * <p>The stack starts six deep: ST0 and ST1 are operands, ST4 feeds instructions that pop, and ST5 feeds breakers. An
 * instruction that pushes or pops cannot repeat alone, so a companion undoes that, and variables describe the pair.
 */
record X87(X86Registers registers, DecodedFacts facts) {
    static final int POPPED = 4;
    static final int FRESH = 5;

    static final Value ONE = new Value(List.of(0x8000_0000_0000_0000L, 0x3fffL));
    private static final Value NEAR_ONE = new Value(List.of(-1L, 0x3ffeL));
    private static final Value DENSE = new Value(List.of(0xc3f3_5ba6_89ab_cdefL, 0x3ffeL));

    /** Instructions that save the whole stack, or only turn it, need none of this. */
    static boolean applies(DecodedFacts facts) {
        int mnemonic = facts.decoded().getMnemonic();
        long used = facts.registers().keySet().stream()
                .filter(place -> place.file() == RegisterFile.X87)
                .count();
        boolean moves = facts.decoded().getFpuStackIncrementInfo().increment != 0;
        return (moves || (used > 0 && used <= 2))
                && mnemonic != Mnemonic.FINCSTP
                && mnemonic != Mnemonic.FDECSTP
                && mnemonic != Mnemonic.FFREE
                && mnemonic != Mnemonic.FFREEP;
    }

    List<InstructionTemplate> of(InstructionTemplate template) {
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.FDIV,
                    Mnemonic.FDIVR,
                    Mnemonic.FDIVP,
                    Mnemonic.FDIVRP,
                    Mnemonic.FIDIV,
                    Mnemonic.FIDIVR,
                    Mnemonic.FSQRT ->
                List.of(
                        build(template, false).named(OperandValues.FAST),
                        build(template, true).named(OperandValues.SLOW));
            default -> List.of(build(template, true));
        };
    }

    private InstructionTemplate build(InstructionTemplate template, boolean dense) {
        Value changing = dense ? DENSE : ONE;
        Value constant = dense ? NEAR_ONE : ONE;
        int pops = facts.decoded().getFpuStackIncrementInfo().increment;
        Map<Integer, DecodedFacts.Access> accesses = new TreeMap<>();
        facts.registers().forEach((place, access) -> {
            if (place.file() == RegisterFile.X87 && place.number() >= pops) {
                accesses.put(place.number() - Math.max(0, pops), access);
            }
        });

        List<Code> before = new ArrayList<>();
        List<Code> after = new ArrayList<>();
        for (int pushed = 0; pushed < pops; pushed++) {
            before.add(Code.text("fld %st(" + (POPPED + pushed) + ")"));
        }
        if (pops < 0) {
            // What is pushed replaces the old top, unless the instruction has computed that as well.
            after.add(Code.text(accesses.containsKey(0) ? "fstp %st(0)" : "fstp %st(1)"));
            accesses.merge(0, new DecodedFacts.Access(false, true), DecodedFacts.Access::and);
        }

        List<Variable> variables = new ArrayList<>(template.variables());
        List<RegisterValue> stack = new ArrayList<>();
        for (int depth = 0; depth <= FRESH; depth++) {
            Register register = registers.at(DecodedFacts.storage(RegisterFile.X87, depth));
            DecodedFacts.Access access = accesses.get(depth);
            if (access == null) {
                stack.add(new RegisterValue(register, depth == FRESH ? changing : constant));
            } else {
                var bank = new X86Bank(RegisterFile.X87, false, "");
                variables.add(new Variable(
                        register.name(),
                        bank,
                        List.of(register),
                        access.reads(),
                        access.writes(),
                        Variable.Role.BOUNDED,
                        access.writes() ? changing : constant));
            }
        }
        String balancing = pops > 0 ? "an fld" : "an fstp";
        String companion = pops == 0 ? null : balancing;
        Function<Inst, List<Code>> emit = inst -> Stream.of(before, List.<Code>of(new Code.Op(inst)), after)
                .flatMap(List::stream)
                .toList();
        return template.withVariables(variables)
                .withMemory(inMemory(dense), true)
                .in(new InstructionTemplate.Context(stack, false, companion, emit));
    }

    private Value inMemory(boolean dense) {
        return switch (facts.decoded().getMemorySize()) {
            case MemorySize.FLOAT32 -> dense ? Precision.SINGLE.nearOne() : Precision.SINGLE.one();
            case MemorySize.FLOAT64 -> dense ? Precision.DOUBLE.nearOne() : Precision.DOUBLE.one();
            case MemorySize.FLOAT80 -> dense ? NEAR_ONE : ONE;
            default -> new Value(List.of(1L, 0L));
        };
    }
}
