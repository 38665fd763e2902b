package dev.exegete.analysis;

import dev.exegete.measurement.PortUsage;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that was held against the model for one opcode.
 *
 * @param name the opcode, with its selector if it had one
 * @param command measures it again
 */
public record OpcodeReport(
        String name,
        String opcode,
        @Nullable String assembly,
        List<String> notes,
        List<Comparison> comparisons,
        List<PortUsage> usage,
        String command) {
    boolean has(Verdict verdict) {
        return comparisons.stream().anyMatch(each -> each.verdict() == verdict);
    }

    OpcodeReport with(List<Comparison> others) {
        return new OpcodeReport(name, opcode, assembly, notes, others, usage, command);
    }

    Comparison worst() {
        return Collections.max(comparisons, Comparator.comparingDouble(Comparison::error));
    }
}
