package dev.exegete.isa.risc;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Operation.Control;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What instructions do, from LLVM's tables and an instruction set's description. It takes no result for a sum. */
final class RiscSemantics implements Semantics {
    private final Isa isa;
    private final List<RiscBank.Member> numbered;

    RiscSemantics(Isa isa) {
        this.isa = isa;
        this.numbered = isa.registers().files().stream()
                .flatMap(file -> file.members().stream())
                .toList();
    }

    @Override
    public Operation of(Bytes instruction, long address, Map<Integer, Reference> relocations) {
        List<Located> decoded = Located.decode(isa, instruction);
        if (decoded.isEmpty()) {
            return Operation.UNKNOWN;
        }
        Instance instance = decoded.getFirst().instance();
        Set<Integer> writes = numbers(instance.writes());
        List<Operation.Access> accesses = isa.semantics().access(instance).stream()
                .filter(access -> access.kind() != Access.Kind.OTHER)
                .map(access -> access(instance, access, writes, relocations.isEmpty()))
                .toList();
        return new Operation(
                instance.mnemonic(),
                control(instance),
                Condition.OTHER,
                Set.of(),
                numbers(instance.reads()),
                writes,
                accesses,
                Map.of(),
                Optional.empty(),
                Optional.empty(),
                Set.of(),
                Set.of(),
                Operation.Element.NONE,
                Optional.empty());
    }

    /** An address is a sum if it is a base and a displacement. The scale of an index, and when a base is stepped, are not described. */
    private Operation.Access access(Instance instance, Access access, Set<Integer> writes, boolean linked) {
        Set<Integer> base = numbers(Stream.of(instance.operand(access.base())));
        Linear address = base.stream().map(Linear::register).findFirst().orElse(Linear.ZERO);
        boolean stepped = access.kind() == Access.Kind.LOAD
                ? writes.size() > 1 && writes.containsAll(base)
                : writes.containsAll(base);
        Optional<Long> displacement = access.displacement()
                .map(field -> ((Operand.Immediate) instance.operand(field.operand())).value() * field.unit());
        if (!linked
                || stepped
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

    private Control control(Instance instance) {
        Linking linking = isa.linking();
        if (linking.calls().matcher(instance.text()).matches()) {
            return Control.CALL;
        }
        if (linking.returns().matcher(instance.text()).matches()) {
            return Control.RETURN;
        }
        if (linking.relative().matcher(instance.text()).matches()
                && !linking.always().matcher(instance.text()).matches()) {
            return Control.CONDITIONAL;
        }
        return instance.opcode().is(Opcode.Trait.TRANSFERS_CONTROL) ? Control.JUMP : Control.NEXT;
    }

    private Set<Integer> numbers(Stream<Operand> operands) {
        return operands.filter(Register.class::isInstance)
                .map(Register.class::cast)
                .flatMap(register ->
                        isa.registers().file(register).stream().flatMap(file -> file.parts(register).stream()))
                .map(numbered::indexOf)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public int generalRegisters() {
        return isa.registers().general().members().size();
    }

    @Override
    public int flags() {
        return numbers(isa.assembly().loopFlags().stream().map(Operand.class::cast)).stream()
                .findFirst()
                .orElse(numbered.size());
    }

    @Override
    public OptionalInt number(Register register) {
        return numbers(Stream.of(register)).stream().mapToInt(Integer::intValue).findFirst();
    }
}
