package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Links and breakers for x86. A link between two register files passes through a general register. */
final class X86Helpers implements Helpers {
    /** LLVM's names end in a letter for each operand: ADD64rm, VPSHUFDYmi, and VADDPSZrmbk with a broadcast. */
    private static final Pattern MEMORY_OPERAND = Pattern.compile("(?<=[A-Z0-9]r{0,2})mb?");

    private static final X86Bank GENERAL = new X86Bank(RegisterFile.GENERAL, false, "");

    private final X86Registers registers;
    private final HelperSteps steps;
    private final Register transit;
    private final List<Register> reserved;

    X86Helpers(X86Registers registers) {
        this.registers = registers;
        this.steps = new HelperSteps(registers);
        this.transit = registers.general(HelperSteps.TRANSIT);
        this.reserved = List.of(
                registers.general(HelperSteps.CONSTANT),
                registers.general(HelperSteps.ZERO),
                transit,
                registers.lastVector(HelperSteps.VECTOR_ZERO, 16),
                registers.lastVector(HelperSteps.VECTOR_CONSTANT, 16),
                registers.lastVector(HelperSteps.VECTOR_FRESH, 16));
    }

    @Override
    public Loop loop(boolean keepsFlags) {
        return new Loop(registers.general(X86Registers.COUNTER), keepsFlags);
    }

    @Override
    public Code nop() {
        return X86Frames.NOP;
    }

    @Override
    public Optional<String> mode(InstructionTemplate template) {
        if (template.context().registers().stream()
                .flatMap(start -> registers.find(start.register()).stream())
                .anyMatch(place -> place.file() == RegisterFile.X87)) {
            return Optional.of("x87");
        }
        return template.variables().stream()
                .flatMap(variable -> mode(variable).stream())
                .findFirst();
    }

    @Override
    public Optional<String> registerForm(String opcode) {
        return Optional.of(MEMORY_OPERAND.matcher(opcode).replaceFirst("r")).filter(name -> !name.equals(opcode));
    }

    @Override
    public Optional<Code> idleMove() {
        return Optional.of(new Code.Raw(Bytes.ofHex("4889ed"), "movq %rbp, %rbp"));
    }

    private Optional<String> mode(Variable variable) {
        return switch (variable.bank().file()) {
            case X87 -> Optional.of("x87");
            case MMX -> Optional.of("MMX");
            case VECTOR -> {
                if (!X86Bank.of(variable).vex()) {
                    yield Optional.of("legacy SSE");
                }
                boolean wide = registers.place(variable.firstChoice()).bytes() > 16;
                yield wide ? Optional.of("wide vectors") : Optional.empty();
            }
            case GENERAL, MASK, FLAGS, OTHER, MEMORY -> Optional.empty();
        };
    }

    @Override
    public List<Register> reserved() {
        return reserved;
    }

    @Override
    public Optional<Helper> link(Placed from, Placed to, int delay) {
        X86Bank source = X86Bank.of(from.variable());
        RegisterFile target = to.bank().file();
        if (source.isFlags() && source.condition().isEmpty()) {
            return Optional.empty(); // The instruction leaves these flags undefined or constant.
        }
        if (source.file() == target && target != RegisterFile.GENERAL && !source.isFlags()) {
            Optional<Helper> within = withinFile(from, to, delay);
            if (within.isPresent() || target != RegisterFile.MASK) {
                return within;
            }
        }
        if (source.isFlags() && target == RegisterFile.GENERAL && delay == 0) {
            return Optional.of(refresh(to).then(steps.fromFlags(source.condition(), to.register())));
        }
        if (source.file() == RegisterFile.X87 && target == RegisterFile.FLAGS && delay == 0) {
            return Optional.of(steps.x87ToFlags(from.register()));
        }
        if (source.isFlags() && target == RegisterFile.X87 && delay == 0 && isTop(to)) {
            return Optional.of(refresh(to).then(steps.flagsToX87Top()));
        }
        Register via = source.file() == RegisterFile.GENERAL ? from.register() : transit;
        Helper first = toGeneral(from).then(steps.delay(GENERAL, via, delay));
        return fromGeneral(via, to).map(first::then);
    }

