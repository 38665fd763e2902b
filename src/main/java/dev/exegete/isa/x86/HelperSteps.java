package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.Helpers;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The single steps from which x86 links are made, each with the ring that times it.
 *
 * <p>Helpers own R12 (a constant), R13 (zero), R14 (in transit), and the last three vectors (zero and two constants).
 */
final class HelperSteps {
    static final int CONSTANT = 12;
    static final int ZERO = 13;
    static final int TRANSIT = 14;
    static final int VECTOR_ZERO = 3;
    static final int VECTOR_CONSTANT = 2;
    static final int VECTOR_FRESH = 1;

    private static final int MULTIPLY_CYCLES = 3;

    private final X86Registers registers;
    private final Map<String, Helpers.Hop> hops = new ConcurrentHashMap<>();

    HelperSteps(X86Registers registers) {
        this.registers = registers;
    }

    /** Leaves {@code to} as it was, once {@code from} is known. */
    Helpers.Helper touch(Register from, Register to) {
        String xor = "xorq " + wide(from) + ", " + wide(to);
        return step(hop(Helpers.Share.ALL, "xorq %rax, %rsi", "xorq %rax, %rsi"), List.of(), xor, xor);
    }

    /** Gives {@code to} a value, once {@code from} is known. It clears {@code from}. */
    Helpers.Helper pin(Register from, Register to, Value value) {
        return step(
                hop(Helpers.Share.ALL, "andq %r13, %rsi", "leaq (%r12,%rsi), %rsi"),
                List.of(zero(), new RegisterValue(registers.general(CONSTANT), value)),
                "andq %r13, " + wide(from),
                // RSP cannot be an index.
                registers.place(from).number() == X86Registers.RSP
                        ? "leaq (%rsp,%r12), " + wide(to)
                        : "leaq (%r12," + wide(from) + "), " + wide(to));
    }

    /** As {@link #pin}, for vectors of up to 32 bytes. */
    Helpers.Helper pinVector(Register from, Register to, Value value) {
        int bytes = Math.min(32, registers.place(to).bytes());
        Register zero = registers.lastVector(VECTOR_ZERO, bytes);
        Register constant = registers.lastVector(VECTOR_CONSTANT, bytes);
        String source = registers.text(from, bytes);
        String target = registers.text(to, bytes);
        return step(
                hop(Helpers.Share.ALL, "vandps %xmm2, %xmm1, %xmm1", "vorps %xmm3, %xmm1, %xmm1"),
                List.of(new RegisterValue(zero, Value.ZERO), new RegisterValue(constant, value)),
                "vandps " + registers.text(zero) + ", " + source + ", " + target,
                "vorps " + registers.text(constant) + ", " + target + ", " + target);
    }

    Helpers.Helper toFlags(Register from) {
        return step(flagsRing("b"), List.of(zero()), "cmpq %r13, " + wide(from));
    }

    /** Leaves {@code to} as it was, once the flags are known. */
    Helpers.Helper fromFlags(String condition, Register to) {
        return step(flagsRing(condition), List.of(), "cmov" + condition + "q " + wide(to) + ", " + wide(to));
    }

    private Helpers.Hop flagsRing(String condition) {
        return hop(Helpers.Share.CROSSING, "cmpq %r13, %rsi", "cmov" + condition + "q %rsi, %rsi");
    }

    /** Moves between a general register and one of another file, in either direction. */
    Helpers.Helper transfer(X86Bank bank, Register general, Register other, boolean toGeneral) {
        boolean mask = bank.file() == RegisterFile.MASK;
        boolean vector = bank.file() == RegisterFile.VECTOR;
        String quadMove = vector && bank.vex() ? "vmovq " : "movq ";
        String move = mask ? "kmovw " : quadMove;
        String ringGeneral = mask ? "%esi" : "%rsi";
        String ringData = vector ? "%xmm1" : "%mm1";
        String ringOther = mask ? "%k1" : ringData;
        String first = registers.text(general, mask ? 4 : 8);
        String second = vector ? registers.text(other, 16) : registers.text(other);
        return step(
                hop(
                        Helpers.Share.CROSSING,
                        move + ringGeneral + ", " + ringOther,
                        move + ringOther + ", " + ringGeneral),
                List.of(),
                move + (toGeneral ? second + ", " + first : first + ", " + second));
    }

    Helpers.Helper x87ToFlags(Register from) {
        return step(x87Ring(), List.of(), "fucomi " + registers.text(from) + ", %st");
    }

    Helpers.Helper flagsToX87Top() {
        return step(x87Ring(), List.of(), "fcmovb %st(" + X87.FRESH + "), %st");
    }

    private Helpers.Hop x87Ring() {
        return x87Hop(Helpers.Share.CROSSING, "fucomi %st(1), %st", "fcmovb %st(1), %st");
    }

