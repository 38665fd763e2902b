package dev.exegete.isa.risc;

import dev.exegete.isa.Primitives;
import dev.exegete.isa.risc.Assembly.Idiom;
import java.util.List;

/** The harness's operations, from an instruction set's templates. */
final class RiscPrimitives implements Primitives {
    private final Assembly assembly;
    private final List<String> names;
    private final int lowOffset;

    RiscPrimitives(Isa isa) {
        this.assembly = isa.assembly();
        this.names = isa.registers().jobs().temporaries().stream()
                .map(number -> isa.registers().general(number).text())
                .toList();
        this.lowOffset = isa.abi().model().lowOffset();
    }

    String name(Temp temp) {
        return switch (temp) {
            case A -> names.get(0);
            case B -> names.get(1);
            case C -> names.get(2);
        };
    }

    private String emit(Idiom idiom, Object... operands) {
        return AssemblyText.fill(assembly.pattern(idiom), operands);
    }

    @Override
    public String constant(Temp to, long value) {
        return assembly.constant(name(to), value);
    }

    @Override
    public String load(Temp to, Temp base, int offset) {
        return emit(Idiom.LOAD, name(to), name(base), offset + lowOffset);
    }

    @Override
    public String store(Temp from, Temp base, int offset) {
        return emit(Idiom.STORE, name(from), name(base), offset + lowOffset);
    }

    @Override
    public String add(Temp to, int amount) {
        return emit(Idiom.ADD_CONSTANT, name(to), amount);
    }

    @Override
    public String add(Temp to, Temp amount) {
        return emit(Idiom.ADD, name(to), name(amount));
    }

    @Override
    public String subtract(Temp from, Temp amount) {
        return emit(Idiom.SUBTRACT, name(from), name(amount));
    }

    @Override
    public String jump(String label) {
        return emit(Idiom.JUMP, label);
    }

    @Override
    public String jumpIfPositive(Temp value, String label) {
        return emit(Idiom.JUMP_IF_POSITIVE, name(value), label);
    }

    @Override
    public String jumpTo(Temp address) {
        return emit(Idiom.JUMP_TO, name(address));
    }

    @Override
    public String systemCall() {
        return emit(Idiom.SYSTEM_CALL);
    }

    @Override
    public String readClock() {
        return emit(Idiom.READ_CLOCK);
    }

    @Override
    public String drainStores() {
        return emit(Idiom.DRAIN_STORES);
    }

    @Override
    public String signalArguments() {
        return emit(Idiom.SIGNAL_ARGUMENTS);
    }

    @Override
    public String clockName() {
        return assembly.clockName();
    }
}
