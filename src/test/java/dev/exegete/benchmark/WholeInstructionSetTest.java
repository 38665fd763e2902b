package dev.exegete.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Status;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Builds, and where the machine can also runs, every experiment of every opcode. Nothing here is timed. */
class WholeInstructionSetTest {
    private static OpcodePlan everything(Machine machine) {
        return machine.catalog()
                .plan(IntStream.range(0, machine.catalog().names().size())
                        .boxed()
                        .toList());
    }

    @Test
    void everyExperimentOfThisCpuRunsWithoutAFaultOrAnInvalidValue() {
        Fixtures.needX86Host();
        // Behind a runner, programs are executed and not timed.
        try (Machine machine = Fixtures.machine(Subtarget.HOST, "env")) {
            OpcodePlan plan = everything(machine);
            List<OpcodeResult> results = Collections.synchronizedList(new ArrayList<>());
            OpcodeBenchmarker opcodes = Fixtures.opcodes(machine);
            new Batches(2)
                    .run(
                            plan.subjects(),
                            200,
                            batch -> results.addAll(opcodes.measure(batch, Effort.BULK).stream()
                                    .filter(result -> result.status() != Status.EXECUTED
                                            || !result.notes().isEmpty())
                                    .toList()));
            assertThat(plan.subjects()).hasSizeGreaterThan(2500);
            // Repeating a remainder, an exponent or a logarithm ends at zero, whatever the start.
            assertThat(results)
                    .filteredOn(result -> !result.opcode().matches("FPREM1?|FXTRACT|FYL2X(P1)?|VGETEXP.*"))
                    .extracting(result -> result.opcode() + " " + result.notes())
                    .isEmpty();
        }
    }

    @Test
    void everyExperimentOfAnAvx512CpuAssembles() {
        Assembler assembler = new Assembler(Fixtures.WIDE);
        BenchmarkRunner runner = new ScriptedRunner(_ -> 1.3) {
            @Override
            public List<Reading> read(
                    List<Snippet> snippets, Optional<AddressSpace> memory, Effort effort, Budget budget) {
                ProgramBuilder.build(Fixtures.WIDE_TARGET, assembler, snippets, Unrolling.MINIMAL);
                return super.read(snippets, memory, effort, budget);
            }
        };
        OpcodeBenchmarker opcodes = Fixtures.opcodes(runner);
        // The three widths of an EVEX opcode differ in nothing that matters here, so one in seven is enough.
        List<Integer> sample = IntStream.range(
                        0, Fixtures.WIDE.tables().opcodeNames().size())
                .filter(id -> id % 7 == 0)
                .boxed()
                .toList();
        List<RunnableOpcode> subjects = Fixtures.WIDE_TARGET
                .templates()
                .describe(Fixtures.WIDE.describe(sample).stream()
                        .map(opcode -> new Templates.Request(opcode, null))
                        .toList())
                .stream()
                .flatMap(answer -> answer instanceof Templates.Variants(List<InstructionTemplate> templates)
                        ? Stream.of(new RunnableOpcode(templates, null))
                        : Stream.empty())
                .toList();
        AtomicInteger measured = new AtomicInteger();
        new Batches(2)
                .run(
                        subjects,
                        50,
                        batch -> measured.addAndGet((int) opcodes.measure(batch, Effort.BULK).stream()
                                .filter(result -> result.inverseThroughput() != null)
                                .count()));
        assertThat(measured.get()).isEqualTo(subjects.size()).isGreaterThan(1500);
    }
}
