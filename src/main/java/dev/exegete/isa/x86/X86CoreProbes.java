package dev.exegete.isa.x86;

import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Scratch;
import dev.exegete.code.Setup;
import dev.exegete.code.Value;
import dev.exegete.isa.CoreProbes;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Experiments on an x86-64 core. Without AVX, or leave to set a segment's base, the few pieces that need it fault. */
record X86CoreProbes(X86Registers registers, Assembler assembler) implements CoreProbes {
    /** The multiplier and the increment of Knuth's MMIX generator. */
    private static final long MULTIPLIER = 6_364_136_223_846_793_005L;

    private static final long INCREMENT = 1_442_695_040_888_963_407L;

    private static final int STACK = 0x8000;
    /** A word that stays zero. Its address is a base alone, as in an opcode's own chain: an index costs some cores a cycle. */
    private static final int CHASED = 2048;

    /** A word that holds its own address. */
    private static final long POINTER = Scratch.ADDRESS + 2304;

    /** Where stores with an offset start. No load with an offset has the same low twelve bits. */
    private static final int STORED = 3072;

    /** A branch to the next instruction in its six-byte form, of which few enough fit into 32 bytes for every uop cache. */
    private static final String LONG_BRANCH = ".byte 0x0f, 0x84, 0, 0, 0, 0\n";

    private static final String LONG_NOP = ".byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0";

    /** The square root of one takes no shortcut that matters, and stays one. */
    @Override
    public Setup setup(Set<Piece> pieces) {
        long one = Double.doubleToLongBits(1);
        List<RegisterValue> values = Stream.concat(
                        pieces.contains(Piece.SEGMENT_CHASE)
                                ? Stream.of(Map.entry("FS", Scratch.ADDRESS))
                                : Stream.empty(),
                        Stream.of(
                                Map.entry("RAX", 0L),
                                Map.entry("RBX", 1L),
                                Map.entry("RCX", 0L),
                                Map.entry("RDX", 0L),
                                Map.entry("RSI", Scratch.ADDRESS + CHASED),
                                Map.entry("RDI", Scratch.ADDRESS),
                                Map.entry("RBP", POINTER),
                                Map.entry("R8", MULTIPLIER),
                                Map.entry("R9", INCREMENT),
                                Map.entry("R10", Scratch.ADDRESS),
                                Map.entry("R11", (long) CHASED),
                                Map.entry("R12", Scratch.ADDRESS + STORED),
                                Map.entry("XMM0", one),
                                Map.entry("XMM1", one),
                                Map.entry("XMM2", 0L),
                                Map.entry("XMM3", 0L),
                                Map.entry("RSP", Scratch.ADDRESS + STACK)))
                .map(each -> new RegisterValue(registers.named(each.getKey()), Value.of(each.getValue())))
                .toList();
        List<MemoryFill> memory = Stream.of(Piece.POINTER_CHASE, Piece.LOAD_CHAIN, Piece.LATE_STORE)
                        .anyMatch(pieces::contains)
                ? List.of(new MemoryFill(POINTER, Long.BYTES, Value.of(POINTER)))
                : List.of();
        return new Setup(values, memory, List.of());
    }

    /** R13 has the way back and R14 the count. The zero flag is clear at the top of every trip. */
    @Override
    public Code loop(List<Code> body, int trips, int lineOffset) {
        Bytes inner = assembled(body);
        Bytes close = assembled(List.of(Code.text("1: decl %r14d", "jne 1b-" + inner.size(), "jmpq *%r13")));
        return new Code.Scaled(
                new Code.Raw(Bytes.join(List.of(inner, close)), "loop"),
                lineOffset,
                List.of(entry(trips), entry(2 * trips)));
    }

    /** It ends in a jump whose four bytes of distance are left to fill in. */
    private Code.Raw entry(int trips) {
        Bytes code = assembled(List.of(Code.text(
                "movl $" + trips + ", %r14d", "testl %r14d, %r14d", "leaq 5(%rip), %r13", ".byte 0xe9, 0, 0, 0, 0")));
        return new Code.Raw(code, "entry", List.of(new Code.Distance(code.size() - Integer.BYTES, -Integer.BYTES)));
    }

