package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.LoopEdits;
import dev.exegete.isa.Primitives;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.RoundTrip;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Writes an instruction of a loop anew. Only an address that is a base and a displacement can be changed. */
record RiscLoopEdits(LoopText text) implements LoopEdits {
    private Operation operation(Bytes instruction) {
        return text.semantics().of(instruction, 0, Map.of());
    }

    /** No plain instruction both loads and stores. */
    @Override
    public Optional<Bytes> unlocked(Bytes instruction) {
        return Optional.empty();
    }

    /** An instruction that keeps a part of its output is meant to. */
    @Override
    public Optional<Bytes> independent(List<Bytes> code) {
        return Optional.empty();
    }

    /** The address of its first access, if that is one register and a constant. */
    private static Optional<Linear> movable(Operation operation) {
        return operation.accesses().stream()
                .findFirst()
                .filter(access -> access.lanes().isEmpty()
                        && !operation.is(Operation.Trait.WRITES_BACK)
                        && !operation.is(Operation.Trait.SCALABLE))
                .map(Operation.Access::address)
                .filter(address -> List.copyOf(address.terms().values()).equals(List.of(1L))
                        && address.symbols().iterator().next() instanceof Linear.Held);
    }

    private String register(Linear.Symbol held) {
        return text.name(((Linear.Held) held).register());
    }

    @Override
    public Optional<Bytes> displaced(Bytes instruction, int distance) {
        return movable(operation(instruction))
                .flatMap(address -> text.tried(text.loops()
                        .displaced(
                                text.semantics().instance(instruction).orElseThrow(), address.constant() + distance)));
    }

    @Override
    public Optional<Bytes> loadOnly(Bytes instruction, int offset, int bytes, OptionalInt spare) {
        Operation operation = operation(instruction);
        if (operation.accesses().size() != 1 || operation.writes().size() != 1) {
            return Optional.empty();
        }
        int output = operation.writes().iterator().next();
        return movable(operation)
                .flatMap(address -> text.semantics()
                        .numbers()
                        .file(output)
                        .plain(bytes)
                        .map(plain -> AssemblyText.fill(
                                plain.load(),
                                text.name(output),
                                register(address.symbols().iterator().next()),
                                address.constant() + offset)))
                .flatMap(text::tried);
    }

    @Override
    public Optional<Bytes> vectorLoad(int bytes, long address, List<Bytes> code) {
        RegisterNumbers numbers = text.semantics().numbers();
        List<Operation> operations = code.stream().map(this::operation).toList();
        return IntStream.range(numbers.general(), numbers.count())
                .filter(number -> operations.stream().noneMatch(each -> each.touches(number)))
                .boxed()
                .flatMap(number -> numbers.file(number).plain(bytes).stream()
                        .map(plain -> text.own(plain.load(), text.name(number), address)))
                .findFirst()
                .flatMap(text::tried);
    }

    /** An immediate is too short for a wide stride, so the base of the loop's own words is lent for it. It sets no flags. */
    @Override
    public Bytes step(int register, int step, boolean setsFlags) {
        String lent = text.name(text.base());
        return text.assembled(
                text.constant(lent, Math.abs(step)),
                text.emit(
                        step < 0 ? Primitives.Operation.SUBTRACT : Primitives.Operation.ADD, text.name(register), lent),
                text.constant(lent, text.cells()));
    }

    /** An input that is tied to the output goes with it. A group of registers stays, since it needs more than one spare. */
    @Override
    public Optional<Bytes> redirected(Bytes instruction, int written, int spare) {
        RegisterNumbers numbers = text.semantics().numbers();
        Instance instance = text.semantics().instance(instruction).orElseThrow();
        List<Opcode.OperandType> types = instance.opcode().operands();
        List<Operand> operands = new ArrayList<>(instance.inst().operands());
        for (int at = 0; at < Math.min(types.size(), operands.size()); at++) {
            if (types.get(at) instanceof Opcode.OperandType.Tied(int output)) {
                operands.set(at, operands.get(output));
            } else if (at < instance.opcode().outputs()
                    && types.get(at) instanceof Opcode.OperandType.InClass(RegisterClass choices)
                    && numbers.all((Register) operands.get(at)).toList().equals(List.of(written))) {
                int place = at;
                choices.members().stream()
                        .filter(other -> numbers.all(other).toList().equals(List.of(spare)))
                        .forEach(other -> operands.set(place, other));
            }
        }
        if (operands.equals(instance.inst().operands())) {
            return Optional.empty();
        }
        return text.isa()
                .llvm()
                .roundTrip(List.of(new Inst(instance.inst().opcode(), 0, operands)))
                .getFirst()
                .map(RoundTrip::bytes);
    }

    @Override
    public Optional<Bytes> stepOnly(Bytes instruction) {
        Operation operation = operation(instruction);
        return operation.writes().stream()
                .filter(operation::writesBack)
                .findFirst()
                .map(base -> {
                    Linear step = requireNonNull(operation.results().get(base)).plus(Linear.register(base), -1);
                    return text.assembled(
                            step.isConstant()
                                    ? text.emit(Primitives.Operation.ADD_CONSTANT, text.name(base), step.constant())
                                    : text.emit(
                                            Primitives.Operation.ADD,
                                            text.name(base),
                                            register(step.symbols().iterator().next())));
                });
    }
}
