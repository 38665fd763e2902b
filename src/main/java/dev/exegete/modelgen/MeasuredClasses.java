package dev.exegete.modelgen;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OperandPredicates;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Assignment.Case;
import dev.exegete.scheduling.Assignment.Condition;
import dev.exegete.scheduling.BaseClasses;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.tablegen.Latencies;
import dev.exegete.tablegen.ThroughputFitter;
import dev.exegete.tablegen.ThroughputFitter.Demand;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the classes of a measured opcode. */
final class MeasuredClasses {
    /** @param evidence where the opcode's latencies, its uops and its resources come from */
    record Classes(Assignment assignment, List<String> evidence) {}

    private final ProcessorModel base;
    private final PortPlan plan;
    private final BaseClasses translated;
    private final ThroughputFitter fitter;
    private final int loadLatency;
    private final boolean selfMovesStay;

    /** The quickest load into each register file. */
    private final Map<RegisterFile, Integer> plainLoads = new EnumMap<>(RegisterFile.class);

    MeasuredClasses(
            ProcessorModel base,
            PortPlan plan,
            BaseClasses translated,
            List<CoreFigure> core,
            List<MeasuredOpcode> all) {
        this.base = base;
        this.plan = plan;
        this.translated = translated;
        int width = CoreFigure.whole(core, CoreProperty.DISPATCH_WIDTH);
        fitter = new ThroughputFitter(translated.own(), width, plan.limits(), translated.own()::issuable);
        loadLatency = CoreFigure.whole(core, CoreProperty.LOAD_LATENCY);
        selfMovesStay =
                CoreFigure.find(core, CoreProperty.SELF_MOVE_ELIMINATION).orElse(1) == 0;
        for (MeasuredOpcode opcode : all) {
            for (MeasuredOpcode.Path path : opcode.plainest().paths()) {
                if (path.isPlainLoad() && path.file() != null) {
                    int cycles = Math.max(loadLatency, whole(path.figure().cycles()));
                    plainLoads.merge(path.file(), cycles, Math::min);
                }
            }
        }
    }

    private static int whole(double cycles) {
        return Math.clamp(Math.round(cycles), 0, Behaviour.MOST_CYCLES);
    }

    /** @param numbers gives each class its number in the model */
    Classes of(MeasuredOpcode opcode, ToIntFunction<Behaviour> numbers) {
        Demand start = demand(opcode);
        Behaviour usual = of(opcode, opcode.plainest(), start);
        int number = numbers.applyAsInt(usual);
        List<Case> cases = new ArrayList<>();
        if (opcode.eliminated() && opcode.instruction().inst().operands().size() == 2 && selfMovesStay) {
            int real = numbers.applyAsInt(usual.withLatencies(List.of(1)));
            cases.add(new Case(List.of(OperandPredicates.same(0, 1)), real));
        }
        List<Condition> sameInputs = OperandPredicates.sameInputs(opcode.instruction());
        if (!sameInputs.isEmpty()) {
            opcode.sameRegister()
                    .ifPresent(idiom -> cases.add(new Case(sameInputs, numbers.applyAsInt(idiom(idiom, usual)))));
        }
        List<Inst> insts =
                opcode.variants().stream().map(MeasuredOpcode.Variant::inst).toList();
        List<Condition> plain = OperandPredicates.of(opcode.plainest().inst(), insts);
        for (MeasuredOpcode.Variant variant : opcode.variants().subList(1, insts.size())) {
            List<Condition> conditions = OperandPredicates.of(variant.inst(), insts);
            Behaviour own = of(opcode, variant, start);
            Behaviour behaviour = usual.with(own.uops(), own.uses());
            if (variant.paths().stream().anyMatch(path -> path.kind().isBetweenRegisters())) {
                behaviour = behaviour.withPathsOf(own);
            }
            if (!conditions.equals(plain) && !behaviour.equals(usual)) {
                cases.add(new Case(conditions, numbers.applyAsInt(behaviour)));
            }
        }
        return new Classes(
                new Assignment(number, Assignment.Origin.MEASURED, null, cases), evidence(opcode, start, usual));
    }

    /** The measured slots and ports, and otherwise the base's. */
    private Demand demand(MeasuredOpcode opcode) {
        List<Behaviour.Use> assumed = opcode.eliminated()
                ? List.of()
                : opcode.base().map(translated::uses).orElse(List.of());
        int counted = opcode.base()
                .map(described -> described.uops() - base.fusedUops(opcode.instruction()))
                .orElse(1);
        return new Demand(
                Math.max(1, whole(opcode.slots().orElse((double) counted))),
                translated.own().issuable(opcode.usage().flatMap(plan::uses).orElse(assumed)));
    }

    private Behaviour of(MeasuredOpcode opcode, MeasuredOpcode.Variant variant, Demand start) {
        Demand demand = start;
        CycleEstimate rate = variant.throughput().orElse(null);
        if (rate != null && rate.cycles() > 0) {
            // A branch's place in a loop does not show that anything holds it back.
            demand = rate.upperBound() || opcode.isBranch()
                    ? fitter.atMost(start, rate.cycles())
                    : fitter.exactly(start, rate.cycles());
        }
        List<MeasuredOpcode.Path> paths = variant.paths().stream()
                .filter(path ->
                        path.kind().isBetweenRegisters() && !path.writes().isEmpty())
                .toList();
        Latencies latencies = latencies(opcode, paths, unlisted(opcode, variant));
        Integer destination = destinationAdvance(opcode, paths, latencies);
        return new Behaviour(
                demand.uops(),
                latencies.writes(),
                latencies.advances(),
                demand.uses(),
                destination,
                storeDelay(variant),
                false);
    }

