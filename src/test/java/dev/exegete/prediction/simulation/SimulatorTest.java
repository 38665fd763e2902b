package dev.exegete.prediction.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.Doubt;
import dev.exegete.measurement.Limit;
import dev.exegete.prediction.Course;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatorTest {

    /** Each row has code, the figures that both cores have, those of the effect, and the cycles with and without it. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', emptyValue = "", textBlock = """
            loop 0: addq $1, (%rdi); dec %ecx               | '' | RELOAD_LATENCY=0 | 1 | 7
            addq $1, (%rdi)                                 | RELOAD_LATENCY=0 | RENAMED_PAIRS=24 | 7 | 1
            addq $1, (%rdi)                                 | RELOAD_LATENCY=0 | RENAMED_PAIRS=128 | 1 | 1
            addq $1, (%rdi); .rept 7; nop; .endr            | RENAMED_PAIRS=24 | RELOAD_LATENCY=0 | 2 | 7
            addq $1, 8(%rsp)                                | STACK_RELOAD_LATENCY=0 RENAMED_PAIRS=24 | STACK_RENAMED_PAIRS=128 | 1 | 7
            addl $1, (%rdi)                                 | RELOAD_LATENCY=0 | RELOAD_LATENCY_32=0 | 1 | 7
            addb $1, (%rdi)                                 | RELOAD_LATENCY=0 RELOAD_LATENCY_32=0 | RELOAD_LATENCY_8=0 | 1 | 7
            addb $1, (%rdi)                                 | RELOAD_LATENCY=0 RELOAD_LATENCY_8=6 | UPDATE_LATENCY_8=1 | 1 | 7
            addq $1, 512(%rdi)                              | RELOAD_LATENCY=0 | FAR_RELOAD_LATENCY=0 | 1 | 7
            addq $1, (%rdi,%rcx)                            | RELOAD_LATENCY=0 | INDEXED_RELOAD_LATENCY=0 | 1 | 7
            mov %rdi, %rsi; mov (%rsi), %rax; inc %rax; mov %rax, (%rdi) | RELOAD_LATENCY=0 | ALIASED_RELOAD_LATENCY=0 | 1 | 7
            addq $1, (%rdi); mov %eax, (%rsi)               | RELOAD_LATENCY=0 | RENAMING_DISTANCE=0 | 7 | 1
            push %rax; pop %rax; inc %rax                   | STACK_ENGINE | PUSH_POP_LATENCY=0 | 1 | 7
            mov (%rdi), %rax; mov %eax, (%rdi)              | '' | FAILED_FORWARDING=15 | 15 | 6
            mov -24(%rdi), %rax; mov %rax, (%rdi); add $8, %rdi | '' | STORE_FORWARDING=15 | 5 | 2
            mov %rax, (%rdi); mov (%rdi), %rbx              | LOADS=2 UNRELATED_PAIR=0.5 | FORWARDED_PAIR=1 | 1 | 0.5
            mulps %xmm1, %xmm0; pand %xmm1, %xmm0           | '' | FLOAT_LOGIC_BYPASS=2 | 6 | 4
            mulps %xmm1, %xmm0; paddd %xmm1, %xmm0          | FLOAT_LOGIC_BYPASS=2 | FLOAT_INTEGER_BYPASS=1 | 5 | 4
            mulps %xmm1, %xmm0; movaps %xmm0, %xmm2; pshufd $1, %xmm2, %xmm0 | '' | FLOAT_SHUFFLE_BYPASS=2 | 6 | 4
            mulps %xmm1, %xmm0; addps %xmm1, %xmm0          | '' | PRODUCT_SUM_BYPASS=2 | 6 | 4
            mov (%rax,%rcx,8), %rax                         | '' | SCALED_INDEX_LATENCY=1 | 5 | 4
            mov (%rax,%rcx), %rax                           | SCALED_INDEX_LATENCY=1 | INDEX_LATENCY=2 | 6 | 4
            mov %fs:(%rax), %rax                            | '' | SEGMENT_LATENCY=1 | 5 | 4
            mov (%rax), %rax                                | '' | POINTER_CHASE_LATENCY=3 | 3 | 4
            loop 60: add $1, %eax; dec %ecx                 | SMALL_LOOP=1 | SMALL_LOOP_ACROSS_LINES=2 | 2 | 1
            loop 0: add $1, %eax; dec %ecx                  | SMALL_LOOP=1 | SMALL_LOOP_ACROSS_LINES=2 | 1 | 1
            loop 0: dec %ecx                                | '' | SMALL_LOOP=2 | 2 | 1
            loop 0: .rept 8; nop; .endr                     | DISPATCH_WIDTH=6 | FETCH_GROUP=8 | 2 | 1.5
            jmp 1f; 1: nop                                  | '' | TAKEN_BRANCH=2 | 2 | 1
            jz 1f; 1: jz 2f; 2:                             | '' | UNTAKEN_BRANCHES=1 | 2 | 0.667
            .rept 4; cmp %eax, %ebx; jz 1f; 1:; .endr        | COMPARE_FUSION | FUSED_BRANCHES=2 | 2 | 1.333
            cmp %eax, %ebx; jz 1f; 1: nop; nop; nop         | '' | COMPARE_FUSION | 1 | 1.25
            or %eax, %ebx; jz 1f; 1: nop; nop; nop          | COMPARE_FUSION | OR_FUSION | 1 | 1.25
            cmpl $1, (%rdi); jz 1f; 1: nop; nop; nop        | COMPARE_FUSION | MEMORY_IMMEDIATE_FUSION | 1 | 1.25
            cmp %eax, %ebx; nop                             | '' | NOP_FUSION | 0.333 | 0.5
            mov %eax, (%rdi,%rcx); nop; nop                 | STORE_SLOTS=1 | INDEXED_STORE_SLOTS=2 | 1 | 0.75
            cmp (%rdi,%rcx), %eax; nop; nop                 | LOAD_OPERATE_SLOTS=1 | INDEXED_LOAD_OPERATE_SLOTS=2 | 1 | 0.75
            vpaddd (%rdi,%rcx), %xmm1, %xmm0; nop; nop      | LOAD_OPERATE_SLOTS=1 | INDEXED_THREE_OPERAND_SLOTS=2 | 1 | 0.75
            lea (%rbp,%rcx), %rax; nop; nop                 | '' | THREE_PART_SUM_SLOTS=2 | 1 | 0.75
            .rept 8; nopl 256(%rax,%rax); .endr             | DECODE_BYTES=16 | UOP_CACHE=100 | 4 | 2
            .rept 8; nop; .endr                             | DECODE_WIDTH=2 | UOP_CACHE=100 | 4 | 2
            test $0x1234, %bx                               | UOP_CACHE=100 | LENGTH_CHANGING_PREFIX=3 | 3 | 0.333
            .rept 8; nop; .endr                             | '' | UOP_CACHE_WIDTH=2 | 4 | 2
            mov %eax, (%rdi); mov %eax, 64(%rdi)            | '' | STORES_TO_MANY_LINES=1 | 2 | 1
            mov %eax, (%rdi); mov %eax, 32(%rdi)            | STORES_TO_MANY_LINES=1 | STORE_BLOCK=32 | 2 | 1
            .irp at, 0, 4, 8, 64; mov %eax, \\at(%rdi); .endr | STORES_TO_MANY_LINES=1 | STORES_PER_COMMIT=2 | 3 | 2
            mov %al, (%rdi); mov %eax, 64(%rdi)             | STORES_TO_MANY_LINES=1 | NARROW_STORE=5 | 5 | 2
            mov (%rsi), %rax; .rept 3; mov (%rax), %rax; .endr | LOADS=2 | LOAD_CHAINS=3 | 3 | 2
            mov (%rsi), %rax; .rept 2; mov (%rax), %rax; .endr; mov %rbx, 8(%rax) | LOADS=2 LOAD_CHAINS=2 | LATE_STORE_ADDRESS=7.5 | 6.5 | 1.5
            mov (%rsi), %rax; mov %rbx, 8(%rax)             | LOADS=2 LOAD_CHAINS=2 | LATE_STORE_ADDRESS=13 | 5 | 0.5
            pop %rax; pop %rbx; pop %rcx                    | '' | STACK_ENGINE | 1.5 | 3
            add $8, %rsp; pop %rax                          | STACK_ENGINE | STACK_ADJUSTMENT=2 | 2 | 1
            push %rax; mov %rsp, %rbx; nop; nop; nop        | STACK_ENGINE | STACK_SYNCHRONISATION=1 | 1.5 | 1.25
            pmovmskb %xmm0, %edx; add %ebx, %eax            | '' | TRANSFER_BESIDE_CHAIN=1.5 | 1.5 | 1
            add $1, %rax; add $1, %rax                      | '' | IMMEDIATE_FOLDING=4 | 0.5 | 2
            lock addl $1, (%rdi); lock addl $1, (%rsi)      | '' | LOCKED_UPDATE=18 | 36 | 7
            """)
    void eachEffectIsThereOnlyOnACoreThatHasIt(String code, String both, String effect, double with, double without) {
        assertThat(ModelledCore.with(both + " " + effect).predict(code).cycles())
                .isCloseTo(with, withinPercentage(5));
        assertThat(ModelledCore.with(both).predict(code).cycles()).isCloseTo(without, withinPercentage(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mulsd %xmm1, %xmm0; addsd (%rdi), %xmm0             | 4
            mov %rax, %rbx; mov %rbx, %rax; inc %rax            | 1
            imul %eax, %eax; xor %eax, %eax                     | 1
            adc %rax, %rbx; adc %rax, %rdx; dec %rcx            | 2
            mov 60(%rdi), %rax                                  | 1
            mov (%rsi), %rax; mov %rax, (%rdi)                  | 0.5
            mov (%rsi), %rax; mov 8(%rsi), %rbx; mov (%rax), %rcx; mov %rcx, (%rbx) | 6
            fmul %st(2), %st; fxch; fmul %st(2), %st; fxch      | 3
            """)
    void dependencesAreFollowedThroughRegistersFlagsAndMemory(String code, double cycles) {
        assertThat(ModelledCore.with("").predict(code).cycles()).isCloseTo(cycles, withinPercentage(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nop; imul %eax, %eax; mov %eax, %ebx; inc %eax      | REGISTER_DEPENDENCE [1, 6] null
            nop; mov (%rdi), %rax; inc %rax; mov %rax, (%rdi)   | MEMORY_DEPENDENCE [1, 4, 7] null
            mov (%rdi), %rax; mov %eax, (%rdi)                  | STORE_FORWARDING [0, 3] null
            nop; setz %al                                       | FALSE_DEPENDENCE [1] null
            nop; lock addl $1, (%rdi)                           | LOCKED [1] null
            nop; imul $3, %eax, %ebx; imul $3, %eax, %ecx       | PORTS [1, 4] Port1
            mov (%rdi), %eax; mov (%rsi), %eax; nop             | LOADS [0, 2] Port34
            mov %eax, (%rdi); mov %eax, (%rsi); nop             | STORES [0, 2] null
            nop; jz 1f; 1: jz 2f; 2:                            | BRANCHES [1, 3] null
            nop; nop; nop; nop; nop                             | FRONT_END [] null
            loop 62: inc %eax; dec %ecx                         | FETCH_LINE [] null
            loop 0: dec %ecx                                    | FLOOR [] null
            """)
    void aPredictionNamesItsLimitAndTheCriticalInstructions(String code, String expected) {
        Limit limit = ModelledCore.with(
                        "FAILED_FORWARDING=15 LOCKED_UPDATE=18 STORES_TO_MANY_LINES=1 UNTAKEN_BRANCHES=1 SMALL_LOOP_ACROSS_LINES=2")
                .predict(code)
                .limit();
        assertThat(limit.kind().name() + " " + limit.critical() + " " + limit.resource())
                .isEqualTo(expected);
    }

    @Test
    void aCoreThatLosesToItsChoiceOfPortsDelaysAChain() {
        String code = "add $16, %rax; mov (%rax), %rdx; cmp %rdx, %rcx";
        assertThat(ModelledCore.with("PORT_ASSIGNMENT_LOSS=20").predict(code).cycles())
                .isGreaterThan(1.05);
        assertThat(ModelledCore.with("PORT_ASSIGNMENT_LOSS=0").predict(code).cycles())
                .isCloseTo(1, withinPercentage(2));
    }

    @Test
    void pointersThatASnippetDefinesMayMeet() {
        Bytes code = ModelledCore.assembled("mov (%rsi), %rax; mov %rax, (%rdi)");
        Tables tables = ModelledCore.LLVM.tables();
        Course alike = Course.copies(Map.of(tables.register("RSI"), 4096L, tables.register("RDI"), 4096L));
        assertThat(ModelledCore.with("").predictor(code).predict(code, alike).cycles())
                .isEqualTo(6);
    }

    @ParameterizedTest
    @CsvSource({"rep movsb, REPEATED", "div %ecx, VARIABLE_TIME"})
    void whatCannotBeKnownIsSaid(String code, Doubt.Kind kind) {
        assertThat(ModelledCore.with("").predict("nop; " + code).doubts()).containsExactly(new Doubt(kind, 1));
    }
}
