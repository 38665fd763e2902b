package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Instruction;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.AdverseCode;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.LoopEdits;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The code around a loop on x86-64. All of its own addresses are below 2 GiB. */
final class X86LoopCode implements LoopCode {
    private static final Set<Bytes> MARKS = Set.of(Bytes.ofHex("bb6f000000"), Bytes.ofHex("bbde000000"));
    private static final Bytes MARK_END = Bytes.ofHex("646790");
    private static final List<String> NOPS = List.of(
            "90", "6690", "0f1f00", "0f1f4000", "0f1f440000", "660f1f440000", "0f1f8000000000", "0f1f840000000000");
    private static final int TALLY_REGISTERS = 6;

    /** Of a pass's cells, the one that holds where it goes on when its loop has ended. */
    private static final int WAY_BACK = 4 * Long.BYTES;

    private final Llvm llvm;
    private final X86Registers registers;
    private final Set<String> features;

    X86LoopCode(Llvm llvm, X86Registers registers, Set<String> features) {
        this.llvm = llvm;
        this.registers = registers;
        this.features = features;
    }

    @Override
    public boolean isMark(Bytes first, Bytes second) {
        return MARKS.contains(first) && second.equals(MARK_END);
    }

    private static List<Instruction> decoded(List<Bytes> code) {
        return code.stream()
                .flatMap(bytes -> DecodedFacts.decode(bytes).stream())
                .toList();
    }

    @Override
    public List<RegisterValue> setUp(List<Bytes> code, IntFunction<Value> values, long threadData, boolean flushes) {
        UserCode.Routine routine = new Dataflow(decoded(code), true, registers, features)
                .routine(new Code.Raw(Bytes.EMPTY, ""), Bytes.EMPTY, List.of());
        Stream<RegisterValue> stack = IntStream.range(0, x87Depth(decoded(code)))
                .mapToObj(depth -> new RegisterValue(registers.named("ST" + depth), X87.ONE));
        List<RegisterValue> all = new ArrayList<>();
        for (UserCode.Input input : routine.inputs()) {
            OptionalInt number = new X86Semantics(registers).number(input.register());
            if (number.isPresent()) {
                all.add(new RegisterValue(input.register(), values.apply(number.getAsInt())));
            } else if (!input.register().name().startsWith("ST")) {
                boolean segment = input.use() == UserCode.Use.POINTER;
                all.add(new RegisterValue(input.register(), segment ? Value.of(threadData) : input.proposal()));
            }
        }
        stack.forEach(all::add);
        if (flushes) {
            routine.floatMode().ifPresent(all::add);
        }
        return all;
    }

    /** How many values some code expects on the x87 stack. */
    private static int x87Depth(List<Instruction> code) {
        int popped = 0;
        int depth = 0;
        for (Instruction each : code) {
            for (var used : DecodedFacts.of(each).registers().entrySet()) {
                if (used.getKey().file() == RegisterFile.X87 && used.getValue().reads()) {
                    depth = Math.max(depth, popped + used.getKey().number() + 1);
                }
            }
            popped += each.getFpuStackIncrementInfo().increment;
        }
        return Math.min(depth, Byte.SIZE);
    }

    private Bytes assembled(String... lines) {
        return llvm.assemble(String.join("\n", lines), 0, null).text();
    }

    private String name(long number) {
        return registers.text(registers.general((int) number), Long.BYTES);
    }

    /** RAX is lent for all that needs a register, and is set last. */
    @Override
    public Bytes begin(Pass pass) {
        long window = pass.cells();
        long touched = window + Long.BYTES;
        long spare = touched + Long.BYTES;
        long random = spare + Long.BYTES;
        List<String> lines = new ArrayList<>(List.of(
                "lfence", "movq %rax, " + spare, "leaq 9f(%rip), %rax", "movq %rax, " + (pass.cells() + WAY_BACK)));
        if (pass.scattered()) {
            lines.addAll(List.of(
                    "imull $1664525, " + random + ", %eax",
                    "addl $1013904223, %eax",
                    "movl %eax, " + random,
                    "shrl $24, %eax",
                    "andl $" + (pass.windows() - 1) + ", %eax",
                    "movq %rax, " + window));
        } else if (pass.windows() > pass.advance()) {
            lines.addAll(List.of("cmpb $0, " + touched, "jne 2f", "incb " + touched));
            pass.touched()
                    .forEach(range -> lines.addAll(List.of(
                            "movl $" + range.getKey() + ", %eax",
                            "1: orb $0, (%rax)",
                            "addq $64, %rax",
                            "cmpq $" + (range.getKey() + range.getValue()) + ", %rax",
                            "jb 1b")));
            lines.addAll(List.of(
                    "2: cmpq $" + (pass.windows() - pass.advance()) + ", " + window,
                    "jbe 3f",
                    "movq $0, " + window,
                    "3:"));
        }
        BiFunction<Start, String, String> load = (start, register) -> start.step() == 0
                ? "movabsq $" + start.value() + ", " + register
                : "imulq $" + (int) start.step() + ", " + window + ", " + register + "\naddq $" + (int) start.value()
                        + ", " + register;
        pass.starts().stream()
                .filter(start -> start.bytes() > 0)
                .forEach(start -> lines.addAll(List.of(
                        load.apply(start, "%rax"),
                        "mov " + registers.text(registers.general(0), start.bytes()) + ", " + start.where())));
        lines.add("movq " + spare + ", %rax");
        pass.starts().stream()
                .filter(start -> start.bytes() == 0)
                .forEach(start -> lines.add(load.apply(start, name(start.where()))));
        lines.addAll(List.of("addq $" + pass.advance() + ", " + window, "lfence", ".byte 0xe9, 0, 0, 0, 0", "9:"));
        return assembled(lines.toArray(String[]::new));
    }

