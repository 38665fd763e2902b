package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.Frames;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Set-up, loop and clean-up for x86-64. */
record X86Frames(X86Registers registers, Set<String> features) implements Frames {
    /** Five bytes long: Zen 5's uop cache delivers shorter NOPs at less than the core's width. */
    static final Code.Raw NOP = new Code.Raw(Bytes.ofHex("0f1f440000"), "nopl 0(%rax,%rax)");

    private static final Code.Raw SHORT_NOP = new Code.Raw(Bytes.ofHex("0f1f4000"), "nopl 0(%rax)");
    private static final Code.Raw BYTE_NOP = new Code.Raw(Bytes.ofHex("90"), "nop");

    static final long DEFAULT_MXCSR = 0x1f80;
    private static final List<String> EXCEPTIONS =
            List.of("invalid operation", "denormal operand", "division by zero", "overflow", "underflow");

    @Override
    public List<Code> setRegisters(List<RegisterValue> values, Pool pool) {
        return setRegisters(
                values,
                bytes -> Long.toString(pool.addressOf(bytes)),
                (register, value) -> setControl(register, value, pool));
    }

    /** {@code operand} gives the memory operand that holds a constant, and {@code control} sets a register outside any file. */
    List<Code> setRegisters(
            List<RegisterValue> values,
            Function<Bytes, String> operand,
            BiFunction<Register, Value, Optional<String>> control) {
        List<String> borrowing = new ArrayList<>();
        List<String> plain = new ArrayList<>();
        NavigableMap<Integer, Value> stack = new TreeMap<>();
        for (RegisterValue wanted : values) {
            Register register = wanted.register();
            Value value = wanted.value();
            Optional<X86Registers.Place> place = registers.find(register);
            if (place.isEmpty()) {
                control.apply(register, value).ifPresent(borrowing::add);
            } else if (place.get().file() == RegisterFile.GENERAL) {
                plain.add(registers.move(value.word(0), register));
            } else if (place.get().file() == RegisterFile.X87) {
                stack.put(place.get().number(), value);
            } else {
                String address = operand.apply(value.bytes(place.get().bytes()));
                plain.add(wholeMove(place.get()) + " " + address + ", " + registers.text(register));
            }
        }
        for (int depth = stack.isEmpty() ? -1 : stack.lastKey(); depth >= 0; depth--) {
            plain.add("fldt "
                    + operand.apply(stack.getOrDefault(depth, Value.ZERO).bytes(16)));
        }
        return Stream.concat(borrowing.stream(), plain.stream())
                .<Code>map(Code.Text::new)
                .toList();
    }

    /** The parts of the flags that variables stand for have no value of their own. */
    private static Optional<String> setControl(Register register, Value value, Pool pool) {
        return switch (register.name()) {
            case "EFLAGS" -> Optional.of(setFlags(value, pool));
            case "MXCSR" -> Optional.of("ldmxcsr " + pool.addressOf(value.bytes(4)));
            case "FPCW" -> Optional.of("fldcw " + pool.addressOf(value.bytes(2)));
            case "FS" -> Optional.of("movabsq $" + value.word(0) + ", %rsp\nwrfsbase %rsp");
            case "GS" -> Optional.of("movabsq $" + value.word(0) + ", %rsp\nwrgsbase %rsp");
            default -> Optional.empty();
        };
    }

    private static String setFlags(Value value, Pool pool) {
        return "movl $" + pool.addressOf(value.bytes(8)) + ", %esp\npopfq";
    }

    /** A VEX move leaves the upper half of an XMM register clean, and unlike a legacy one costs nothing beside dirty ones. */
    private String wholeMove(X86Registers.Place place) {
        String narrow = features.contains("avx") ? "vmovdqu" : "movdqu";
        return switch (place.file()) {
            case VECTOR -> place.bytes() == 64 || place.number() >= 16 ? "vmovdqu64" : narrow;
            case MASK -> features.contains("avx512bw") ? "kmovq" : "kmovw";
            case X87 -> "fstpt";
            case GENERAL, MMX, FLAGS, OTHER, MEMORY -> "movq";
        };
    }

    @Override
    public List<Code> startLoop(Loop loop, long trips) {
        Register counter = loop.counter();
        return counter == null ? List.of() : List.of(Code.text("movq " + trips + ", " + registers.text(counter, 8)));
    }

    /** JRCXZ is the one conditional jump that needs no flags, so a loop that keeps them lends it RCX for a moment. */
    @Override
    public Code closeLoop(Loop loop, long trips, int loopBytes) {
        Register counter = loop.counter();
        String count = counter == null ? Long.toString(trips) : registers.text(counter, 8);
        String top = "1b-" + loopBytes;
        if (!loop.keepsFlags()) {
            return Code.text("1: decq " + count, "jne " + top);
        }
        long spare = trips + Long.BYTES;
        String lend = counter == null ? "movq %rcx, " + spare + "\nmovq " + count + ", %rcx" : "xchgq %rcx, " + count;
        String restore = counter == null ? "movq %rcx, " + count + "\nmovq " + spare + ", %rcx" : lend;
        return Code.text("1: " + lend, "leaq -1(%rcx), %rcx", "jrcxz 2f", restore, "jmp " + top, "2: " + restore);
    }

    @Override
    public List<Code> storeRegisters(List<Register> observed, long address) {
        List<Code> code = new ArrayList<>();
        for (Register register : observed) {
            X86Registers.Place place = registers.place(register);
            String name = place.file() == RegisterFile.GENERAL ? registers.text(register, 8) : registers.text(register);
            long to = address + 64L * code.size();
            code.add(Code.text(
                    place.file() == RegisterFile.X87
                            ? "fld " + name + "\nfstpt " + to
                            : wholeMove(place) + " " + name + ", " + to));
        }
        return code;
    }

    @Override
    public Code finish(long status, Pool pool) {
        return Code.text(
                "stmxcsr " + status,
                "fnstsw " + (status + 4),
                "fninit",
                "ldmxcsr " + pool.addressOf(Value.of(DEFAULT_MXCSR).bytes(4)),
                features.contains("avx") ? "vzeroupper" : "",
                setFlags(Value.ZERO, pool));
    }

    /** MXCSR and the x87 status word keep the same exceptions in their low bits. A stack fault counts as invalid. */
    @Override
    public List<String> exceptions(long status) {
        long raised = status | status >>> Integer.SIZE;
        List<String> names = new ArrayList<>();
        for (int bit = 0; bit < EXCEPTIONS.size(); bit++) {
            if ((raised >> bit & 1) != 0) {
                names.add(EXCEPTIONS.get(bit));
            }
        }
        return names;
    }

    /** Adds RAX, which holds the clock reading: recent Intel cores fold known constants away at rename. */
    @Override
    public Snippet referenceChain() {
        Setup setup = Setup.of(List.of());
        return Snippet.of("reference chain", setup, List.of(Code.text("addq %rax, %rsi")), 1, loop());
    }

    @Override
    public Optional<Snippet> slowChain() {
        return Optional.of(
                Snippet.of("multiply chain", Setup.of(List.of()), List.of(Code.text("imulq %rsi, %rsi")), 1, loop()));
    }

    @Override
    public List<Snippet> fillers() {
        return Stream.<Code>of(NOP, SHORT_NOP, BYTE_NOP)
                .map(nop -> Snippet.of("filler", Setup.of(List.of()), List.of(nop), 1, loop()))
                .toList();
    }

    private Loop loop() {
        return new Loop(registers.general(X86Registers.COUNTER), false);
    }

    @Override
    public boolean hasOneCycleReference() {
        return true;
    }
}
