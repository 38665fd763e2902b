package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.Helpers.Helper;
import dev.exegete.isa.Helpers.Hop;
import dev.exegete.isa.Helpers.Share;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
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
    private final Map<String, Hop> hops = new ConcurrentHashMap<>();

    HelperSteps(X86Registers registers) {
        this.registers = registers;
    }

    /** Leaves {@code to} as it was, once {@code from} is known. */
    Helper touch(Register from, Register to) {
        String xor = "xorq " + wide(from) + ", " + wide(to);
        return Helper.of(xor, xor).timedBy(hop(Share.ALL, "xorq %rax, %rsi", "xorq %rax, %rsi"));
    }

    /** Gives {@code to} a value, once {@code from} is known. It clears {@code from}. */
    Helper pin(Register from, Register to, Value value) {
        // RSP cannot be an index.
        String sum = registers.place(from).number() == X86Registers.RSP ? "(%rsp,%r12)" : "(%r12," + wide(from) + ")";
        return Helper.of("andq %r13, " + wide(from), "leaq " + sum + ", " + wide(to))
                .needing(zero(), new RegisterValue(registers.general(CONSTANT), value))
                .timedBy(hop(Share.ALL, "andq %r13, %rsi", "leaq (%r12,%rsi), %rsi"));
    }

    /** As {@link #pin}, for vectors of up to 32 bytes. */
    Helper pinVector(Register from, Register to, Value value) {
        int bytes = Math.min(32, registers.place(to).bytes());
        Register zero = registers.lastVector(VECTOR_ZERO, bytes);
        Register constant = registers.lastVector(VECTOR_CONSTANT, bytes);
        String source = registers.text(from, bytes);
        String target = registers.text(to, bytes);
        String clear = "vandps " + registers.text(zero) + ", " + source + ", " + target;
        return Helper.of(clear, "vorps " + registers.text(constant) + ", " + target + ", " + target)
                .needing(new RegisterValue(zero, Value.ZERO), new RegisterValue(constant, value))
                .timedBy(hop(Share.ALL, "vandps %xmm2, %xmm1, %xmm1", "vorps %xmm3, %xmm1, %xmm1"));
    }

    Helper toFlags(Register from) {
        return Helper.of("cmpq %r13, " + wide(from)).needing(zero()).timedBy(flagsRing("b"));
    }

    /** Leaves {@code to} as it was, once the flags are known. */
    Helper fromFlags(String condition, Register to) {
        return Helper.of("cmov" + condition + "q " + wide(to) + ", " + wide(to)).timedBy(flagsRing(condition));
    }

    private Hop flagsRing(String condition) {
        return hop(Share.CROSSING, "cmpq %r13, %rsi", "cmov" + condition + "q %rsi, %rsi");
    }

    /** Moves between a general register and one of another file, in either direction. */
    Helper transfer(X86Bank bank, Register general, Register other, boolean toGeneral) {
        boolean mask = bank.file() == RegisterFile.MASK;
        boolean vector = bank.file() == RegisterFile.VECTOR;
        String quadMove = vector && bank.vex() ? "vmovq " : "movq ";
        String move = mask ? "kmovw " : quadMove;
        String ringGeneral = mask ? "%esi" : "%rsi";
        String ringData = vector ? "%xmm1" : "%mm1";
        String ringOther = mask ? "%k1" : ringData;
        String first = registers.text(general, mask ? 4 : 8);
        String second = vector ? registers.text(other, 16) : registers.text(other);
        Hop ring = hop(Share.CROSSING, move + ringGeneral + ", " + ringOther, move + ringOther + ", " + ringGeneral);
        return Helper.of(move + (toGeneral ? second + ", " + first : first + ", " + second))
                .timedBy(ring);
    }

    Helper x87ToFlags(Register from) {
        return Helper.of("fucomi " + registers.text(from) + ", %st").timedBy(x87Ring());
    }

    Helper flagsToX87Top() {
        return Helper.of("fcmovb %st(" + X87.FRESH + "), %st").timedBy(x87Ring());
    }

    private Hop x87Ring() {
        return x87Hop(Share.CROSSING, "fucomi %st(1), %st", "fcmovb %st(1), %st");
    }

    /** Copies within a file by a move, which adds no bypass delay; onto itself, by an OR that takes time. */
    Helper copy(X86Bank bank, Register from, Register to) {
        if (bank.file() == RegisterFile.X87) {
            int above = registers.place(to).number() + 1;
            return Helper.of("fld " + registers.text(from), "fstp %st(" + above + ")")
                    .timedBy(x87Hop(Share.ALL, "fld %st(0)", "fstp %st(1)"));
        }
        X86Registers.Place place = registers.place(to);
        String first = registers.text(registers.at(new X86Registers.Place(place.file(), 1, place.bytes())));
        String second = registers.text(registers.at(new X86Registers.Place(place.file(), 2, place.bytes())));
        String source =
                place.file() == RegisterFile.VECTOR ? registers.text(from, place.bytes()) : registers.text(from);
        boolean inPlace = from == to;
        Hop ring = inPlace
                ? hop(Share.ALL, copyText(bank, place.bytes(), first, first, true))
                : hop(
                        2,
                        Share.ALL,
                        List.of(),
                        copyText(bank, place.bytes(), first, second, false),
                        copyText(bank, place.bytes(), second, first, false));
        return Helper.of(copyText(bank, place.bytes(), source, registers.text(to), inPlace))
                .timedBy(ring);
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
    Helper delay(X86Bank bank, Register register, int cycles) {
        Helper all = Helper.NONE;
        for (int left = cycles; left > 0; ) {
            switch (bank.file()) {
                case GENERAL, FLAGS -> {
                    String multiply = "imulq $1, " + wide(register) + ", " + wide(register);
                    all = all.then(Helper.of(multiply).timedBy(hop(Share.ALL, "imulq $1, %rsi, %rsi")));
                    left -= MULTIPLY_CYCLES;
                }
                case X87 -> {
                    all = all.then(Helper.of("fchs", "fchs").timedBy(x87Hop(Share.ALL, "fchs", "fchs")));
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

    private Hop hop(Share share, String... ring) {
        return hop(1, share, List.of(), ring);
    }

    /** A ring that needs two values on the x87 stack. */
    private Hop x87Hop(Share share, String... ring) {
        return hop(1, share, List.of(new RegisterValue(registers.named("ST1"), Value.ZERO)), ring);
    }

    /** One instance for each ring, so that it is timed once in a run. Its operands are whatever set-up leaves. */
    private Hop hop(int steps, Share share, List<RegisterValue> start, String... ring) {
        return hops.computeIfAbsent(String.join("; ", ring), title -> {
            List<RegisterValue> values = new ArrayList<>(List.of(zero()));
            values.addAll(start);
            Loop loop = new Loop(registers.general(X86Registers.COUNTER), false);
            List<Code> code = Helper.of(ring).code();
            return new Hop(Snippet.of("helper " + title, Setup.of(values), code, steps, loop), share);
        });
    }

    private RegisterValue zero() {
        return new RegisterValue(registers.general(ZERO), Value.ZERO);
    }

    private String wide(Register general) {
        return registers.text(general, 8);
    }
}
