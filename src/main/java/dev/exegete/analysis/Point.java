package dev.exegete.analysis;

import dev.exegete.format.yaml.Benchmark;
import java.util.List;

/** A YAML record whose instructions this LLVM knows. There is at least one, and the first stands for the record. */
public record Point(Benchmark benchmark, List<Instruction> instructions) {
    public Instruction first() {
        return instructions.getFirst();
    }

    /** Whether another opcode runs beside the first. */
    boolean hasPartner() {
        return instructions.stream()
                .anyMatch(each -> each.opcode().id() != first().opcode().id());
    }
}
