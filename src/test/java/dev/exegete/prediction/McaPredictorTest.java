package dev.exegete.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Limit;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class McaPredictorTest {
    private static final Llvm LLVM = Fixtures.open("x86_64-unknown-linux-gnu", "znver3");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "x86_64-linux-gnu | znver4 | pushq %rax; popq %rbx; pushq %rbp; subq $8, %rsp",
                "x86_64-linux-gnu | skylake | movl (%rdi), %eax; mfence; movl %ebx, (%rsi); lfence",
                "x86_64-linux-gnu | skylake | vandps %xmm1, %xmm2, %xmm3",
                "x86_64-linux-gnu | znver3 | lock addl $1, (%rdi)",
                "x86_64-linux-gnu | skylake | lock cmpxchg16b (%rdi); lock xaddw %ax, (%rsi); lock xchgl %ecx, (%rdx)",
                "x86_64-linux-gnu | znver3 | lock incl %fs:(%rax); xacquire lock incl (%rbx); xrelease movl %eax, (%rdi)",
                "x86_64-linux-gnu | skylake | rep movsb; repne scasb; notrack jmp *%rax; rep ret",
                "aarch64-linux-gnu | cortex-a55 | ldr x0, [x1]; madd x2, x0, x0, x2; str x2, [x3]",
                "riscv64-linux-gnu | sifive-x280 | vsetvli zero, a0, e32, m1, ta, ma; vadd.vv v8, v8, v16; vmul.vv v4, v4, v12"
            })
    void aPredictionIsWhatLlvmMcaGives(String triple, String cpu, String code) throws IOException {
        String mca = Fixtures.llvmTool("llvm-mca");
        Path file = Files.writeString(folder.resolve("a.s"), code.replace("; ", "\n") + "\n");
        ToDoubleFunction<Integer> total = passes -> Double.parseDouble(Processes.run(
                        Map.of(), mca, "-mtriple=" + triple, "-mcpu=" + cpu, "-iterations=" + passes, file.toString())
                .out()
                .split("Total Cycles:", 2)[1]
                .split("\n", 2)[0]);
        try (Llvm llvm = Fixtures.open(triple, cpu)) {
            assertThat(Predictors.stock(llvm, PredictorsTest.semantics(llvm))
                            .predict(llvm.assemble(Files.readString(file), 0, null)
                                    .text())
                            .cycles())
                    .isCloseTo((total.applyAsDouble(1200) - total.applyAsDouble(600)) / 600, withinPercentage(1));
        }
    }

    /** Four wide with no ports; loads take 5, and all else 1. */
    private static Prediction predicted(String code, Map<CoreProperty, Integer> properties) {
        Bytes bytes = LLVM.assemble(code, 0, null).text();
        Map<String, Assignment> opcodes = new HashMap<>();
        LLVM.describe(LLVM.decode(bytes).stream()
                        .map(decoded -> decoded.inst().opcode())
                        .toList())
                .forEach(opcode -> opcodes.put(
                        opcode.name(),
                        new Assignment(
                                opcode.is(Opcode.Trait.LOADS) ? 1 : 0, Assignment.Origin.MEASURED, null, List.of())));
        opcodes.put("LOCK_ADD32mi8", new Assignment(2, Assignment.Origin.MEASURED, null, List.of()));
        List<CoreFigure> core = Stream.of(
                        properties,
                        Map.of(
                                CoreProperty.DISPATCH_WIDTH,
                                4,
                                CoreProperty.REORDER_BUFFER,
                                200,
                                CoreProperty.LOAD_LATENCY,
                                5))
                .flatMap(each -> each.entrySet().stream())
                .map(each -> new CoreFigure(each.getKey(), (double) each.getValue(), ""))
                .toList();
        var model = new GeneratedModel(
                1,
                "x86_64",
                "znver3",
                List.of(),
                "",
                "",
                core,
                List.of(),
                Map.of(),
                List.of(
                        Behaviour.plain(1, List.of(1), Map.of(), List.of()),
                        Behaviour.plain(1, List.of(5), Map.of(), List.of()),
                        new Behaviour(1, List.of(6), Map.of(), List.of(), null, 18, false)),
                opcodes);
        return new McaPredictor(LLVM, new LoadedModel(model, LLVM), Optional.of(Fixtures.WIDE_TARGET.semantics()))
                .predict(bytes);
    }

    private static double cycles(String code, Map<CoreProperty, Integer> properties) {
        return predicted(code, properties).cycles();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nop; mov (%rdi), %rax; inc %rax; mov %rax, (%rdi) | memory-dependence [1, 4, 7]",
                "mov (%rdi), %rax; mov %eax, (%rdi) | store-forwarding [0, 3]",
                "nop; lock addl $1, (%rdi) | locked [1]",
                "nop; lock addw $1, (%rdi); lock addl $1, (%rsi) | locked [6]"
            })
    void aChainThroughMemoryIsNamedForItsCause(String code, String expected) {
        Limit limit = predicted(code, Map.of(CoreProperty.STORE_FORWARDING, 7, CoreProperty.FAILED_FORWARDING, 15))
                .limit();
        assertThat(limit.kind() + " " + limit.critical()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mov (%rdi), %rax; inc %rax; mov %rax, (%rdi) | 7 | 8",
                "mov (%rdi), %rax; inc %rax; mov %rax, (%rdi) | 0 | 1",
                "mov (%rdi), %rax; inc %rax; mov %rax, 8(%rdi) | 7 | 0.75",
                "mov (%rdi), %rax; inc %rax; mov %rax, 8(%rdi); add $8, %rdi | 7 | 8",
                "mov (%rdi), %rax; inc %rax; mov %rax, (%rdi); add $8, %rdi | 7 | 1",
                "mov (%rdi), %rax; inc %rax; mov %rax, (%rsi) | 7 | 0.75",
                "mov (%rdi), %rsi; mov (%rsi), %rax; inc %rax; mov %rax, (%rsi) | 7 | 8",
                "a: mov a+4096(%rip), %rax; inc %rax; mov %rax, a+4096(%rip) | 7 | 8",
                "mov (%rdi), %rax; inc %rax; mov %eax, (%rdi) | 5 | 16",
                "lock addl $1, (%rdi) | 7 | 18"
            })
    void aLoadWaitsForTheStoreThatItReads(String code, int forwarding, double expected) {
        assertThat(cycles(code, Map.of(CoreProperty.STORE_FORWARDING, forwarding, CoreProperty.FAILED_FORWARDING, 15)))
                .isCloseTo(expected, withinPercentage(2));
    }

    @Test
    void theStackEngineFreesPushesAndChargesWhatNamesThePointer() {
        String pushes = "push %rax; push %rbx; push %rcx; push %rdx";

        assertThat(cycles(pushes, Map.of(CoreProperty.STACK_ENGINE, 1))).isEqualTo(1);
        assertThat(cycles(
                        "push %rax; mov %rsp, %rbx",
                        Map.of(CoreProperty.STACK_ENGINE, 1, CoreProperty.STACK_SYNCHRONISATION, 2)))
                .isEqualTo(1);
    }

    @Test
    void aFusedBranchTakesNoSlot() {
        String code = "1: nop; nop; nop; cmp %eax, %ebx; je 1b";
        assertThat(cycles(code, Map.of(CoreProperty.ARITHMETIC_FUSION, 1))).isEqualTo(1.25);
        assertThat(cycles(code, Map.of(CoreProperty.COMPARE_FUSION, 1))).isCloseTo(1, within(0.02));
    }
}
