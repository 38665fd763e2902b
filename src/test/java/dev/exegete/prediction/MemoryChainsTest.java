package dev.exegete.prediction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.engine.Machine;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Limit;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load that reads what a store of the same code wrote. */
class MemoryChainsTest {
    private static final Map<String, Machine> MACHINES = new HashMap<>();

    private static Machine machine(String architecture, String cpu) {
        return MACHINES.computeIfAbsent(
                cpu, _ -> Fixtures.machine(new Subtarget(architecture + "-linux-gnu", cpu, List.of())));
    }

    @AfterAll
    static void close() {
        MACHINES.values().forEach(Machine::close);
        MACHINES.clear();
    }

    private static Bytes assembled(Machine machine, String code) {
        return machine.llvm().assemble(code.replace("; ", "\n"), 0, null).text();
    }

    private static Prediction predicted(Machine machine, String code) {
        return Predictors.stock(machine.llvm(), Optional.of(machine.target().semantics()))
                .predict(assembled(machine, code));
    }

    /** Without semantics, it is the figure of llvm-mca. */
    private static double ofMca(Machine machine, String code) {
        return new McaPredictor(machine.llvm())
                .predict(assembled(machine, code))
                .cycles();
    }

    /** The cycles are the latencies of the load and of what follows it, over the iterations that the chain spans. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            aarch64 | neoverse-n1 | ldr d1, [x0]; fmul d1, d1, d0; str d1, [x0, #8]; add x0, x0, #8 | 8
            aarch64 | neoverse-v2 | ldr x1, [sp, #8]; add x1, x1, #1; str x1, [sp, #8] | 5
            aarch64 | neoverse-v2 | ldr x1, [x0], #8; mul x1, x1, x2; str x1, [x0, #8] | 3
            aarch64 | neoverse-v2 | ldr x1, [x0, x3, lsl #3]; add x3, x3, #1; mul x1, x1, x2; str x1, [x0, x3, lsl #3] | 6
            aarch64 | neoverse-v2 | ldp x1, x2, [x0]; mul x3, x2, x2; stp x4, x3, [x0, #16]; add x0, x0, #16 | 6
            riscv64 | sifive-p670 | ld a1, 0(a0); mul a1, a1, a2; sd a1, 8(a0); addi a0, a0, 8 | 6
            """)
    void aChainThroughMemoryBoundsThePrediction(String architecture, String cpu, String code, double cycles) {
        Machine machine = machine(architecture, cpu);
        Prediction prediction = predicted(machine, code);
        assertThat(prediction.cycles()).isEqualTo(cycles);
        assertThat(prediction.limit().kind()).isEqualTo(Limit.Kind.MEMORY_DEPENDENCE);
        assertThat(prediction.limit().critical()).hasSize(3);
        assertThat(prediction.notes())
                .singleElement()
                .asString()
                .contains(
                        "loads what 's", "llvm-mca leaves that out, and gives " + Labels.cycles(ofMca(machine, code)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            aarch64 | neoverse-v2 | ldr x1, [x0]; mul x1, x1, x2; str x1, [x0], #8
            aarch64 | neoverse-v2 | ldr x1, [x0]; mul x1, x1, x2; str x1, [x3]
            aarch64 | neoverse-v2 | ldr w1, [x0]; mul w1, w1, w2; str w1, [x0, #4]
            aarch64 | neoverse-v2 | adrp x0, a; ldr x1, [x0, :lo12:a]; adrp x2, b; str x1, [x2, :lo12:b]
            riscv64 | sifive-p670 | lui a0, %hi(a); ld a1, %lo(a)(a0); lui a2, %hi(b); sd a1, %lo(b)(a2)
            riscv64 | sifive-p670 | sd a1, 0(a0); ld a2, 0(a0)
            """)
    void otherCodeKeepsTheFigureOfLlvmMca(String architecture, String cpu, String code) {
        Machine machine = machine(architecture, cpu);
        Prediction prediction = predicted(machine, code);
        assertThat(prediction.cycles()).isEqualTo(ofMca(machine, code));
        assertThat(prediction.notes()).isEmpty();
    }

    @Test
    void onX86OnlyANoteTellsOfIt() {
        Machine machine = machine("x86_64", "skylake");
        String code = "mov (%rdi), %rax; imul %rax, %rax; mov %rax, (%rdi)";
        Prediction prediction = predicted(machine, code);
        assertThat(prediction.cycles()).isEqualTo(ofMca(machine, code));
        assertThat(prediction.notes()).singleElement().asString().contains("it is 8.00 cycles");
    }

    /** A load has what a store wrote after 6 cycles, and all else takes 1. A buffer of 0 is that of a core that issues in order. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            aarch64 | neoverse-v2 | 200 | ldr x1, [x0]; eor x1, x1, x2; str x1, [x0, #8]; add x0, x0, #8
            aarch64 | neoverse-v2 | 200 | ldr x1, [x0], #8; eor x1, x1, x2; str x1, [x0]
            aarch64 | cortex-a55 | 0 | ldr x1, [x0]; eor x1, x1, x2; str x1, [x0, #8]; add x0, x0, #8
            riscv64 | sifive-p670 | 200 | ld a1, 0(a0); xor a1, a1, a2; sd a1, 8(a0); addi a0, a0, 8
            """)
    void aGeneratedModelHasItToo(String architecture, String cpu, int buffer, String code) {
        Machine machine = machine(architecture, cpu);
        Llvm llvm = machine.llvm();
        Bytes bytes = assembled(machine, code);
        List<Behaviour> classes = new ArrayList<>();
        Map<String, Assignment> assigned = new HashMap<>();
        for (Opcode opcode : llvm.describe(
                llvm.decode(bytes).stream().map(each -> each.inst().opcode()).toList())) {
            List<Integer> latencies = new ArrayList<>(Collections.nCopies(Math.max(0, opcode.outputs() - 1), 1));
            latencies.add(opcode.is(Opcode.Trait.LOADS) ? 4 : 1);
            assigned.put(opcode.name(), new Assignment(classes.size(), Assignment.Origin.MEASURED, null, List.of()));
            classes.add(Behaviour.plain(1, latencies, Map.of(), List.of()));
        }
        List<CoreFigure> core = List.of(
                new CoreFigure(CoreProperty.DISPATCH_WIDTH, 4.0, ""),
                new CoreFigure(CoreProperty.REORDER_BUFFER, (double) buffer, ""),
                new CoreFigure(CoreProperty.LOAD_LATENCY, 4.0, ""),
                new CoreFigure(CoreProperty.STORE_FORWARDING, 6.0, ""));
        var model = new GeneratedModel(
                1, llvm.tables().triple(), cpu, List.of(), "", "", core, List.of(), Map.of(), classes, assigned);
        Prediction prediction = Predictors.of(
                        llvm,
                        new LoadedModel(model, llvm),
                        Optional.of(machine.target().semantics()))
                .predict(bytes);
        assertThat(prediction.cycles()).isEqualTo(7);
        assertThat(prediction.limit().kind()).isEqualTo(Limit.Kind.MEMORY_DEPENDENCE);
    }
}
