package dev.exegete.isa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.snippet.OperandPath;
import dev.exegete.snippet.ParallelSnippetGenerator;
import dev.exegete.snippet.SerialSnippetGenerator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing can be timed under an emulator, so this follows the registers through the decoded bytes of each experiment. */
class ForeignChainsTest {
    private static final long SEED = 7;

    /** One instruction of a body; {@code measured} is the copy that it is, if it is no helper. */
    private record Step(List<Register> reads, List<Register> writes, Optional<Inst> measured) {}

    private static List<Step> steps(Llvm llvm, Assembler assembler, Snippet snippet) {

        List<Step> steps = new ArrayList<>();
        for (Code piece : snippet.body()) {
            List<Inst> insts = piece instanceof Code.Op op
                    ? List.of(op.inst())
                    : llvm.decode(assembler.assemble(List.of(piece)).getFirst().bytes()).stream()
                            .map(Decoded::inst)
                            .toList();
            for (Inst inst : insts) {
                Opcode opcode = llvm.describe(List.of(inst.opcode())).getFirst();
                int outputs = Math.min(opcode.outputs(), inst.operands().size());
                steps.add(new Step(
                        registers(
                                inst.operands().subList(outputs, inst.operands().size()), opcode.implicitReads()),
                        registers(inst.operands().subList(0, outputs), opcode.implicitWrites()),
                        piece instanceof Code.Op ? Optional.of(inst) : Optional.empty()));
            }
        }
        return steps;
    }

    private static List<Register> registers(List<Operand> explicit, List<Register> implicit) {
        return Stream.concat(
                        explicit.stream().filter(Register.class::isInstance).map(Register.class::cast),
                        implicit.stream())
                .toList();
    }

    private static Register in(InstructionTemplate template, int variable, Inst inst) {
        int field = template.fields().indexOf(new InstructionTemplate.Field.InVariable(variable));
        List<Register> choices = template.variables().get(variable).choices();
        Register named =
                field < 0 ? choices.getFirst() : (Register) inst.operands().get(field);
        // A group of vectors is written as its first register.
        return choices.contains(named)
                ? named
                : choices.stream()
                        .filter(group -> group.name().matches(named.name() + "[M_].*"))
                        .findFirst()
                        .orElseThrow();
    }

    /** The inputs of the second copy that wait for one output of the first. */
    private static List<Integer> waiting(InstructionTemplate template, List<Step> once, int output) {
        List<Step> steps = Stream.concat(once.stream(), once.stream())
                .dropWhile(step -> step.measured().isEmpty())
                .toList();
        List<Register> late = new ArrayList<>(
                List.of(in(template, output, steps.getFirst().measured().orElseThrow())));
        for (Step step : steps.subList(1, steps.size())) {
            if (step.measured().isPresent()) {
                return IntStream.range(0, template.variables().size())
                        .filter(variable -> template.variables().get(variable).reads()
                                && in(template, variable, step.measured().get()).overlapsAny(late))
                        .boxed()
                        .toList();
            }
            boolean waits = step.reads().stream().anyMatch(register -> register.overlapsAny(late));
            late.removeIf(register -> register.overlapsAny(step.writes()));
            late.addAll(waits ? step.writes() : List.of());
        }
        throw new AssertionError("no second copy");
    }

    /** LLVM's tables do not say that writing MIPS's control register sets the condition code. */
    private static boolean isVisible(InstructionTemplate template) {
        return !template.opcode().is(Opcode.Trait.PSEUDO)
                && template.variables().stream()
                        .noneMatch(variable -> variable.reads()
                                && variable.choices().getFirst().name().equals("FCC0"));
    }

    @ParameterizedTest
    @EnumSource
    void eachChainCarriesItsOwnRouteAndNoOther(Foreign target) {
        try (Machine machine = target.open()) {
            Assembler assembler = new Assembler(machine.llvm());
            SerialSnippetGenerator chains =
                    new SerialSnippetGenerator(machine.target().helpers(), SEED);
            List<String> wrong = new ArrayList<>();
            int checked = 0;
            for (RunnableOpcode subject : Foreign.sample(machine, SEED, target == Foreign.RISCV64 ? 3000 : 700)) {
                InstructionTemplate template = subject.templates().getFirst();
                for (OperandPath path : isVisible(template)
                        ? OperandPath.of(template).stream()
                                .filter(path -> path.kind().isBetweenRegisters())
                                .toList()
                        : List.<OperandPath>of()) {
                    for (SerialSnippetGenerator.Chain chain : Stream.concat(
                                    chains.along(template, path).stream(), chains.delayed(template, path, 2).stream())
                            .toList()) {
                        List<Integer> waiting = new ArrayList<>(
                                waiting(template, steps(machine.llvm(), assembler, chain.snippet()), path.out()));
                        // A vector register has no breaker, so one that is merged into waits for itself too.
                        waiting.removeIf(variable -> variable != path.in()
                                && variable == path.out()
                                && template.variant().startsWith("vtype"));
                        checked++;
                        if (!waiting.equals(List.of(path.in()))) {
                            wrong.add(chain.snippet().title() + " " + waiting + " "
                                    + assembler.text(chain.snippet().body()).stream()
                                            .limit(8)
                                            .toList());
                        }
                    }
                }
            }
            assertThat(wrong).as("seed %d", SEED).isEmpty();
            assertThat(checked).isGreaterThan(150);
        }
    }

    @ParameterizedTest
    @EnumSource
    void noCopyOfARunWaitsForTheOneBefore(Foreign target) {
        try (Machine machine = target.open()) {
            Assembler assembler = new Assembler(machine.llvm());
            List<InstructionTemplate> templates =
                    Foreign.sample(machine, SEED, target == Foreign.RISCV64 ? 3000 : 700).stream()
                            .map(subject -> subject.templates().getFirst())
                            .filter(ForeignChainsTest::isVisible)
                            .toList();
            assertThat(templates).hasSizeGreaterThan(50).allSatisfy(template -> {
                List<Step> steps = steps(
                        machine.llvm(),
                        assembler,
                        new ParallelSnippetGenerator(machine.target().helpers(), SEED)
                                .of(template)
                                .getFirst()
                                .snippet());
                IntStream.range(0, template.variables().size())
                        .filter(variable -> template.variables().get(variable).writes())
                        .forEach(variable -> assertThat(waiting(template, steps, variable))
                                .as("%s, seed %d", template.opcode().name(), SEED)
                                .isEmpty());
            });
        }
    }
}
