package dev.exegete.analysis;

import dev.exegete.format.Rows;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Writes TableGen records for findings. They name only opcodes and resources, which every build of LLVM keeps. */
final class Drafts {
    private static final int EVIDENCE_LINES = 8;
    private static final int NAMES_A_LINE = 4;

    private final ProcessorModel model;
    private final ComparedOpcodes collected;
    private final Set<String> drafted = new HashSet<>();

    Drafts(ProcessorModel model, ComparedOpcodes collected) {
        this.model = model;
        this.collected = collected;
    }

    static String heading(Report report) {
        return comment("Drafts for the model of " + report.cpu() + " in LLVM " + report.llvm()
                        + ", from measurements on " + String.join(", ", report.measuredOn()) + ".")
                + comment(
                        "They go inside the model's \"let SchedModel = ... in\" block. Take each opcode out of any InstRW that it is in.")
                + comment(
                        "LLVM's tables do not tell groups with the same members apart, so a group may be called by another's name.")
                + comment("AcquireAtCycles steer the machine scheduler only in a model that sets EnableIntervals.");
    }

    String ofFinding(int rank, String label, SchedClass described, OpcodeGroups behaviours) {
        return comment("Finding " + rank + ": " + label + (behaviours.needSplit() ? ", which should be split" : ""))
                + drafts("Draft" + rank, described, behaviours.wrong());
    }

    /** For opcodes that have no mismatch, but take a resource later than the model says. */
    String ofIntervals(SchedClass described, List<OpcodeReport> opcodes) {
        List<OpcodeReport> late = opcodes.stream()
                .filter(opcode -> opcode.usage().stream()
                        .flatMap(usage -> usage.intervals().stream())
                        .anyMatch(interval -> interval.acquire() != null
                                && described.resources().stream()
                                        .noneMatch(use -> use.resource().equals(interval.resource())
                                                && use.acquire()
                                                        >= interval.acquire().low() - 0.5)
                                && interval.acquire().low() >= 0.5))
                .toList();
        return late.isEmpty()
                ? ""
                : "\n" + comment("No mismatch, but a resource is taken late")
                        + drafts("Late" + described.id(), described, List.of(late));
    }

    /** Opcodes that need the same records share them. */
    private String drafts(String prefix, SchedClass described, List<List<OpcodeReport>> groups) {
        Map<Draft, List<OpcodeReport>> drafts = Draft.of(model, collected, described, groups);
        StringBuilder text = new StringBuilder();
        int number = 0;
        for (var each : drafts.entrySet()) {
            Draft draft = each.getKey();
            text.append(comment("")).append(evidence(each.getValue()));
            draft.resources().remarks().forEach(remark -> text.append(comment(remark)));

            text.append(
                    draft.changesNothing(model, described)
                            ? comment("No draft: these figures do not tell which of the class's numbers to change.")
                            : records(prefix + "_" + ++number, draft, described, each.getValue()));
        }
        return text.toString();
    }

    private static String evidence(List<OpcodeReport> opcodes) {
        OpcodeReport first = opcodes.getFirst();
        List<String> lines = Stream.concat(
                        first.comparisons().stream()
                                .filter(each -> each.verdict().refutesModel())
                                .sorted(Comparator.comparingDouble(each -> -each.error()))
                                .map(Comparison::sentence),
                        first.usage().stream()
                                .flatMap(usage -> usage.intervals().stream())
                                .filter(interval -> interval.acquire() != null
                                        && interval.acquire().cycles() > 0)
                                .map(interval -> interval.ports() + ": " + interval.evidence()))
                .toList();
        return comment(first.name()
                        + (opcodes.size() > 1 ? ", and " + (opcodes.size() - 1) + " more that need the same" : "")
                        + ":")
                + lines.stream()
                        .limit(EVIDENCE_LINES)
                        .map(line -> comment("  " + line))
                        .collect(Collectors.joining())
                + (lines.size() > EVIDENCE_LINES ? comment("  and " + (lines.size() - EVIDENCE_LINES) + " more") : "")
                + comment("  " + first.command());
    }

    String records(String name, Draft draft, SchedClass described, List<OpcodeReport> opcodes) {
        StringBuilder text = new StringBuilder();
        if (described.advances().stream().anyMatch(advance -> advance.writeKind() != SchedClass.ANY_WRITE)
                || described.writeKinds().stream().anyMatch(kind -> kind != SchedClass.ANY_WRITE)) {
            text.append(
                    comment(
                            "FIXME: the class takes part in forwarding between particular writes and reads, which these records leave out."));
        }
        List<String> operands = new ArrayList<>();
        for (int latency : draft.latencies().writes()) {
            String write = name + "Write" + operands.size();
            text.append(write(
                    write,
                    latency,
                    operands.isEmpty() ? draft.resources() : new DraftedResources(0, List.of(), List.of())));
            operands.add(write);
        }
        Map<Integer, Integer> advances = draft.latencies().advances();
        int reads = advances.isEmpty() ? 0 : Collections.max(advances.keySet()) + 1;
        for (int read = 0; read < reads; read++) {
            Integer cycles = advances.get(read);
            String record = cycles == null ? "ReadDefault" : name + "Read" + read;
            if (cycles != null) {
                text.append("def " + record + " : SchedReadAdvance<" + cycles + ">;\n");
            }
            operands.add(record);
        }
        return text
                + mapping(
                        operands,
                        opcodes.stream().map(OpcodeReport::opcode).distinct().toList(),
                        draft.variant());
    }

    private static String write(String name, int latency, DraftedResources resources) {
        return "def " + name + " : SchedWriteRes<" + body(latency, resources);
    }

    /** A write's record from its list of resources on. */
    static String body(int latency, DraftedResources resources) {
        List<SchedClass.ResourceUse> uses = resources.uses();
        return uses.stream().map(SchedClass.ResourceUse::resource).toList() + "> {\n"
                + "  let Latency = " + latency + ";\n"
                + "  let NumMicroOps = " + resources.uops() + ";\n"
                + (uses.stream().allMatch(use -> use.acquire() == 0)
                        ? ""
                        : "  let AcquireAtCycles = "
                                + uses.stream()
                                        .map(SchedClass.ResourceUse::acquire)
                                        .toList() + ";\n")
                + (uses.isEmpty()
                        ? ""
                        : "  let ReleaseAtCycles = "
                                + uses.stream()
                                        .map(SchedClass.ResourceUse::release)
                                        .toList() + ";\n")
                + "}\n";
    }

    /** An opcode may have one InstRW in a model, and one would hide the other cases of a variant class. */
    private String mapping(List<String> operands, List<String> opcodes, boolean variant) {
        if (variant) {
            return comment("The class of " + String.join(", ", opcodes)
                            + " depends on the operands. In the SchedVar for the measured ones, use")
                    + comment("  " + operands);
        }
        List<String> fresh =
                opcodes.stream().filter(opcode -> !drafted.contains(opcode)).toList();
        drafted.addAll(fresh);
        if (fresh.isEmpty()) {
            return comment("An earlier draft has the InstRW of " + String.join(", ", opcodes) + "; these figures need "
                    + operands);
        }
        return "def : InstRW<" + operands + ", (instrs\n"
                + fresh.stream()
                        .gather(Gatherers.windowFixed(NAMES_A_LINE))
                        .map(line -> "    " + String.join(", ", line))
                        .collect(Collectors.joining(",\n"))
                + ")>;\n";
    }

    static String comment(String text) {
        return ("// " + Rows.plain(text)).stripTrailing() + "\n";
    }
}