    private Optional<Helper> withinFile(Placed from, Placed to, int delay) {
        X86Bank bank = X86Bank.of(from.variable());
        if (bank.file() == RegisterFile.X87 && delay > 0 && !isTop(from)) {
            return Optional.empty();
        }
        Helper held = steps.delay(bank, from.register(), delay);
        if (to.variable().takesResults()) {
            boolean same = from.register().overlaps(to.register());
            return Optional.of(same ? held : held.then(steps.copy(bank, from.register(), to.register())));
        }
        return bank.file() == RegisterFile.VECTOR && bank.vex()
                ? Optional.of(held.then(steps.pinVector(
                        from.register(), to.register(), to.variable().value())))
                : Optional.empty();
    }

    private Helper toGeneral(Placed from) {
        X86Bank bank = X86Bank.of(from.variable());
        Helper clear = Helper.of(registers.move(0, transit));
        return switch (bank.file()) {
            case GENERAL -> Helper.NONE;
            case FLAGS -> clear.then(steps.fromFlags(bank.condition(), transit));
            case X87 -> clear.then(steps.x87ToFlags(from.register())).then(steps.fromFlags("b", transit));
            case VECTOR, MMX, MASK -> steps.transfer(bank, transit, from.register(), true);
            case OTHER, MEMORY -> throw X86Bank.noSuchFile(bank);
        };
    }

    private Optional<Helper> fromGeneral(Register from, Placed to) {
        Variable variable = to.variable();
        X86Bank bank = X86Bank.of(variable);
        return switch (bank.file()) {
            case GENERAL -> Optional.of(betweenGeneral(from, to));
            case FLAGS -> Optional.of(steps.toFlags(from));
            case OTHER, MEMORY -> Optional.empty();
            case X87 ->
                isTop(to)
                        ? Optional.of(refresh(to).then(steps.toFlags(from)).then(steps.flagsToX87Top()))
                        : Optional.empty();
            case VECTOR, MMX ->
                variable.role() == Variable.Role.DATA
                        ? Optional.of(steps.transfer(bank, from, to.register(), false))
                        : Optional.empty();
            case MASK -> {
                if (variable.takesResults()) {
                    yield Optional.of(steps.transfer(bank, from, to.register(), false));
                }
                Helper pin = steps.pin(from, transit, variable.value());
                yield Optional.of(pin.then(steps.transfer(bank, transit, to.register(), false)));
            }
        };
    }

    private Helper betweenGeneral(Register from, Placed to) {
        Variable.Role role = to.variable().role();
        if (role != Variable.Role.EXACT && from.overlaps(to.register())) {
            return Helper.NONE;
        }
        return role == Variable.Role.ADDRESS || role == Variable.Role.POINTER
                ? steps.touch(from, to.register())
                : steps.pin(from, to.register(), to.variable().value());
    }

    /** A conditional move also reads its destination, so one that the instruction writes is cut off from that first. */
    private Helper refresh(Placed to) {
        return to.variable().writes() && to.variable().role() != Variable.Role.POINTER
                ? breakers(List.of(to), true)
                : Helper.NONE;
    }

    private boolean isTop(Placed x87) {
        return registers.place(x87.register()).number() == 0;
    }

    @Override
    public Helper breakers(List<Placed> variables, boolean keepFlags) {
        Helper all = Helper.NONE;
        boolean flagsWanted = false;
        boolean flagsBroken = keepFlags;
        for (Placed placed : variables) {
            Variable variable = placed.variable();
            if (variable.bank().isFlags()) {
                flagsWanted = true;
            } else if (!keepFlags
                    && variable.bank().file() == RegisterFile.GENERAL
                    && (variable.role() == Variable.Role.DATA
                            || variable.value().isZero())) {
                all = all.then(clear(placed.register()));
                flagsBroken = true;
            } else {
                all = all.then(reset(placed));
            }
        }
        return flagsWanted && !flagsBroken
                ? all.then(clear(transit).needing(new RegisterValue(transit, Value.ZERO)))
                : all;
    }

