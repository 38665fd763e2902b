package dev.exegete.modelgen;

import dev.exegete.analysis.Instruction;
import dev.exegete.llvm.Opcode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the measured opcode that an unmeasured one is most like: one of its class in the base, with operands of the same shape. */
final class SimilarOpcodes {
    private final Map<List<Object>, List<MeasuredOpcode>> families;

    SimilarOpcodes(List<MeasuredOpcode> measured) {
        families = measured.stream()
                .filter(opcode -> opcode.base().isPresent())
                .collect(Collectors.groupingBy(opcode -> family(opcode.instruction())));
    }

    private static List<Object> family(Instruction instruction) {
        Opcode opcode = instruction.opcode();
        return List.of(
                instruction.resolution().id(),
                opcode.outputs(),
                opcode.operands().size(),
                opcode.implicitReads(),
                opcode.implicitWrites(),
                opcode.is(Opcode.Trait.LOADS),
                opcode.is(Opcode.Trait.STORES));
    }

    /** Within a family, the name that is nearest. */
    Optional<MeasuredOpcode> of(Instruction instruction) {
        String name = instruction.opcode().name();
        return families.getOrDefault(family(instruction), List.of()).stream()
                .min(Comparator.comparingInt((MeasuredOpcode other) ->
                                LevenshteinDistance.getDefaultInstance().apply(name, other.name()))
                        .thenComparing(MeasuredOpcode::name));
    }
}
