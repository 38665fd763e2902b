package dev.exegete.isa.x86;

import dev.exegete.isa.Primitives;

/** The harness's operations in AT&T syntax. */
final class X86Primitives implements Primitives {
    static String move(long value, String wide, String narrow) {
        return value >>> Integer.SIZE == 0 ? "movl $" + value + ", " + narrow : "movabsq $" + value + ", " + wide;
    }

    static String name(Temp temp) {
        return switch (temp) {
            case A -> "%rax";
            case B -> "%rbx";
            case C -> "%rcx";
        };
    }

    @Override
    public String constant(Temp to, long value) {
        return move(value, name(to), name(to).replace('r', 'e'));
    }

    @Override
    public String load(Temp to, Temp base, int offset) {
        return "movq " + offset + "(" + name(base) + "), " + name(to);
    }

    @Override
    public String store(Temp from, Temp base, int offset) {
        return "movq " + name(from) + ", " + offset + "(" + name(base) + ")";
    }

    @Override
    public String add(Temp to, int amount) {
        return "addq $" + amount + ", " + name(to);
    }

    @Override
    public String add(Temp to, Temp amount) {
        return "addq " + name(amount) + ", " + name(to);
    }

    @Override
    public String subtract(Temp from, Temp amount) {
        return "subq " + name(amount) + ", " + name(from);
    }

    @Override
    public String jump(String label) {
        return "jmp " + label;
    }

    @Override
    public String jumpIfPositive(Temp value, String label) {
        return "testq " + name(value) + ", " + name(value) + "\njg " + label;
    }

    @Override
    public String jumpTo(Temp address) {
        return "jmp *" + name(address);
    }

    @Override
    public String systemCall() {
        return """
                movq (%rbx), %rax
                movq 8(%rbx), %rdi
                movq 16(%rbx), %rsi
                movq 24(%rbx), %rdx
                movq 32(%rbx), %r10
                movq 40(%rbx), %r8
                movq 48(%rbx), %r9
                syscall""";
    }

    @Override
    public String readClock() {
        return "lfence\nrdtsc\nshlq $32, %rdx\norq %rdx, %rax\nlfence";
    }

    @Override
    public String drainStores() {
        return "mfence";
    }

    @Override
    public String signalArguments() {
        return "movl %edi, %eax\nmovq %rsi, %rbx\nmovq %rdx, %rcx";
    }

    @Override
    public String clockName() {
        return "tsc";
    }
}
