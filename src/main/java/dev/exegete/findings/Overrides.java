package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.OperandPredicates;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.TargetWrites.SchedRw;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Finds the InstRW that mends most of an opcode's figures, and breaks none. */
final class Overrides {
    private final ComparedOpcodes collected;
    private final Retrial retrial;
    private final PatchedModel core;
    private final DraftFitter fitter;
    private final boolean intervals;
    private final Map<String, Optional<Edit.InstRw>> known = new HashMap<>();

    /**
     * @param core a model in which no class has changed
     * @param intervals whether resources may be taken later than at issue
     */
    Overrides(Retrial retrial, PatchedModel core, boolean intervals) {
        this.collected = retrial.collected();
        this.retrial = retrial;
        this.core = core;
        this.fitter = new DraftFitter(collected, core);
        this.intervals = intervals;
    }

    /** It may change nothing. Empty if no InstRW can stand for the opcode's class. */
    Optional<Edit.InstRw> of(Compared opcode) {
        return known.computeIfAbsent(opcode.name(), _ -> {
            if (opcode.example().resolution().described() == null || hasForwarding(opcode.example())) {
                return Optional.empty();
            }
            if (opcode.example().resolution().variant()) {
                return byShape(opcode);
            }
            return Optional.of(instRw(opcode, List.of(new Edit.Case("", List.of(), draft(opcode)))));
        });
    }

    static boolean hasForwarding(Instruction instruction) {
        SchedClass own = instruction.resolution().described();
        return own != null
                && (own.advances().stream().anyMatch(advance -> advance.writeKind() != SchedClass.ANY_WRITE)
                        || own.writeKinds().stream().anyMatch(kind -> kind != SchedClass.ANY_WRITE));
    }

    /** The numbers that suit an opcode's usual operands. */
    Draft draft(Compared opcode) {
        Instruction example = opcode.example();
        List<OpcodeReport> reports = onCore(opcode);
        OpcodeReport report = reports.stream()
                .max(Comparator.comparingDouble(each -> each.worst().error()))
                .orElseThrow();
        List<Comparison> figures = report.comparisons().stream()
                .filter(each -> each.schedClass() == example.resolution().id())
                .toList();
        List<OpcodeReport> judged = reports.stream()
                .map(each -> each.only(
                        one -> one.schedClass() == example.resolution().id()))
                .filter(each -> !each.comparisons().isEmpty())
                .toList();
        return fitted(
                core.draft(example).orElseThrow(),
                example,
                figures,
                report.usage(),
                draft -> worth(judged, example, draft));
    }

    /** A figure that a change to the core has broken is a mismatch here, so that an InstRW is made to mend it. */
    List<OpcodeReport> onCore(Compared opcode) {
        return opcode.reports().stream().map(each -> retrial.on(core, each)).toList();
    }

    private int worth(List<OpcodeReport> reports, Instruction ran, Draft draft) {
        var plain = new Edit.InstRw(
                List.of(ran.opcode().name()), List.of(new Edit.Case("", List.of(), draft)), Optional.empty());
        return retrial.effect(reports, core, core.with(List.of(plain))).worth();
    }

    /** Of equally good ways the first is taken, so nothing changes unless that mends a figure. */
    private Draft fitted(
            Draft start, Instruction ran, List<Comparison> figures, List<PortUsage> usage, ToIntFunction<Draft> worth) {
        if (ran.opcode().is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return start;
        }
        Draft timed = best(fitter.latencies(start, figures).stream().map(start::with), worth);
        Draft placed =
                best(fitter.resources(timed, ran, figures, usage).stream().map(timed::with), worth);
        Draft late = intervals ? fitter.withIntervals(placed, usage) : placed;
        if (late.equals(placed)) {
            return placed;
        }
        int needed = worth.applyAsInt(placed);
        if (worth.applyAsInt(late) >= needed && worth.applyAsInt(late.charged()) >= needed) {
            return late;
        }
        List<String> remarks = late.resources().remarks();
        String left = remarks.getLast() + " That is left out, since llvm-mca would charge the wait.";
        return placed.with(placed.resources().remarking(left));
    }

    private static Draft best(Stream<Draft> ways, ToIntFunction<Draft> worth) {
        List<Draft> all = ways.toList();
        return all.size() == 1
                ? all.getFirst()
                : all.stream()
                        .map(draft -> Map.entry(draft, worth.applyAsInt(draft)))
                        .max(Map.Entry.comparingByValue())
                        .orElseThrow()
                        .getKey();
    }

    /** A new variant, if the model's own tests the shapes that were measured. One that tests for an idiom would be lost. */
    private Optional<Edit.InstRw> byShape(Compared opcode) {
        OpcodeReport report = onCore(opcode).getFirst();
        Map<String, Instruction> shapes = collected.variants(report);
        List<Inst> insts = shapes.values().stream().map(Instruction::inst).toList();
        if (opcode.reports().size() > 1
                || shapes.values().stream()
                                .map(each -> each.resolution().id())
                                .distinct()
                                .count()
                        < 2
                || shapes.values().stream()
                        .anyMatch(each -> each.resolution().described() == null || hasForwarding(each))
                || insts.stream()
                                .map(inst -> OperandPredicates.of(inst, insts))
                                .distinct()
                                .count()
                        < insts.size()) {
            return Optional.empty();
        }
        Map<String, Draft> drafts = new LinkedHashMap<>();
        shapes.forEach((shape, ran) -> {
            boolean usual = drafts.isEmpty();
            OpcodeReport own =
                    report.only(each -> collected.ran(report, each).equals(ran)).unsettled();
            OpcodeReport judged = usual ? own : own.withoutUsage();
            Draft start = core.draft(ran).orElseThrow();
            // Only the usual shape has measured ports. Another takes them if it runs as fast.
            Draft like =
                    usual ? start : start.with(drafts.values().iterator().next().resources());
            ToIntFunction<Draft> worth = draft -> worth(List.of(judged), ran, draft);
            Draft from = best(Stream.of(like, start), worth);
            drafts.put(shape, fitted(from, ran, judged.comparisons(), judged.usage(), worth));
        });
        return Optional.of(instRw(opcode, Shapes.cases(shapes, drafts)));
    }

    private Edit.InstRw instRw(Compared opcode, List<Edit.Case> cases) {
        Map<Integer, Integer> advances =
                requireNonNull(opcode.example().resolution().described()).generalAdvances();
        boolean sameReads = cases.stream()
                .allMatch(each -> each.draft().latencies().advances().equals(advances));
        Optional<List<String>> reads =
                core.lists().sure(opcode.example()).filter(_ -> sameReads).map(SchedRw::reads);
        return new Edit.InstRw(
                List.of(opcode.name()), cases, advances.isEmpty() && sameReads ? Optional.of(List.of()) : reads);
    }
}
