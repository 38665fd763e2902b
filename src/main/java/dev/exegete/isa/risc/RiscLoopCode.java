package dev.exegete.isa.risc;

import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.AdverseCode;
import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.LoopEdits;
import dev.exegete.isa.Primitives;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * The code around a loop on a load-store instruction set. No instruction there holds a whole address, so a register that the loop leaves
 * alone points at its own words.
 */
record RiscLoopCode(LoopText text) implements LoopCode {
    private static final int WORD = 4;
    private static final int TALLY_REGISTERS = 12;

    static LoopCode of(Isa isa, LoopAssembly loops, RiscSemantics semantics) {
        int base = isa.registers().jobs().counter();
        return new RiscLoopCode(new LoopText(isa, loops, semantics, new Assembler(isa.llvm()), base, 0));
    }

    private Registers registers() {
        return text.isa().registers();
    }

    private RegisterNumbers numbers() {
        return text.semantics().numbers();
    }

    /** One for the base, and one for a counter. The stack pointer of AArch64 and the zero of RISC-V can be neither. */
    @Override
    public Optional<Room> room(List<Integer> untouched, long cells) {
        List<Integer> usable = untouched.stream()
                .filter(number -> registers().isGeneral(numbers().member(number).register()))
                .toList();
        return usable.size() < 2
                ? Optional.empty()
                : Optional.of(new Room(
                        new RiscLoopCode(text.at(usable.getFirst(), cells)), usable.subList(1, usable.size())));
    }

    @Override
    public boolean isMark(Bytes first, Bytes second) {
        return text.loops().isMark(first, second);
    }

    /** By number, the view through which some code first reads each register that is not a general one, or its scalable view. */
    private Map<Integer, Register> views(List<Bytes> code) {
        Map<Integer, Register> views = new TreeMap<>();
        code.stream()
                .flatMap(bytes -> text.semantics().instance(bytes).stream())
                .flatMap(Instance::reads)
                .filter(Register.class::isInstance)
                .map(Register.class::cast)
                .forEach(view -> numbers()
                        .all(view)
                        .filter(number -> number >= numbers().general())
                        .forEach(number -> views.merge(number, view, (first, _) -> isScalable(view) ? view : first)));
        return views;
    }

    private RiscBank file(Register known) {
        return registers().file(known).orElseThrow();
    }

    private boolean isScalable(Register known) {
        return file(known).is(RiscBank.Trait.SCALABLE);
    }

    /** Each pass sets the general registers itself. */
    @Override
    public List<RegisterValue> setUp(List<Bytes> code, IntFunction<Value> values, long threadData, boolean flushes) {
        Map<Register, RegisterValue> all = new LinkedHashMap<>();
        views(code).forEach((number, view) -> {
            RiscBank file = file(view);
            Register whole = member(number, view).register();
            boolean data = file.kind() == RiscBank.Kind.VECTOR || file.kind() == RiscBank.Kind.PREDICATE;
            all.put(whole, new RegisterValue(whole, data ? file.widened(view, values.apply(number)) : file.ordinary()));
        });
        code.stream()
                .flatMap(bytes -> text.semantics().instance(bytes).stream())
                .flatMap(each -> Stream.concat(each.reads(), each.writes()))
                .filter(Register.class::isInstance)
                .flatMap(operand -> registers().file((Register) operand).stream())
                .flatMap(file -> file.context().stream())
                .forEach(state -> all.put(state.register(), state));
        if (flushes) {
            text.loops().flushing(text.isa().llvm().tables()).ifPresent(mode -> all.put(mode.register(), mode));
        }
        return List.copyOf(all.values());
    }

    /** The member of a view's file that has a number. */
    private RiscBank.Member member(int number, Register view) {
        return file(view).parts(numbers().member(number).register()).getFirst();
    }

    @Override
    public Bytes begin(Pass pass) {
        return PassStart.of(text, pass);
    }

    @Override
    public Code.Distance onward(Bytes begin, int offset) {
        return new Code.Distance(begin.size() - WORD, offset, text.loops().jump());
    }

    @Override
    public Bytes end(long cells) {
        String address = registers().borrowed(0);
        return text.assembled(
                text.constant(address, cells),
                text.emit(Primitives.Operation.LOAD, address, address, PassStart.WAY_BACK),
                text.emit(Primitives.Operation.JUMP_TO, address));
    }

    @Override
    public LoopEdits edits() {
        return new RiscLoopEdits(text);
    }

    @Override
    public Optional<AdverseCode> adverse() {
        return Optional.empty();
    }

    /** The place so far from the label that follows a branch. */
    private static String place(int distance) {
        return "1f+(" + distance + ")";
    }

    @Override
    public Bytes call(int distance) {
        return text.assembled(text.emit(LoopAssembly.Idiom.CALL, place(distance)), "1:");
    }

