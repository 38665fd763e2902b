package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Subject;
import dev.exegete.analysis.Tolerance;
import dev.exegete.analysis.Verdict;
import dev.exegete.measurement.CycleEstimate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sorts the opcodes of one class by what they were measured to do. */
final class OpcodeGroups {
    /** Opcodes for which one value a subject is right. Nearness to one member is not enough, so groups cannot chain. */
    private final class Group {
        private final List<OpcodeReport> members = new ArrayList<>();
        private final Map<Subject, Double> highestLow = new HashMap<>();
        private final Map<Subject, Double> lowestHigh = new HashMap<>();

        boolean fits(OpcodeReport opcode) {
            return judged(opcode).noneMatch(each -> {
                CycleEstimate figure = requireNonNull(each.measured());
                double low = Math.max(figure.low(), highestLow.getOrDefault(each.subject(), 0.0));
                double high = Math.min(figure.high(), lowestHigh.getOrDefault(each.subject(), figure.high()));
                return tolerance.separates(each.subject().quantity(), low, (low + high) / 2);
            });
        }

        void add(OpcodeReport opcode) {
            members.add(opcode);
            judged(opcode).forEach(each -> {
                highestLow.merge(each.subject(), requireNonNull(each.measured()).low(), Math::max);
                lowestHigh.merge(each.subject(), requireNonNull(each.measured()).high(), Math::min);
            });
        }
    }

    private final Tolerance tolerance;
    private final List<Group> groups = new ArrayList<>();
    private final List<OpcodeReport> agreeing;

    /** @param opcodes each with only its comparisons that are of this class */
    OpcodeGroups(List<OpcodeReport> opcodes, Tolerance tolerance) {
        this.tolerance = tolerance;
        agreeing = opcodes.stream()
                .filter(opcode -> opcode.has(Verdict.MATCH)
                        && judged(opcode).allMatch(each -> each.verdict().allowsModel()))
                .toList();
        opcodes.stream()
                .filter(opcode -> opcode.has(Verdict.MISMATCH))
                .forEach(opcode -> groups.stream()
                        .filter(group -> group.fits(opcode))
                        .findFirst()
                        .orElseGet(this::newGroup)
                        .add(opcode));
    }

    private Group newGroup() {
        groups.add(new Group());
        return groups.getLast();
    }

    private static Stream<Comparison> judged(OpcodeReport opcode) {
        return opcode.comparisons().stream().filter(each -> each.verdict().isEvidence());
    }

    /** The opcodes with a mismatch. Groups and their members are in the order that they were given in. */
    List<List<OpcodeReport>> wrong() {
        return groups.stream().map(group -> group.members).toList();
    }

    List<OpcodeReport> agreeing() {
        return agreeing;
    }

    /** Whether mending the class for one opcode would leave it, or make it, wrong for another. */
    boolean needSplit() {
        return groups.size() > 1
                || groups.stream().anyMatch(group -> !agreeing.stream().allMatch(group::fits));
    }
}
