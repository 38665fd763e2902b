package dev.exegete.isa.risc;

import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Skip;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes opcodes from a valid instance of each. */
public final class RiscTemplates implements Templates {
    public static final Skip NOT_ON_THIS_CPU = new Skip(Reason.CPU_LACKS, "this CPU cannot decode it");

    private static final Set<Reason> EARLY = Set.of(Reason.PSEUDO, Reason.CPU_LACKS, Reason.CONTROL_TRANSFER);

    private static final Set<Reason> NO_CODE = Set.of(Reason.PSEUDO, Reason.CONTROL_TRANSFER);

    private final Isa isa;
    private final OperandSemantics semantics;
    private final Prober prober;
    private final boolean neverRun;

    public RiscTemplates(Isa isa, Generation generation) {
        this.neverRun = generation.neverRun();
        this.isa = isa;
        this.semantics = isa.semantics();
        this.prober = new Prober(isa);
    }

    public Prober prober() {
        return prober;
    }

    @Override
    public List<Answer> describe(List<Request> requests) {
        List<Optional<Skip>> screened =
                requests.stream().map(request -> screen(request.opcode())).toList();
        Iterator<Optional<Instance>> instances = prober.probe(IntStream.range(0, requests.size())
                        .filter(i -> screened.get(i).isEmpty())
                        .mapToObj(requests::get)
                        .map(request -> new Request(classed(semantics.corrected(request.opcode())), request.example()))
                        .toList())
                .iterator();
        List<Answer> answers = new ArrayList<>();
        for (Optional<Skip> skip : screened) {
            answers.add(
                    skip.isPresent()
                            ? skip.get()
                            : instances.next().map(this::answer).orElse(NOT_ON_THIS_CPU));
        }
        return answers;
    }

    /** What is known without an instance. Other rules wait, so that an opcode which the CPU lacks is reported as that. */
    private Optional<Skip> screen(Opcode opcode) {
        if (opcode.is(Opcode.Trait.PSEUDO) || !prober.isSpelled(opcode)) {
            return Optional.of(new Skip(Reason.PSEUDO, "a compiler placeholder with no encoding"));
        }
        Optional<Skip> early = rule(opcode).filter(skip -> EARLY.contains(skip.reason()));
        if (early.isEmpty() && opcode.is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return Optional.of(new Skip(Reason.CONTROL_TRANSFER, "a branch, whose cost is that of its prediction"));
        }
        return early;
    }

    private Optional<Skip> rule(Opcode opcode) {
        return isa.rules().skip(opcode).filter(skip -> !neverRun || NO_CODE.contains(skip.reason()));
    }

    private Opcode classed(Opcode opcode) {
        Opcode.OperandType pointer = new Opcode.OperandType.Unclassed(true);
        if (!opcode.operands().contains(pointer)) {
            return opcode;
        }
        List<Opcode.OperandType> types = new ArrayList<>(opcode.operands());
        Collections.replaceAll(
                types, pointer, new Opcode.OperandType.InClass(isa.registers().pointers()));
        return opcode.with(types);
    }

    private Answer answer(Instance instance) {
        Optional<Skip> skip = rule(instance.opcode()).or(() -> unusable(instance));
        if (skip.isPresent()) {
            return skip.get();
        }
        InstructionTemplate template = TemplateBuilder.build(
                isa.registers(),
                instance,
                semantics.access(instance),
                (operand, file) -> semantics.content(instance, operand, file));
        return new Variants(semantics.variants(template, instance));
    }

    private Optional<Skip> unusable(Instance instance) {
        return instance.inst().operands().stream()
                .flatMap(operand -> operand instanceof Register register ? Stream.of(register) : Stream.empty())
                .filter(register -> isa.registers().file(register).isEmpty()
                        && isa.registers().isAbsent(register))
                .findFirst()
                .map(register -> new Skip(Reason.CPU_LACKS, "this CPU has no register " + register));
    }

    @Override
    public Optional<Inst> single(List<Decoded> decoded) {
        return decoded.size() == 1 ? Optional.of(decoded.getFirst().inst()) : Optional.empty();
    }
}
