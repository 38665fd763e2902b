package dev.exegete.analysis;

import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one opcode's class should be.
 *
 * @param variant whether its class depends on its operands
 */
record Draft(DraftedLatencies latencies, DraftedResources resources, boolean variant) {
    /** Opcodes that need the same records share a draft. */
    static Map<Draft, List<OpcodeReport>> of(
            ProcessorModel model, ComparedOpcodes collected, SchedClass described, List<List<OpcodeReport>> groups) {
        Map<Draft, List<OpcodeReport>> drafts = new LinkedHashMap<>();
        for (List<OpcodeReport> alike : groups) {
            for (OpcodeReport opcode : alike) {
                var draft = new Draft(
                        DraftedLatencies.of(described, opcode.comparisons()),
                        DraftedResources.of(model, collected.ports(), described, opcode, alike),
                        collected.isVariant(opcode.opcode()));
                drafts.computeIfAbsent(draft, _ -> new ArrayList<>()).add(opcode);
            }
        }
        return drafts;
    }

    boolean changesNothing(ProcessorModel model, SchedClass described) {
        return latencies.equals(DraftedLatencies.of(described, List.of()))
                && resources.uops() == described.uops()
                && Set.copyOf(resources.uses()).equals(Set.copyOf(model.declared(described)));
    }
}
