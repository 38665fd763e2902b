package dev.exegete.semantics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.InstructionReader;
import dev.exegete.engine.Machine;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DependencesTest {
    /** Instructions are known by their index, from 0. */
    static Inductions of(Llvm llvm, Target target, String code) {
        Bytes bytes = llvm.assemble(code.replace("; ", "\n"), 0, null).text();
        var function = new FunctionCode("", 0, bytes, new TreeMap<>(), new TreeMap<>(), _ -> Optional.empty());
        List<Instruction> read =
                new InstructionReader(llvm, target.syntax(), target.semantics()).read(function, 0, bytes.size());
        return new Inductions(
                read.stream().map(Instruction::operation).toList(),
                target.semantics().flags());
    }

    private static Inductions of(String code) {
        return of(Fixtures.WIDE, Fixtures.WIDE_TARGET, code);
    }

    static String spelled(Dependences dependences) {
        return dependences.throughMemory().stream()
                .map(edge -> edge.from() + ">" + edge.to() + "@" + edge.distance()
                        + (dependences.isPieced(edge.to()) ? " pieced" : ""))
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mov %rax, (%rdi); mov (%rdi), %rbx | 0>1@0",
                "mov (%rdi), %rax; mov %rax, 8(%rdi); add $8, %rdi | 1>0@1",
                "mov (%rdi), %rax; mov %rax, 24(%rdi); add $8, %rdi | 1>0@3",
                "mov (%rdi), %rax; mov %rax, -8(%rdi); add $8, %rdi | ''",
                "mov (%rdi), %rax; mov %rax, (%rsi) | ''",
                "mov %rax, (%rdi); mov %rbx, (%rdi); mov (%rdi), %rcx | 1>2@0",
                "mov %eax, (%rdi); mov %ebx, 4(%rdi); mov (%rdi), %rcx | 1>2@0 pieced, 0>2@0 pieced",
                "mov %rax, (%rdi); mov 4(%rdi), %ecx | 0>1@0",
                "push %rdi; pop %rsi; mov %rax, (%rsi); mov (%rdi), %rbx | 0>1@0, 2>3@0",
                "mov 8(%rdi), %rbx; mov (%rdi), %rdi; mov %rax, 8(%rdi) | 2>0@1",
                "mov %rax, %fs:8; mov %fs:16, %rbx; mov 8, %rcx; mov %fs:8, %rdx | 0>3@0",
                "a: mov %rax, a+4096(%rip); mov a+4100(%rip), %ebx | 0>1@0",
                "movzbl (%rsi), %eax; incl (%rdi,%rax,4); inc %rsi | ''"
            })
    void aLoadDependsOnTheLastStoreToEachOfItsBytes(String code, String edges) {
        Inductions inductions = of(code);
        assertThat(spelled(new Dependences(inductions, Aliasing.certain(inductions), 8)))
                .isEqualTo(edges);
    }

    @ParameterizedTest
    @CsvSource({"4096, 1>0@1", "4112, 1>0@3", "4088, ''", "65536, ''"})
    void twoPointersMeetAsTheirValuesSay(long rsi, String edges) {
        Inductions inductions = of("mov (%rdi), %rax; mov %rax, 8(%rsi); add $8, %rdi; add $8, %rsi");
        Aliasing aliasing = Aliasing.given(inductions, Map.of(new Linear.Held(7), 4096L, new Linear.Held(6), rsi));
        assertThat(spelled(new Dependences(inductions, aliasing, 8))).isEqualTo(edges);
    }

    @Test
    void countersAreEssentialAndNoRecurrence() {
        Inductions inductions =
                of("1: mov (%rdi), %rbx; imul %rbx, %rax; add %rsi, %rax; add $8, %rdi; cmp %rdi, %rdx; jne 1b");
        var dependences = new Dependences(inductions, Aliasing.certain(inductions), 1);
        assertThat(dependences.essential()).containsExactly(3, 4, 5);
        assertThat(dependences.recurrences())
                .containsExactly(new Dependences.Recurrence(OptionalInt.of(0), 2, Set.of(1, 2)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: add $4, %rcx; cmp %rdx, %rcx; jne 1b | 4",
                "1: sub $1, %ecx; jne 1b | -1",
                "1: addl $2, -4(%rbp); mov -4(%rbp), %eax; cmp -8(%rbp), %eax; jl 1b | 2",
                "1: mov %rcx, %rax; lea 3(%rcx), %rcx; shl $1, %rax; cmp %rdx, %rax; jne 1b | 6",
                "1: imul %rcx, %rcx; cmp %rdx, %rcx; jne 1b | "
            })
    void whatALoopTestsAdvancesByItsStep(String code, Long step) {
        Inductions inductions = of(code);
        assertThat(inductions.tests().values())
                .singleElement()
                .extracting(inductions::step)
                .isEqualTo(Optional.ofNullable(step).map(Linear::of));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "aarch64-linux-gnu | neoverse-v2 | 1: ldr x1, [x0, #8]; str w1, [x0, #12]; ldr x2, [x0], #12; b.ne 1b | 1>2@1 pieced",
                "aarch64-linux-gnu | neoverse-v2 | 1: ldr x1, [x0, #8]; str x1, [x0, #8]; ldr x2, [x0, x3]; b.ne 1b | 1>0@1",
                "aarch64-linux-gnu | neoverse-v2 | 1: str x1, [x0, #8]; ldr x2, [x0], #8; b.ne 1b | 0>1@1",
                "riscv64-linux-gnu | sifive-p670 | 1: sd a1, 16(a0); lw a2, 20(a0); ld a3, 24(a0); bnez a2, 1b | 0>1@0",
                "powerpc64le-linux-gnu | pwr9 | 1: std 4, 16(3); ld 5, 16(3); bdnz 1b | 0>1@0",
                "mips64el-linux-gnuabi64 | mips64r2 | .set noreorder; 1: sd $5, 16($4); ld $6, 16($4); bnez $6, 1b | 0>1@0"
            })
    void everyInstructionSetSaysWhatItsInstructionsDo(String triple, String cpu, String code, String edges) {
        try (Machine machine = Fixtures.machine(new Subtarget(triple, cpu, List.of()))) {
            Inductions inductions = of(machine.llvm(), machine.target(), code);
            assertThat(spelled(new Dependences(inductions, Aliasing.certain(inductions), 1)))
                    .isEqualTo(edges);
            assertThat(inductions.code().getLast().control()).isEqualTo(Operation.Control.CONDITIONAL);
        }
    }
}
