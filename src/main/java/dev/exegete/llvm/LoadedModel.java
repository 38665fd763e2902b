package dev.exegete.llvm;

import dev.exegete.failure.BadInputException;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.BaseClasses;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A generated model, joined to an LLVM that need not be the one that it was built with. Thread-safe. */
public final class LoadedModel {
    private final GeneratedModel model;
    private final Llvm llvm;
    private final BaseClasses base;

    /** Throws {@link BadInputException} if the two are for different instruction sets. */
    public LoadedModel(GeneratedModel model, Llvm llvm) {
        if (!isFor(model, llvm)) {
            throw new BadInputException("the model is for " + model.triple() + ", and the code for "
                    + llvm.tables().triple());
        }
        this.model = model;
        this.llvm = llvm;
        this.base = new BaseClasses(
                new Resources(llvm.scheduling().resources()), new Resources(model.resources()), model.baseResources());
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

    /** An opcode that the model has never heard of takes after this LLVM's own model. */
    public Optional<Behaviour> behaviour(Inst inst) {
        Assignment known = assignment(inst);
        return known == null
                ? llvm.schedule(List.of(inst)).getFirst().map(base::of)
                : Optional.of(model.classes().get(chosen(known, inst)));
    }

    /** The same in the terms of LLVM's own models. Classes are numbered from 1. */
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

    private static boolean holds(Assignment.Condition condition, List<Operand> operands) {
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
