package dev.exegete.benchmark;

import dev.exegete.isa.InstructionTemplate;
import dev.exegete.measurement.OpcodeResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An opcode that can be run, with its templates.
 *
 * @param selector the line of assembly that it came from, if any
 */
public record RunnableOpcode(
        List<InstructionTemplate> templates, @Nullable String selector) {
    public InstructionTemplate plainest() {
        return templates.getFirst();
    }

    public String name() {
        return plainest().opcode().name();
    }

    /** The key of its result. */
    public String key() {
        return OpcodeResult.key(name(), selector);
    }
}
