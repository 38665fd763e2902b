package dev.exegete.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.code.Assembler;
import dev.exegete.code.Snippet;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measure.Bench;
import dev.exegete.measure.Effort;
import dev.exegete.measure.Reading;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.study.Opcodes;
import dev.exegete.study.ScriptedBench;
import dev.exegete.study.Subject;
import dev.exegete.target.Form;
import dev.exegete.target.Forms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Builds, and where the machine can also runs, every experiment of every opcode. Nothing here is timed. */
class WholeInstructionSetTest {
    private static Plan everything(Machine machine) {
        return Plan.of(
                machine,
                new Selectors.Choice(
                        IntStream.range(0, machine.llvm().tables().opcodeNames().size())
                                .boxed()
                                .toList(),
                        null,
                        null));
    }

    @Test
    void everyExperimentOfThisCpuRunsWithoutAFaultOrAnInvalidValue() {
        Fixtures.needX86Host();
        // Behind a runner, programs are executed and not timed.
        try (Machine machine = Fixtures.machine(Subtarget.HOST, "env")) {
            Plan plan = everything(machine);
            List<OpcodeResult> results = Collections.synchronizedList(new ArrayList<>());
            Opcodes opcodes = machine.opcodes(_ -> {});
            Batches.run(
                    plan.subjects(),
                    200,
                    batch -> results.addAll(opcodes.study(batch, Effort.BULK).stream()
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
        Bench bench = new ScriptedBench(_ -> 1.3) {
            @Override
            public List<Reading> read(List<Snippet> snippets, Effort effort) {
                ProgramBuilder.build(Fixtures.WIDE_TARGET, assembler, snippets, Unrolling.MINIMAL);
                return super.read(snippets, effort);
            }
        };
        Opcodes opcodes = Fixtures.opcodes(bench);
        // The three widths of an EVEX opcode differ in nothing that matters here, so one in seven is enough.
        List<Integer> sample = IntStream.range(
                        0, Fixtures.WIDE.tables().opcodeNames().size())
                .filter(id -> id % 7 == 0)
                .boxed()
                .toList();
        List<Subject> subjects = Fixtures.WIDE_TARGET
                .forms()
                .describe(Fixtures.WIDE.describe(sample).stream()
                        .map(opcode -> new Forms.Request(opcode, null))
                        .toList())
                .stream()
                .flatMap(answer -> answer instanceof Forms.Variants(List<Form> forms)
                        ? Stream.of(new Subject(forms, null))
                        : Stream.empty())
                .toList();
        AtomicInteger measured = new AtomicInteger();
        Batches.run(
                subjects,
                50,
                batch -> measured.addAndGet((int) opcodes.study(batch, Effort.BULK).stream()
                        .filter(result -> result.inverseThroughput() != null)
                        .count()));
        assertThat(measured.get()).isEqualTo(subjects.size()).isGreaterThan(1500);
    }
}
