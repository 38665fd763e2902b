package dev.exegete.isa.risc;

import dev.exegete.isa.UserCode;
import dev.exegete.isa.risc.RiscBank.Member;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Which registers a user's code reads before it writes them, and what it uses them as. */
final class Flow {
    private final Isa isa;
    private final Map<Register, UserCode.Input> inputs = new LinkedHashMap<>();
    private final List<Register> written = new ArrayList<>();
    private final Map<Register, UserCode.Use> uses = new HashMap<>();
    private int heavy;
    private boolean loads;
    private boolean stores;

    private Flow(Isa isa, List<Instance> code) {
        this.isa = isa;
        // Twice, since the end of one copy feeds the start of the next.
        code.reversed().forEach(this::backwards);
        code.reversed().forEach(this::backwards);
        code.forEach(this::forwards);
    }

    static UserCode.Routine routine(Isa isa, RiscRelinker.Done linked) {
        List<Instance> code =
                linked.instructions().stream().map(Located::instance).toList();
        Flow flow = new Flow(isa, code);
        return new UserCode.Routine(
                linked.code(),
                linked.code().bytes(),
                Math.max(1, code.size()),
                flow.heavy,
                linked.notes(),
                flow.inputs.values().stream().map(flow::advancing).toList(),
                Stream.concat(flow.inputs.keySet().stream(), flow.written.stream())
                        .toList(),
                flow.loads,
                flow.stores,
                flow.inputs.keySet().stream()
                        .anyMatch(input -> input.overlapsAny(isa.assembly().loopFlags())),
                Optional.empty());
    }

    private UserCode.Input advancing(UserCode.Input input) {
        return new UserCode.Input(
                input.register(), input.use(), input.register().overlapsAny(written), input.proposal());
    }

    /** What is computed into an address comes from one: its first general source is taken for that. */
    private void backwards(Instance instance) {
        Optional<Access> access = isa.semantics().access(instance);
        List<UserCode.Use> wanted = writes(instance)
                .flatMap(this::members)
                .flatMap(register -> Stream.ofNullable(uses.remove(register)))
                .toList();
        if (access.isPresent()) {
            access.get().index().ifPresent(index -> use(instance.operand(index), UserCode.Use.INDEX));
            use(instance.operand(access.get().base()), UserCode.Use.POINTER);
        } else if (!wanted.isEmpty()) {
            reads(instance)
                    .filter(register -> !file(register).isFlags())
                    .findFirst()
                    .ifPresent(source -> use(source, wanted.getFirst()));
        }
    }

    private void use(Operand operand, UserCode.Use use) {
        if (operand instanceof Register register) {
            members(register).forEach(member -> uses.put(member, use));
        }
    }

    private void forwards(Instance instance) {
        reads(instance).forEach(register -> {
            RiscBank file = file(register);
            for (Member part : file.parts(register)) {
                UserCode.Use use = uses.getOrDefault(
                        part.register(),
                        file.kind() == RiscBank.Kind.GENERAL ? UserCode.Use.INTEGER : UserCode.Use.OTHER);
                boolean asFound = file.kind() == RiscBank.Kind.STATE
                        && use == UserCode.Use.OTHER
                        && file.ordinary().isZero();
                if (!asFound && !part.register().overlapsAny(written)) {
                    inputs.putIfAbsent(
                            part.register(),
                            new UserCode.Input(part.register(), use, false, file.widened(register, file.ordinary())));
                }
            }
        });
        writes(instance)
                .flatMap(this::members)
                .filter(register -> !written.contains(register))
                .forEach(written::add);
        Optional<Access.Kind> kind = isa.semantics().access(instance).map(Access::kind);
        loads |= kind.filter(each -> each != Access.Kind.STORE).isPresent();
        stores |= kind.filter(each -> each != Access.Kind.LOAD).isPresent();
        boolean vector = reads(instance).anyMatch(register -> file(register).kind() == RiscBank.Kind.VECTOR);
        heavy += kind.isPresent() || vector ? 1 : 0;
    }

    private RiscBank file(Register known) {
        return isa.registers().file(known).orElseThrow();
    }

    private Stream<Register> members(Register register) {
        return isa.registers().file(register).stream()
                .flatMap(file -> file.parts(register).stream())
                .map(Member::register);
    }

    private Stream<Register> reads(Instance instance) {
        return known(instance.reads());
    }

    private Stream<Register> writes(Instance instance) {
        return known(instance.writes());
    }

    private Stream<Register> known(Stream<Operand> operands) {
        return operands.flatMap(operand -> operand instanceof Register register
                        && isa.registers().file(register).isPresent()
                ? Stream.of(register)
                : Stream.empty());
    }
}
