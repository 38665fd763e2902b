package dev.exegete.llvm;

import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.stream.Gatherers;

/**
 * Runs MCA's pipeline on LLVM's own model with some of its numbers changed, as llvm-mca would after a rebuild.
 *
 * @param resources the model's own, in its order, and then any new ones
 * @param hooks whether the target may change instructions, as it does unless llvm-mca has {@code -disable-cb}
 */
public record Amended(Llvm llvm, int issueWidth, List<Resource> resources, boolean hooks) {
    /** Few enough that a busy machine answers within the bridge's deadline. */
    private static final int BATCH = 25;

    /** An instruction with its class, and the number of the class that it has in LLVM. */
    public record Classed(Inst inst, int own, SchedClass described) {}

    /** Code to simulate, for each of some numbers of passes. */
    public record Sequence(List<Classed> instructions, List<Integer> passes) {}

    /** The cycles of each sequence for each of its lengths; none where MCA refuses it. */
    public List<List<Long>> cycles(List<Sequence> sequences) {
        return sequences.stream()
                .gather(Gatherers.windowFixed(BATCH))
                .flatMap(batch -> simulated(batch).stream())
                .toList();
    }

    private List<List<Long>> simulated(List<Sequence> batch) {
        List<String> names = resources.stream().map(Resource::name).toList();
        Wire.Out out = new Wire.Out().number(issueWidth).number(resources.size());
        for (Resource resource : resources) {
            out.number(resource.units()).number(resource.members().size());
            resource.members().forEach(member -> out.number(names.indexOf(member) + 1L));
        }
        out.number(Simulation.CALL_LATENCY).number(hooks ? 1 : 0).number(batch.size());
        for (Sequence sequence : batch) {
            out.insts(sequence.instructions().stream().map(Classed::inst).toList());
            sequence.instructions().forEach(each -> out.number(each.own()).bytes(described(each, names)));
            out.number(sequence.passes().size());
            sequence.passes().forEach(out::number);
        }
        try {
            Wire.In in = llvm.scheduling().amended(out);
            return batch.stream()
                    .map(sequence -> in.repeat(sequence.passes().size(), in::number))
                    .toList();
        } catch (LlvmException e) {
            return batch.size() == 1
                    ? List.of(List.of())
                    : batch.stream()
                            .map(alone -> simulated(List.of(alone)).getFirst())
                            .toList();
        }
    }

    /** LLVM's number at the end keeps classes apart that differ only in how they are grouped and retired. */
    private static byte[] described(Classed instruction, List<String> resources) {
        SchedClass described = instruction.described();
        Wire.Out out = new Wire.Out()
                .number(described.uops())
                .number(described.resources().size());
        described
                .resources()
                .forEach(use ->
                        out.number(resources.indexOf(use.resource()) + 1L).number(use.release()));
        out.number(described.latencies().size());
        for (int write = 0; write < described.latencies().size(); write++) {
            out.number(described.latencies().get(write)).number(described.writeKind(write));
        }
        out.number(described.advances().size());
        described
                .advances()
                .forEach(
                        each -> out.number(each.read()).number(each.writeKind()).number(each.cycles()));
        return out.number(instruction.own()).toArray();
    }
}
