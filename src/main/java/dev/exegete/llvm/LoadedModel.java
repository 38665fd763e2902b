package dev.exegete.llvm;

import dev.exegete.failure.BadInputException;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.BaseClasses;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.Forwarding;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A generated model, joined to an LLVM that need not be the one that it was built with. A file has one class for an opcode that
 * was not measured; the variants and the forwarding of that class come from the base here. Thread-safe.
 */
public final class LoadedModel {
    private final GeneratedModel model;
    private final Llvm llvm;
    private final Optional<Llvm> baseLlvm;
    private final BaseClasses base;
    private final boolean hasBaseCore;

    /** By opcode, the base's class for its general case. */
    private final Map<Integer, Resolution> general = new ConcurrentHashMap<>();

    /** Throws {@link BadInputException} if the two are for different instruction sets. */
    public LoadedModel(GeneratedModel model, Llvm llvm) {
        if (!isFor(model, llvm)) {
            throw new BadInputException("the model is for " + model.triple() + ", and the code for "
                    + llvm.tables().triple());
        }
        this.model = model;
        this.llvm = llvm;
        this.baseLlvm = llvm.modelling(new Subtarget(llvm.tables().triple(), model.cpu(), model.mattr()));
        Scheduling scheduling = baseLlvm.orElse(llvm).scheduling();
        this.base = new BaseClasses(
                new Resources(scheduling.resources()), new Resources(model.resources()), model.baseResources());
        Map<CoreProperty, Integer> pipeline = scheduling.pipeline();
        this.hasBaseCore = model.core().stream()
                .filter(figure -> figure.value() != null)
                .allMatch(figure -> Objects.equals(pipeline.get(figure.property()), model.whole(figure.property())));
    }

    public static boolean isFor(GeneratedModel model, Llvm llvm) {
        return (llvm.tables().triple() + "-").startsWith(model.triple().split("-", 2)[0] + "-");
    }

    /** The machine that a model was built for. */
    public static Subtarget subtarget(GeneratedModel model) {
        return new Subtarget(model.triple(), model.cpu(), model.mattr());
    }

    public GeneratedModel model() {
        return model;
    }

    public Resources resources() {
        return base.own();
    }

    /** LLVM for the base, if nothing that was measured bears on code of these opcodes: neither they, their kin nor the core. */
    public Optional<Llvm> baseFor(Stream<String> opcodes) {
        return baseLlvm.filter(_ -> hasBaseCore
                && opcodes.map(model.opcodes()::get)
                        .allMatch(known -> known == null || known.origin() == Assignment.Origin.BASE));
    }

    /** Whether it holds nothing but its base. */
    boolean isBase() {
        return baseFor(model.opcodes().keySet().stream()).isPresent();
    }

    /** An opcode that the model has never heard of takes after this LLVM's own model. */
    public Optional<Behaviour> behaviour(Inst inst) {
        Assignment known = assignment(inst);
        if (known == null) {
            return baseLlvm.orElse(llvm).schedule(List.of(inst)).getFirst().map(base::of);
        }
        return Optional.of(special(inst)
                .map(described -> isIdiom(inst) ? base.of(described).independent() : base.of(described))
                .orElseGet(() -> model.classes().get(chosen(known, inst))));
    }

    /** A measured opcode is still a producer of the base's kind, and its reads have their measured paths alone. */
    public Forwarding forwarding(Inst inst) {
        Forwarding whole = special(inst)
                .or(() -> generalCase(inst).map(Resolution::described))
                .map(Forwarding::of)
                .orElse(Forwarding.NONE);
        return isMeasured(inst) ? new Forwarding(whole.writeKinds(), List.of()) : whole;
    }

    public boolean isMeasured(Inst inst) {
        Assignment known = assignment(inst);
        return known != null && known.origin() == Assignment.Origin.MEASURED;
    }

    private Optional<Resolution> generalCase(Inst inst) {
        return baseLlvm.map(own -> general.computeIfAbsent(
                inst.opcode(),
                id -> resolve(own, own.describe(List.of(id)).getFirst().example())));
    }

    private static Resolution resolve(Llvm llvm, Inst inst) {
        return llvm.scheduling().resolve(List.of(inst)).getFirst();
    }

    /** The base's class for an opcode that was not measured, if these operands lead to another than the general one. */
    private Optional<SchedClass> special(Inst inst) {
        if (isMeasured(inst)) {
            return Optional.empty();
        }
        return generalCase(inst)
                .filter(Resolution::variant)
                .flatMap(usual ->
                        Optional.of(resolve(baseLlvm.orElseThrow(), inst)).filter(own -> own.id() != usual.id()))
                .map(Resolution::described);
    }

    private boolean isIdiom(Inst inst) {
        return baseLlvm.orElseThrow().simulate(List.of(inst), List.of(), 0, Optional.empty()).instructions().stream()
                .flatMap(lowered -> lowered.reads().stream())
                .anyMatch(Simulation.Read::independent);
    }

    /** The stored class in the terms of LLVM's own models. Classes are numbered from 1. */
    public Resolution resolve(Inst inst) {
        Assignment known = assignment(inst);
        if (known == null) {
            return new Resolution(0, null, false, null);
        }
        int number = chosen(known, inst);
        Behaviour behaviour = model.classes().get(number);
        String name = "Class" + number;
        List<SchedClass.ReadAdvance> advances = behaviour.advances().entrySet().stream()
                .map(each -> new SchedClass.ReadAdvance(each.getKey(), SchedClass.ANY_WRITE, each.getValue()))
                .toList();
        var resolved = new SchedClass(
                number + 1,
                name,
                behaviour.uops(),
                behaviour.latencies(),
                resources().stored(behaviour.uses()),
                List.of(),
                advances,
                model.whole(CoreProperty.DISPATCH_WIDTH));
        return new Resolution(number + 1, name, !known.cases().isEmpty(), resolved);
    }

    private @Nullable Assignment assignment(Inst inst) {
        return model.opcodes().get(llvm.tables().opcodeNames().get(inst.opcode()));
    }

    private static int chosen(Assignment assignment, Inst inst) {
        return assignment.cases().stream()
                .filter(each -> each.conditions().stream().allMatch(condition -> holds(condition, inst.operands())))
                .map(Assignment.Case::behaviour)
                .findFirst()
                .orElse(assignment.behaviour());
    }

    public static boolean holds(Assignment.Condition condition, List<Operand> operands) {
        LongFunction<Optional<Operand>> at = place ->
                place >= 0 && place < operands.size() ? Optional.of(operands.get((int) place)) : Optional.empty();
        Optional<Operand> wanted =
                switch (condition.kind()) {
                    case IMMEDIATE -> Optional.of(new Operand.Immediate(condition.value()));
                    case NO_REGISTER -> Optional.of(Register.NONE);
                    case SAME_REGISTER -> at.apply(condition.value());
                };
        return (wanted.isPresent() && wanted.equals(at.apply(condition.operand()))) != condition.negated();
    }
}