    /** Copies within a file by a move, which adds no bypass delay; onto itself, by an OR that takes time. */
    Helpers.Helper copy(X86Bank bank, Register from, Register to) {
        if (bank.file() == RegisterFile.X87) {
            int above = registers.place(to).number() + 1;
            return step(
                    x87Hop(Helpers.Share.ALL, "fld %st(0)", "fstp %st(1)"),
                    List.of(),
                    "fld " + registers.text(from),
                    "fstp %st(" + above + ")");
        }
        X86Registers.Place place = registers.place(to);
        String first = registers.text(registers.at(new X86Registers.Place(place.file(), 1, place.bytes())));
        String second = registers.text(registers.at(new X86Registers.Place(place.file(), 2, place.bytes())));
        String source =
                place.file() == RegisterFile.VECTOR ? registers.text(from, place.bytes()) : registers.text(from);
        boolean inPlace = from == to;
        Helpers.Hop ring = inPlace
                ? hop(Helpers.Share.ALL, copyText(bank, place.bytes(), first, first, true))
                : hop(
                        2,
                        Helpers.Share.ALL,
                        List.of(),
                        copyText(bank, place.bytes(), first, second, false),
                        copyText(bank, place.bytes(), second, first, false));
        return step(ring, List.of(), copyText(bank, place.bytes(), source, registers.text(to), inPlace));
    }

    private static String copyText(X86Bank bank, int bytes, String from, String to, boolean inPlace) {
        String operands = (inPlace ? to : from) + ", " + to;
        if (bank.file() == RegisterFile.VECTOR && bank.vex()) {
            String or = bytes == 64 ? "vpord " : "vorps ";
            return inPlace ? or + operands + ", " + to : "vmovaps " + operands;
        }
        return switch (bank.file()) {
            case VECTOR -> (inPlace ? "por " : "movaps ") + operands;
            case MMX -> (inPlace ? "por " : "movq ") + operands;
            case MASK, GENERAL, X87, FLAGS, OTHER, MEMORY ->
                inPlace ? "korw " + operands + ", " + to : "kmovw " + operands;
        };
    }

    /** Holds a register's value up for at least so many cycles. For x87 it must be the top. */
    Helpers.Helper delay(X86Bank bank, Register register, int cycles) {
        Helpers.Helper all = Helpers.Helper.NONE;
        for (int left = cycles; left > 0; ) {
            switch (bank.file()) {
                case GENERAL, FLAGS -> {
                    all = all.then(step(
                            hop(Helpers.Share.ALL, "imulq $1, %rsi, %rsi"),
                            List.of(),
                            "imulq $1, " + wide(register) + ", " + wide(register)));
                    left -= MULTIPLY_CYCLES;
                }
                case X87 -> {
                    all = all.then(step(x87Hop(Helpers.Share.ALL, "fchs", "fchs"), List.of(), "fchs", "fchs"));
                    left -= 2;
                }
                case OTHER, MEMORY -> throw X86Bank.noSuchFile(bank);
                case VECTOR, MMX, MASK -> {
                    all = all.then(copy(bank, register, register));
                    left--;
                }
            }
        }
        return all;
    }

    /** Code that is not on the critical path. */
    static Helpers.Helper aside(List<RegisterValue> needs, String... lines) {
        return new Helpers.Helper(Arrays.stream(lines).<Code>map(Code.Text::new).toList(), needs, List.of());
    }

    private static Helpers.Helper step(Helpers.Hop hop, List<RegisterValue> needs, String... lines) {
        return new Helpers.Helper(aside(needs, lines).code(), needs, List.of(hop));
    }

    private Helpers.Hop hop(Helpers.Share share, String... ring) {
        return hop(1, share, List.of(), ring);
    }

    /** A ring that needs two values on the x87 stack. */
    private Helpers.Hop x87Hop(Helpers.Share share, String... ring) {
        return hop(1, share, List.of(new RegisterValue(registers.named("ST1"), Value.ZERO)), ring);
    }

    /** One instance for each ring, so that it is timed once in a run. Its operands are whatever set-up leaves. */
    private Helpers.Hop hop(int steps, Helpers.Share share, List<RegisterValue> start, String... ring) {
        return hops.computeIfAbsent(String.join("; ", ring), title -> {
            List<RegisterValue> values = new ArrayList<>(List.of(zero()));
            values.addAll(start);
            Loop loop = new Loop(registers.general(X86Registers.COUNTER), false);
            return new Helpers.Hop(
                    Snippet.of(
                            "helper " + title,
                            Setup.of(values),
                            aside(List.of(), ring).code(),
                            steps,
                            loop),
                    share);
        });
    }

    private RegisterValue zero() {
        return new RegisterValue(registers.general(ZERO), Value.ZERO);
    }

    private String wide(Register general) {
        return registers.text(general, 8);
    }
}