    /** The latency of an opcode none of whose paths ends in a write that LLVM lists, as on the x87 stack. Without any, the base's. */
    private static int unlisted(MeasuredOpcode opcode, MeasuredOpcode.Variant variant) {
        int assumed =
                opcode.base().map(described -> described.latency().orElse(1)).orElse(1);
        return whole(variant.paths().stream()
                .filter(path -> path.kind().isBetweenRegisters() && path.kind() != PathKind.ADDRESS)
                .mapToInt(path -> Latencies.cycles(path.figure(), assumed))
                .max()
                .orElse(assumed));
    }

    private Latencies latencies(MeasuredOpcode opcode, List<MeasuredOpcode.Path> paths, int assumed) {
        Opcode row = opcode.instruction().opcode();
        // Its result waits for the load too, although no chain could be closed through the address.
        boolean hidesLoad = row.is(Opcode.Trait.LOADS)
                && row.outputs() > 0
                && paths.stream().noneMatch(path -> path.kind() == PathKind.ADDRESS);
        int hidden = hidesLoad ? loadLatency : 0;
        List<Latencies.Path> timed = new ArrayList<>();
        for (MeasuredOpcode.Path path : paths) {
            timed.add(new Latencies.Path(
                    path.reads(), path.writes(), Math.min(opcode.cycles(path), Behaviour.MOST_CYCLES - hidden)));
        }
        int slowest =
                timed.stream().mapToInt(path -> path.cycles() + hidden).max().orElse(assumed);
        return new Latencies(List.of(slowest), Map.of()).fit(timed, hidden);
    }

    private static @Nullable Integer destinationAdvance(
            MeasuredOpcode opcode, List<MeasuredOpcode.Path> paths, Latencies latencies) {
        List<Integer> advances = new ArrayList<>();
        paths.stream()
                .filter(MeasuredOpcode.Path::fromDestination)
                .forEach(
                        path -> advances.add(whole(latencies.write(path.writes().getFirst()) - opcode.cycles(path))));
        if (opcode.instruction().opcode().outputs() > 0) {
            opcode.falseDependency()
                    .flatMap(idiom -> idiom.trial().trusted())
                    .ifPresent(figure -> advances.add(whole(latencies.write(0) - figure.cycles())));
        }
        return advances.isEmpty() ? null : Collections.min(advances);
    }

    /** A ring through a store also has a load; that of a read-modify-write goes from one issue to the next. */
    private @Nullable Integer storeDelay(MeasuredOpcode.Variant variant) {
        Optional<Integer> afterLoad = variant.first(PathKind.STORE)
                .map(path -> whole(path.figure().cycles()) - plainLoads.getOrDefault(path.file(), loadLatency));
        return variant.first(PathKind.MEMORY)
                .map(path -> whole(path.figure().cycles()))
                .or(() -> afterLoad)
                .orElse(null);
    }

    /** A zero idiom takes no time and no port, as far as its own rate allows. */
    private Behaviour idiom(Idiom idiom, Behaviour usual) {
        double rate = idiom.trial().trusted().map(CycleEstimate::cycles).orElse(Double.MAX_VALUE);
        double beyondPorts =
                Math.min(fitter.width(), 1 + Math.rint(1 / fitter.resources().bound(usual.uses())));
        if (idiom.kind() == Idiom.Kind.ZERO_IDIOM && Math.round(1 / rate) >= beyondPorts) {
            return new Behaviour(usual.uops(), List.of(0), usual.advances(), List.of(), null, null, true);
        }
        return new Behaviour(usual.uops(), usual.latencies(), usual.advances(), usual.uses(), null, null, true);
    }

    private static String whyNoPorts(PortUsage usage) {
        return usage.notes().isEmpty() ? "" : " (" + usage.notes().getLast() + ")";
    }

    private List<String> evidence(MeasuredOpcode opcode, Demand start, Behaviour fitted) {
        String fallback = opcode.base().isPresent() ? "the base" : "assumed";
        String paths = opcode.plainest().paths().stream()
                .filter(path -> path.kind() != PathKind.LOAD)
                .map(path -> path.name() + " " + Comparison.spell(path.figure()))
                .collect(Collectors.joining("; "));
        String ports = opcode.usage()
                .filter(usage -> plan.uses(usage).isPresent())
                .map(usage -> (usage.uses().isEmpty() ? "no port" : usage.spelling()) + " inferred")
                .orElse(fallback
                        + opcode.usage().map(MeasuredClasses::whyNoPorts).orElse(""));
        String rate = opcode.plainest()
                .throughput()
                .map(figure -> "; throughput " + Comparison.spell(figure))
                .orElse("");
        StringJoiner changes = new StringJoiner(" and ", ", for which ", "").setEmptyValue("");
        if (fitted.uops() < start.uops()) {
            changes.add("fewer uops");
        }
        if (!fitted.uses().containsAll(start.uses())) {
            changes.add("less use of resources");
        }
        fitted.uses().stream()
                .filter(use -> fitter.limits().contains(use.resource()))
                .forEach(use -> changes.add(use.resource() + " added"));
        String uops = opcode.slots()
                .map(slots -> Labels.cycles(slots) + " slots inferred")
                .orElse(fallback);
        return List.of(paths.isEmpty() ? fallback : paths, uops, ports + rate + changes);
    }
}
