package dev.exegete.isa.x86;

import dev.exegete.isa.Primitives;
import java.util.List;

/** The harness's operations in AT&T syntax. */
final class X86Primitives {
    static final Primitives ALL = new Primitives(
            X86Primitives::pattern,
            (register, value) -> move(value, register, register.replace('r', 'e')),
            List.of("%rax", "%rbx", "%rcx"),
            0,
            "tsc");

    private X86Primitives() {}

    static String move(long value, String wide, String narrow) {
        return value >>> Integer.SIZE == 0 ? "movl $" + value + ", " + narrow : "movabsq $" + value + ", " + wide;
    }

    private static String pattern(Primitives.Operation operation) {
        return switch (operation) {
            case LOAD -> "movq {2}({1}), {0}";
            case STORE -> "movq {0}, {2}({1})";
            case ADD_CONSTANT -> "addq ${1}, {0}";
            case ADD -> "addq {1}, {0}";
            case SUBTRACT -> "subq {1}, {0}";
            case JUMP -> "jmp {0}";
            case JUMP_IF_POSITIVE -> "testq {0}, {0}\njg {1}";
            case JUMP_TO -> "jmp *{0}";
            case SYSTEM_CALL -> """
                    movq (%rbx), %rax
                    movq 8(%rbx), %rdi
                    movq 16(%rbx), %rsi
                    movq 24(%rbx), %rdx
                    movq 32(%rbx), %r10
                    movq 40(%rbx), %r8
                    movq 48(%rbx), %r9
                    syscall""";
            case READ_CLOCK -> "lfence\nrdtsc\nshlq $32, %rdx\norq %rdx, %rax\nlfence";
            case DRAIN_STORES -> "mfence";
            case SIGNAL_ARGUMENTS -> "movl %edi, %eax\nmovq %rsi, %rbx\nmovq %rdx, %rcx";
        };
    }
}