    /** The zero idiom needs no execution port on any recent core, and it writes all the flags. */
    private Helper clear(Register general) {
        return Helper.of("xorl " + registers.text(general, 4) + ", " + registers.text(general, 4));
    }

    private Helper reset(Placed placed) {
        Register register = placed.register();
        String name = registers.text(register);
        return switch (placed.bank().file()) {
            case GENERAL, FLAGS ->
                Helper.of(registers.move(placed.variable().value().word(0), register));
            case MMX -> Helper.of("pxor " + name + ", " + name);
            case MASK -> Helper.of("kxnorw %k0, %k0, " + name);
            case X87 ->
                Helper.of(
                        "fld %st(" + X87.FRESH + ")",
                        "fstp %st(" + (registers.place(register).number() + 1) + ")");
            case VECTOR -> resetVector(placed);
            case OTHER, MEMORY -> throw X86Bank.noSuchFile(placed.bank());
        };
    }

    private Helper resetVector(Placed placed) {
        boolean vex = X86Bank.of(placed.variable()).vex();
        if (placed.variable().value().isZero()) {
            String low = registers.text(placed.register(), 16);
            return Helper.of(vex ? "vxorps " + low + ", " + low + ", " + low : "xorps " + low + ", " + low);
        }
        Register fresh = registers.lastVector(
                HelperSteps.VECTOR_FRESH, registers.place(placed.register()).bytes());
        return Helper.of((vex ? "vmovaps " : "movaps ") + registers.text(fresh) + ", "
                        + registers.text(placed.register()))
                .needing(new RegisterValue(fresh, placed.variable().value()));
    }

    /** Loads no more than was stored, since a wider load cannot be forwarded. */
    @Override
    public Optional<Code> load(Placed to, Register base, int offset, int size) {
        String address = offset + "(" + registers.text(base) + ")";
        if (to.bank().file() == RegisterFile.GENERAL && size < 4) {
            return Optional.of(
                    Code.text((size == 1 ? "movzbl " : "movzwl ") + address + ", " + registers.text(to.register(), 4)));
        }
        return plainMove(to, size).map(move -> Code.text(move.getKey() + " " + address + ", " + move.getValue()));
    }

    @Override
    public Optional<Code> store(Placed from, Register base, int offset, int size) {
        boolean general = from.bank().file() == RegisterFile.GENERAL;
        return plainMove(from, general ? size : Math.max(size, 4))
                .map(move -> Code.text(
                        move.getKey() + " " + move.getValue() + ", " + offset + "(" + registers.text(base) + ")"));
    }

    /** The mnemonic and register name that move so many bytes between the variable and memory. */
    private Optional<Map.Entry<String, String>> plainMove(Placed placed, int size) {
        X86Bank bank = X86Bank.of(placed.variable());
        Register register = placed.register();
        if (Integer.bitCount(size) != 1
                || bank.isFlags()
                || size > Math.max(8, registers.place(register).bytes())) {
            return Optional.empty();
        }
        if (size < 4 && bank.file() != RegisterFile.GENERAL) {
            return Optional.empty();
        }
        String move = Map.of(4, "movd", 8, "movq").getOrDefault(size, "movups");
        return switch (bank.file()) {
            case GENERAL -> Optional.of(Map.entry("mov", registers.text(register, size)));
            case MMX -> Optional.of(Map.entry(move, registers.text(register)));
            case VECTOR ->
                Optional.of(Map.entry((bank.vex() ? "v" : "") + move, registers.text(register, Math.max(16, size))));
            case MASK, X87, FLAGS, OTHER, MEMORY -> Optional.empty();
        };
    }
}
