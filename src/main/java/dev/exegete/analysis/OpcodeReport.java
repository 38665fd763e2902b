package dev.exegete.analysis;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortUsage;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that was held against the model for one opcode.
 *
 * @param name the opcode, with its selector if it had one
 * @param usage as much of it as is {@linkplain PortUsage#asEvidence evidence}
 * @param portsNotCompared why all or some of its ports have no comparison
 * @param command measures it again
 * @param typicalLatency that of the data path in the plainest variant
 */
public record OpcodeReport(
        String name,
        String opcode,
        @Nullable String assembly,
        List<String> notes,
        List<Comparison> comparisons,
        List<PortUsage> usage,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> portsNotCompared,
        String command,
        @Nullable CycleEstimate typicalLatency) {
    public boolean has(Verdict verdict) {
        return comparisons.stream().anyMatch(each -> each.verdict() == verdict);
    }

    public OpcodeReport only(Predicate<Comparison> wanted) {
        return with(comparisons.stream().filter(wanted).toList());
    }

    /** With each figure that another variant spoke for as the mismatch that it is on its own. */
    public OpcodeReport unsettled() {
        return with(comparisons.stream()
                .map(each -> each.verdict() == Verdict.VARIES ? each.with(Verdict.MISMATCH) : each)
                .toList());
    }

    public OpcodeReport withoutUsage() {
        return new OpcodeReport(
                name, opcode, assembly, notes, comparisons, List.of(), List.of(), command, typicalLatency);
    }

    /** What qualifies its figures, and why it has no ports, each after its name. */
    public Stream<String> doubts() {
        Stream<String> ofPorts = usage.stream().filter(each -> !each.hasPorts()).flatMap(each -> each.notes().stream());
        return Stream.concat(notes.stream(), ofPorts).map(note -> name + ": " + note);
    }

    public OpcodeReport with(List<Comparison> others) {
        return new OpcodeReport(
                name, opcode, assembly, notes, others, usage, portsNotCompared, command, typicalLatency);
    }

    /** The same without the code that ran, which is most of its size. */
    public OpcodeReport withoutLoops() {
        return with(comparisons.stream().map(Comparison::withoutLoops).toList());
    }

    public Comparison worst() {
        return Collections.max(comparisons, Comparator.comparingDouble(Comparison::error));
    }
}
