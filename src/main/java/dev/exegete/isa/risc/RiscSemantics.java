package dev.exegete.isa.risc;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What instructions do, from LLVM's tables and an instruction set's description. Without {@link Computations}, no result is a sum. */
final class RiscSemantics implements Semantics {
    private static final int REMEMBERED = 20_000;

    private final Isa isa;
    private final RegisterNumbers numbers;
    private final Optional<Computations> computations;
    private final Map<Bytes, Decoded> decoded = new ConcurrentHashMap<>();
    private final Map<Integer, Opcode> opcodes = new ConcurrentHashMap<>();

    RiscSemantics(Isa isa) {
        this.isa = isa;
        this.numbers = new RegisterNumbers(isa);
        this.computations = isa.semantics().computations();
    }

    RegisterNumbers numbers() {
        return numbers;
    }

    /** Empty if LLVM cannot decode it. */
    Optional<Instance> instance(Bytes instruction) {
        Optional<Decoded> known = Optional.ofNullable(decoded.get(instruction))
                .or(() -> isa.llvm().decode(instruction).stream().findFirst());
        known.ifPresent(own -> expect(instruction, own));
        return known.map(own -> new Instance(opcode(own.inst().opcode()), own.inst(), own.text()));
    }

    private Opcode opcode(int id) {
        return opcodes.computeIfAbsent(
                id,
                _ -> isa.semantics().corrected(isa.llvm().describe(List.of(id)).getFirst()));
    }

    @Override
    public void expect(Bytes instruction, Decoded own) {
        if (decoded.size() > REMEMBERED) {
            decoded.clear();
        }
        decoded.put(instruction, own);
    }

    @Override
    public Operation of(Bytes instruction, long address, Map<Integer, Reference> relocations) {
        Instance instance = instance(instruction).orElse(null);
        if (instance == null) {
            return Operation.UNKNOWN;
        }
        var draft = new OperationDraft(
                instance, numbers, address, relocations.values().stream().findFirst());
        computations.ifPresentOrElse(known -> known.describe(instance, draft), () -> outline(instance, draft));
        return draft.operation();
    }

    private void outline(Instance instance, OperationDraft draft) {
        draft.control(control(instance));
        isa.semantics()
                .access(instance)
                .filter(access -> access.kind() != Access.Kind.OTHER)
                .ifPresent(access -> draft.access(access(instance, access, draft.relocation())));
    }

    /** An address is a sum if it is a base and a displacement, which a linker may fill. The scale of an index, and when a base is stepped, are not described. */
    private Operation.Access access(Instance instance, Access access, Optional<Reference> relocation) {
        Set<Integer> writes = numbers.carrying(instance.writes());
        Set<Integer> base = numbers.carrying(Stream.of(instance.operand(access.base())));
        Linear address = base.stream().map(Linear::register).findFirst().orElse(Linear.ZERO);
        boolean stepped = access.kind() == Access.Kind.LOAD
                ? writes.size() > 1 && writes.containsAll(base)
                : writes.containsAll(base);
        Optional<Long> displacement = access.displacement()
                .map(field -> ((Operand.Immediate) instance.operand(field.operand())).value() * field.unit());
        if (relocation.isPresent()) {
            address = address.plus(Linear.of(new Linear.Data(relocation.get())), 1);
        }
        if (stepped
                || access.index().isPresent()
                || (displacement.isEmpty() && !instance.immediates().isEmpty())) {
            address = address.plus(Linear.of(Linear.Opaque.UNKNOWN), 1);
        }
        return new Operation.Access(
                address.plus(displacement.orElse(0L)),
                access.size(),
                access.kind() != Access.Kind.STORE,
                access.kind() != Access.Kind.LOAD,
                Optional.empty(),
                false,
                OptionalInt.empty());
    }

    private Operation.Control control(Instance instance) {
        Linking linking = isa.linking();
        if (linking.calls().matcher(instance.text()).matches()) {
            return Operation.Control.CALL;
        }
        if (linking.returns().matcher(instance.text()).matches()) {
            return Operation.Control.RETURN;
        }
        if (linking.relative().matcher(instance.text()).matches()
                && !linking.always().matcher(instance.text()).matches()) {
            return Operation.Control.CONDITIONAL;
        }
        return instance.opcode().is(Opcode.Trait.TRANSFERS_CONTROL) ? Operation.Control.JUMP : Operation.Control.NEXT;
    }

    @Override
    public Optional<Formula> formula(Instruction instruction) {
        return computations.flatMap(known ->
                instance(instruction.bytes()).flatMap(instance -> known.formula(instance, instruction.operation())));
    }

    @Override
    public int generalRegisters() {
        return numbers.general();
    }

    @Override
    public int flags() {
        return IntStream.range(0, numbers.count())
                .filter(number -> numbers.file(number).kind() == RiscBank.Kind.FLAGS)
                .findFirst()
                .orElse(numbers.count());
    }

    @Override
    public OptionalInt number(Register register) {
        return numbers.of(register);
    }

    @Override
    public OptionalInt general(String name) {
        return computations.map(known -> known.general(name)).orElse(OptionalInt.empty());
    }

    @Override
    public boolean survivesCalls(int register) {
        return computations.filter(known -> known.survivesCalls(register)).isPresent();
    }

    @Override
    public int alignment(int register) {
        return computations.map(known -> known.alignment(register)).orElse(1);
    }

    @Override
    public boolean isMode(int register) {
        return register >= numbers.general()
                && register < numbers.count()
                && isa.registers().files().stream()
                        .flatMap(file -> file.context().stream())
                        .anyMatch(state -> number(state.register()).equals(OptionalInt.of(register)));
    }
}