    private Bytes assembled(List<Code> pieces) {
        return Bytes.join(
                assembler.assemble(pieces).stream().map(Encoding.Encoded::bytes).toList());
    }

    /** The generator's state stays in memory, so that no two runs have the same branches for a predictor to learn. */
    private static String bits(String then) {
        return "movq 1024(%rdi), %rdx\nimulq %r8, %rdx\naddq %r9, %rdx\nmovq %rdx, 1024(%rdi)\n" + then;
    }

    @Override
    public Code code(Piece piece, int offset) {
        return Code.text(text(piece, offset));
    }

    private static String text(Piece piece, int offset) {
        return switch (piece) {
            case SLOW -> "sqrtsd %xmm0, %xmm0";
            case OTHER_SLOW -> "sqrtsd %xmm1, %xmm1";
            case RESULT -> "movq %xmm0, %rax";
            case OTHER_RESULT -> "movq %xmm1, %rcx";
            case WAITER -> "cmpl %eax, %ebx";
            case OTHER_WAITER -> "cmpl %ecx, %ebx";
            case LOAD -> "movl (%rdi), %edx";
            case STORE -> "movl %ebx, 128(%rdi)";
            case CHASE -> "movq (%rsi), %rdx\naddq %rdx, %rsi";
            case FORWARD -> "movq %rax, 256(%rdi)\nmovq 256(%rdi), %rax";
            case VECTOR_FORWARD -> "movaps %xmm2, 384(%rdi)\nmovaps 384(%rdi), %xmm2";
            case WIDER_LOAD -> "movl %eax, 512(%rdi)\nmovq 512(%rdi), %rax";
            case MOVES -> "movq %rax, %rcx\nmovq %rcx, %rax";
            case SELF_MOVE -> "movl %eax, %eax";
            case PRODUCT -> "imull %eax, %eax";
            case ZERO_IDIOM -> "xorl %eax, %eax";
            case VECTOR_PRODUCT -> "pmullw %xmm2, %xmm2";
            case BREAKER -> "pcmpeqd %xmm2, %xmm2";
            case COMPARE -> "cmpl %eax, %ebx";
            case ARITHMETIC -> "addl %eax, %ebx";
            case BRANCH -> "je 1f\n1:";
            case PUSH -> "pushq %rbx";
            case POP -> "popq %rdx";
            case UNPOP -> "leaq -64(%rsp), %rsp";
            case READ_STACK -> "leaq 8(%rsp), %rcx";
            case READ_OTHER -> "leaq 8(%rdi), %rcx";
            case RANDOM_BITS -> bits("orq $0, %rdx");
            case ZERO_BITS -> bits("andq $0, %rdx");
            case ONE_BITS -> bits("orq $-1, %rdx");
            case NOP -> "nop";
            case LONG_NOP -> LONG_NOP;
            case LENGTH_CHANGING -> "testw $0x1234, %bx";
            case LENGTH_KEEPING -> "testl $0x12345, %eax";
            case WIDE_IMMEDIATE -> "movabsq $0x123456789abcdef, %rdx";
            case JUMP -> "jmp 1f\n.fill 62, 1, 0x90\n1:";
            case FOUR_BRANCHES -> LONG_BRANCH.repeat(4) + LONG_NOP;
            case THREE_FUSED_BRANCHES -> ("cmpl %eax, %ebx\n" + LONG_BRANCH).repeat(3) + LONG_NOP;
            case TEST -> "testl %ebx, %ebx";
            case AND -> "andl %r9d, %ebx";
            case OR -> "orl %eax, %ebx";
            case INCREMENT -> "incl %ebx";
            case MEMORY_COMPARE -> "cmpl (%rdi), %ebx";
            case MEMORY_IMMEDIATE_COMPARE -> "cmpl $1, (%rdi)";
            case LOAD_OPERATE -> "addl 8(%rdi), %ebx";
            case INDEXED_LOAD_OPERATE -> "addl 8(%rdi,%rcx,4), %ebx";
            case INDEXED_THREE_OPERAND -> "vpaddd 16(%rdi,%rcx,4), %xmm3, %xmm2";
            case LOCKED_UPDATE -> "lock addl $1, 640(%rdi)";
            case SPILL -> "movq %rax, 64(%rdi)";
            case RELOAD -> "movq 64(%rdi), %rax";
            case NEAR_FORWARD -> "movq %rax, 64(%rdi)\nmovq 64(%rdi), %rax";
            case FORWARD_32 -> "movl %eax, 64(%rdi)\nmovl 64(%rdi), %eax";
            case FORWARD_8 -> "movb %al, 64(%rdi)\nmovzbl 64(%rdi), %eax";
            case ALIASED_FORWARD -> "movq %rax, 64(%rdi)\nmovq 64(%r10), %rax";
            case INDEXED_FORWARD -> "movq %rax, 64(%rdi,%rcx,8)\nmovq 64(%rdi,%rcx,8), %rax";
            case STACK_FORWARD -> "movq %rax, 8(%rsp)\nmovq 8(%rsp), %rax";
            case PUSH_POP -> "pushq %rax\npopq %rax";
            case INDEXED_CHASE -> "movq (%rsi,%rcx), %rdx\naddq %rdx, %rsi";
            case SCALED_CHASE -> "movq (%rsi,%rcx,8), %rdx\naddq %rdx, %rsi";
            case SEGMENT_CHASE -> "movq %fs:(%r11), %rdx\naddq %rdx, %r11";
            case POINTER_CHASE -> "movq (%rbp), %rbp";
            case LOAD_CHAIN -> "movq (%rbp), %rdx" + "\nmovq (%rdx), %rdx".repeat(3);
            case LATE_STORE -> "movq (%rbp), %rdx" + "\nmovq (%rdx), %rdx".repeat(2) + "\nmovq %rbx, 16(%rdx)";
            case THREE_PART_SUM -> "leaq 8(%rdi,%rcx), %rdx";
            case MANY_PORTS -> "vpaddb %xmm3, %xmm3, %xmm2";
            case FEWER_PORTS -> "vpaddsb %xmm3, %xmm3, %xmm2";
            case FLOAT_PRODUCT -> "mulps %xmm3, %xmm2";
            case FLOAT_SUM -> "addps %xmm3, %xmm2";
            case FLOAT_LOGIC -> "andps %xmm3, %xmm2";
            case FLOAT_SHUFFLE -> "shufps $0x1b, %xmm2, %xmm2";
            case INTEGER_SUM -> "paddd %xmm3, %xmm2";
            case INTEGER_LOGIC -> "pand %xmm3, %xmm2";
            case INTEGER_SHUFFLE -> "pshufd $0x1b, %xmm2, %xmm2";
            case TRANSFER -> "pmovmskb %xmm3, %edx";
            case ADJUST_STACK -> "subq $8, %rsp";
            case MOVE -> "movq %rbx, %rdx";
            case ADD_IMMEDIATE -> "addq $1, %rax";
            case BRANCH_ON_BIT -> "addq %rdx, %rdx\njc 1f\nnopl 0(%rax,%rax)\nnopl 0(%rax,%rax)\n1:";
            default -> access(piece, offset);
        };
    }

    /** The pieces that take an offset. */
    private static String access(Piece piece, int offset) {
        return switch (piece) {
            case LOAD_AT -> "movl " + offset + "(%rdi), %edx";
            case VECTOR_LOAD_AT -> "movaps " + offset + "(%rdi), %xmm2";
            case STORE_AT -> "movq %rbx, " + offset + "(%r12)";
            case VECTOR_STORE_AT -> "movaps %xmm3, " + offset + "(%r12)";
            case INDEXED_STORE_AT -> "movq %rbx, " + offset + "(%r12,%rcx,4)";
            case UPDATE_AT -> "addq %rbx, " + offset + "(%r12)";
            case BYTE_UPDATE_AT -> "addb %bl, " + offset + "(%r12)";
            case INDEXED_UPDATE_AT -> "addq %rbx, " + offset + "(%r12,%rcx,4)";
            case WORD_STORE_AT -> "movl %ebx, " + offset + "(%r12)";
            case BYTE_STORE_AT -> "movb %bl, " + offset + "(%r12)";
            case RELOAD_AT -> "movq " + offset + "(%r12), %rdx";
            default -> throw new IllegalArgumentException("no code for " + piece);
        };
    }
}