    /** The return address is in a register. */
    @Override
    public Bytes unwind() {
        return Bytes.EMPTY;
    }

    @Override
    public Bytes copy(int to, int from) {
        return text.assembled(
                text.loops().uncompressed(text.emit(LoopAssembly.Idiom.COPY, text.name(to), text.name(from))));
    }

    @Override
    public Bytes reload(int register, long address, List<Bytes> code) {
        Register view = views(code).get(register);
        if (view == null || file(view).kind() != RiscBank.Kind.VECTOR) {
            return Bytes.EMPTY;
        }
        RiscBank file = file(view);
        String name = member(register, view).text();
        String base = registers().borrowed(0);
        // A narrow number that has to be boxed is loaded as one.
        boolean boxed = !file.widened(view, Value.ZERO).isZero();
        String load = file.plain(file.bits(view) / Byte.SIZE)
                .filter(_ -> boxed)
                .map(plain -> AssemblyText.fill(plain.load(), name, base, 0))
                .orElseGet(() -> AssemblyText.fill(
                        file.pattern(RiscBank.Move.SET).orElseThrow(),
                        name,
                        base,
                        registers().borrowed(1)));
        return text.assembled(text.constant(base, address), load);
    }

    @Override
    public Bytes branch(Optional<Bytes> like, boolean inverted, int distance, boolean mayBeShort) {
        String jump = text.emit(Primitives.Operation.JUMP, place(distance));
        String code = like.flatMap(text.semantics()::instance)
                .map(own -> Math.abs(distance) <= text.loops().reach()
                        ? conditional(own, inverted, distance)
                        : conditional(own, !inverted, 0) + "\n" + jump)
                .orElse(jump);
        return text.assembled(mayBeShort ? code : text.loops().uncompressed(code), "1:");
    }

    private String conditional(Instance like, boolean inverted, int distance) {
        List<String> operands = new ArrayList<>(like.spelled());
        operands.set(operands.size() - 1, place(distance));
        return (inverted ? text.loops().opposite(like.mnemonic()) : like.mnemonic()) + " "
                + String.join(", ", operands);
    }

    @Override
    public Bytes countDown(OptionalInt register, long address) {
        return text.assembled(text.emit(Primitives.Operation.ADD_CONSTANT, text.name(register.orElseThrow()), -1));
    }

    @Override
    public Bytes notZero(OptionalInt register) {
        return text.assembled(
                text.emit(LoopAssembly.Idiom.JUMP_IF_NOT_ZERO, text.name(register.orElseThrow()), place(0)), "1:");
    }

    @Override
    public Bytes tally(long address, long spare) {
        String count = text.temporaries().getFirst();
        return text.assembled(
                text.store(count, spare),
                text.own(text.plain(Short.BYTES).load(), count, address),
                text.emit(Primitives.Operation.ADD_CONSTANT, count, 1),
                text.own(text.plain(Short.BYTES).store(), count, address),
                text.load(count, spare));
    }

    @Override
    public Bytes reportTallies(long address) {
        String base = registers().borrowed(0);
        List<String> lines = new ArrayList<>(List.of(text.constant(base, address)));
        for (Register register : tallied()) {
            lines.add(text.emit(
                    Primitives.Operation.LOAD, registers().text(register), base, Long.BYTES * (lines.size() - 1)));
        }
        return text.assembled(lines.toArray(String[]::new));
    }

    @Override
    public List<Register> tallied() {
        return registers().general().members().stream()
                .filter(RiscBank.Member::free)
                .limit(TALLY_REGISTERS)
                .map(RiscBank.Member::register)
                .toList();
    }

    @Override
    public int talliesInARegister() {
        return Long.BYTES / Short.BYTES;
    }

    @Override
    public int shortestNop() {
        return text.loops().shortest();
    }

    @Override
    public int longestNop() {
        return WORD;
    }

    @Override
    public Bytes nop(int size) {
        return text.assembled(size < WORD ? "nop" : text.loops().uncompressed("nop"));
    }

    @Override
    public Bytes extra(Extra kind, long address) {
        String zero = text.loops().zero();
        return switch (kind) {
            case NOP -> nop(WORD);
            case LOAD -> text.assembled(text.loops().uncompressed(text.load(zero, address)));
            case STORE -> text.assembled(text.loops().uncompressed(text.store(zero, address)));
        };
    }

    @Override
    public Optional<Bytes> breaker(int register, long value, List<Bytes> code) {
        if (registers().isGeneral(numbers().member(register).register())) {
            return Optional.of(text.assembled(text.constant(text.name(register), value & Integer.MAX_VALUE)));
        }
        return text.loops()
                .cleared(numbers().file(register), text.name(register))
                .map(text::assembled);
    }
}
