package dev.exegete.modelgen;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PathKind;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.BaseClasses;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Makes the classes of a measured opcode. */
record MeasuredClasses(
        ProcessorModel base,
        PortPlan plan,
        BaseClasses translated,
        Latencies latencies,
        Rates rates,
        List<CoreFigure> core) {
    /** A class for some operands. */
    record Special(List<Assignment.Condition> conditions, Behaviour behaviour) {}

    /** Where an opcode's latencies, its uops and its resources come from. */
    record Evidence(String latencies, String uops, String resources) {}

    record Classes(Behaviour usual, List<Special> specials, Evidence evidence) {}

    Classes of(MeasuredOpcode opcode) {
        Rates.Fitted usual = of(opcode, opcode.plainest());
        List<Special> specials = new ArrayList<>();
        List<Inst> insts =
                opcode.variants().stream().map(MeasuredOpcode.Variant::inst).toList();
        List<Assignment.Condition> plain =
                OperandPredicates.of(opcode.plainest().inst(), insts);
        for (MeasuredOpcode.Variant variant :
                opcode.variants().subList(1, opcode.variants().size())) {
            List<Assignment.Condition> conditions = OperandPredicates.of(variant.inst(), insts);
            Behaviour own = of(opcode, variant).behaviour();
            // TableGen's variants of a write share their reads.
            Behaviour behaviour = usual.behaviour().with(own.uops(), own.uses()).withLatencies(own.latencies());
            if (!conditions.equals(plain) && !behaviour.equals(usual.behaviour())) {
                specials.add(new Special(conditions, behaviour));
            }
        }
        opcode.sameRegister()
                .filter(_ -> !OperandPredicates.sameInputs(opcode.instruction()).isEmpty())
                .ifPresent(idiom -> specials.addFirst(new Special(
                        OperandPredicates.sameInputs(opcode.instruction()), idiom(idiom, usual.behaviour()))));
        if (opcode.eliminated()
                && opcode.instruction().inst().operands().size() == 2
                && CoreFigure.find(core, CoreProperty.SELF_MOVE_ELIMINATION).orElse(1) == 0) {
            specials.addFirst(new Special(
                    List.of(OperandPredicates.same(0, 1)), usual.behaviour().withLatencies(List.of(1))));
        }
        return new Classes(usual.behaviour(), specials, evidence(opcode, usual.changes()));
    }

    private Rates.Fitted of(MeasuredOpcode opcode, MeasuredOpcode.Variant variant) {
        List<Behaviour.Use> uses = opcode.usage()
                .flatMap(plan::uses)
                .or(() -> opcode.base().filter(_ -> !opcode.eliminated()).map(translated::uses))
                .orElse(List.of());
        int uops = slots(opcode)
                .map(Math::round)
                .orElseGet(() -> opcode.base()
                        .map(described -> (long) described.uops() - base.fusedUops(opcode.instruction()))
                        .orElse(1L))
                .intValue();
        Behaviour start = latencies
                .of(opcode, variant)
                .with(
                        Math.clamp(uops, 1, Behaviour.MOST_CYCLES),
                        rates.resources().issuable(uses));
        return variant.throughput()
                .filter(rate -> rate.cycles() > 0)
                .map(rate ->
                        rates.fit(start, rate, !opcode.instruction().opcode().is(Opcode.Trait.TRANSFERS_CONTROL)))
                .orElse(new Rates.Fitted(start, List.of()));
    }

    /** MCA dispatches by uops, so it gets the slots. A taken branch wastes some that are not its own. */
    private static Optional<Double> slots(MeasuredOpcode opcode) {
        return opcode.usage()
                .filter(_ -> !opcode.instruction().opcode().is(Opcode.Trait.TRANSFERS_CONTROL))
                .flatMap(usage -> Optional.ofNullable(usage.slots()).or(() -> Optional.ofNullable(usage.uops())));
    }

    /** A zero idiom takes no time and no port, as far as its own rate allows. */
    private Behaviour idiom(Idiom idiom, Behaviour usual) {
        boolean zero = idiom.kind() == Idiom.Kind.ZERO_IDIOM;
        double rate = idiom.trial().trusted().map(CycleEstimate::cycles).orElse(Double.MAX_VALUE);
        boolean free = zero
                && Math.round(1 / rate)
                        >= Math.min(
                                rates.width(),
                                1 + Math.rint(1 / rates.resources().bound(usual.uses())));
        return new Behaviour(
                usual.uops(),
                free ? List.of(0) : usual.latencies(),
                usual.advances(),
                free ? List.of() : usual.uses(),
                null,
                null,
                true);
    }

    private Evidence evidence(MeasuredOpcode opcode, List<String> changes) {
        String paths = opcode.plainest().paths().stream()
                .filter(path -> path.kind() != PathKind.LOAD)
                .map(path -> path.name() + " " + Comparison.spell(path.figure()))
                .collect(Collectors.joining("; "));
        String fallback = opcode.base().isPresent() ? "the base" : "assumed";
        return new Evidence(
                paths.isEmpty() ? fallback : paths,
                slots(opcode)
                        .map(slots -> Labels.cycles(slots) + " slots inferred")
                        .orElse(fallback),
                opcode.usage()
                                .filter(usage -> plan.uses(usage).isPresent())
                                .map(usage -> (usage.uses().isEmpty() ? "no port" : usage.spelling()) + " inferred")
                                .orElse(fallback)
                        + opcode.plainest()
                                .throughput()
                                .map(rate -> "; throughput " + Comparison.spell(rate))
                                .orElse("")
                        + (changes.isEmpty() ? "" : ", for which " + String.join(" and ", changes)));
    }
}