    @Override
    public Bytes end(long cells) {
        return at("ff2425", cells + WAY_BACK);
    }

    @Override
    public LoopEdits edits() {
        return new X86LoopEdits(llvm, registers);
    }

    @Override
    public Optional<AdverseCode> adverse() {
        return Optional.of(new X86AdverseCode(llvm, registers));
    }

    @Override
    public Code.Distance onward(Bytes begin, int offset) {
        return new Code.Distance(begin.size() - Integer.BYTES, offset - Integer.BYTES);
    }

    @Override
    public Bytes copy(int to, int from) {
        return assembled("movq " + name(from) + ", " + name(to));
    }

    @Override
    public int talliesInARegister() {
        return 8;
    }

    @Override
    public int shortestNop() {
        return 1;
    }

    /** Longer ones have more prefixes than some cores decode at full speed. */
    @Override
    public int longestNop() {
        return 11;
    }

    @Override
    public Bytes call(int distance) {
        return at("e8", distance);
    }

    @Override
    public Bytes unwind() {
        return Bytes.ofHex("488d642408");
    }

    @Override
    public Bytes reload(int register, long address, List<Bytes> code) {
        if (register < X86Semantics.VECTORS || register >= X86Semantics.MASKS) {
            return Bytes.EMPTY;
        }
        List<DecodedFacts> facts = decoded(code).stream().map(DecodedFacts::of).toList();
        String instruction =
                switch (facts.stream()
                        .mapToInt(DecodedFacts::widestVector)
                        .max()
                        .orElse(16)) {
                    case 64 -> "vbroadcastsd %d, %%zmm%d";
                    case 32 -> "vbroadcastsd %d, %%ymm%d";
                    default ->
                        facts.stream().anyMatch(DecodedFacts::isVex) ? "vmovddup %d, %%xmm%d" : "movddup %d, %%xmm%d";
                };
        return assembled(String.format(Locale.ROOT, instruction, address, register - X86Semantics.VECTORS));
    }

    @Override
    public Bytes branch(Optional<Bytes> like, boolean inverted, int distance, boolean mayBeShort) {
        Optional<Integer> condition =
                like.flatMap(DecodedFacts::decode).map(own -> (own.getConditionCode() - 1) ^ (inverted ? 1 : 0));
        ByteBuffer bytes = ByteBuffer.allocate(6).order(ByteOrder.LITTLE_ENDIAN);
        if (mayBeShort && distance == (byte) distance) {
            bytes.put((byte) (int) condition.map(code -> 0x70 + code).orElse(0xeb))
                    .put((byte) distance);
        } else {
            condition.ifPresentOrElse(
                    code -> bytes.put((byte) 0x0f).put((byte) (0x80 + code)), () -> bytes.put((byte) 0xe9));
            bytes.putInt(distance);
        }
        return Bytes.of(Arrays.copyOf(bytes.array(), bytes.position()));
    }

    @Override
    public Bytes countDown(OptionalInt register, long address) {
        return register.isPresent()
                ? Bytes.of(new byte[] {
                    (byte) (0x48 + register.getAsInt() / 8), (byte) 0xff, (byte) (0xc8 + register.getAsInt() % 8)
                })
                : at("48ff0c25", address);
    }

    @Override
    public Bytes notZero(OptionalInt register) {
        return Bytes.ofHex("7500");
    }

    /** An instruction that ends in an absolute address. */
    private static Bytes at(String start, long address) {
        return Bytes.join(List.of(Bytes.ofHex(start), Value.of(address).bytes(Integer.BYTES)));
    }

    /** Saves RAX, loads the count, adds by LEA, stores it, and restores RAX. */
    @Override
    public Bytes tally(long address, long spare) {
        return Bytes.join(List.of(
                at("48890425", spare),
                at("0fb70425", address),
                Bytes.ofHex("8d4001"),
                at("66890425", address),
                at("488b0425", spare)));
    }

    @Override
    public Bytes reportTallies(long address) {
        return Bytes.join(IntStream.range(0, TALLY_REGISTERS)
                .mapToObj(number ->
                        at("0f10" + HexFormat.of().toHexDigits((byte) (4 + 8 * number)) + "25", address + 16L * number))
                .toList());
    }

    @Override
    public List<Register> tallied() {
        return IntStream.range(0, TALLY_REGISTERS)
                .mapToObj(number -> registers.named("XMM" + number))
                .toList();
    }

    @Override
    public Bytes nop(int size) {
        return Bytes.ofHex("66".repeat(Math.max(0, size - NOPS.size())) + NOPS.get(Math.min(size, NOPS.size()) - 1));
    }

    /** A prefetch takes a load port, and no register. */
    @Override
    public Bytes extra(Extra kind, long address) {
        return switch (kind) {
            case NOP -> nop(3);
            case LOAD -> at("0f180c25", address);
            case STORE -> at("892425", address);
        };
    }

    @Override
    public Optional<Bytes> breaker(int register, long value, List<Bytes> code) {
        if (register < X86Semantics.GENERAL) {
            return Optional.of(assembled("movq $" + (int) value + ", " + name(register)));
        }
        String vector = "%xmm" + (register - X86Semantics.VECTORS);
        boolean vex = decoded(code).stream()
                .map(DecodedFacts::of)
                .anyMatch(facts -> facts.isVex() && facts.uses(RegisterFile.VECTOR));
        if (register < X86Semantics.MASKS) {
            String operands = String.join(", ", Collections.nCopies(vex ? 3 : 2, vector));
            String mnemonic = vex ? "vxorps " : "xorps ";
            return Optional.of(assembled(mnemonic + operands));
        }
        return register == X86Semantics.FLAGS ? Optional.of(assembled("clc")) : Optional.empty();
    }
}
