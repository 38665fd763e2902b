package dev.exegete.benchmark;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.sampling.Effort;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Measures many opcodes in batches, and hands over each result as it arrives. */
public final class Campaign {
    private final OpcodeBenchmarker opcodes;
    private final Effort effort;
    private final Progress progress;

    public Campaign(OpcodeBenchmarker opcodes, Effort effort, Progress progress) {
        this.opcodes = opcodes;
        this.effort = effort;
        this.progress = progress;
    }

    /** What is needed to decide later whether a result has to be taken again. */
    public record Standing(
            Status status,
            @Nullable Reason reason,
            @Nullable Double coreWidth) {
        public static Standing of(OpcodeResult result) {
            return new Standing(result.status(), result.reason(), result.coreWidth());
        }
    }

    /** An opcode is handed over again if the core turns out to be wider than it was thought to be; the later result stands. */
    public void run(List<RunnableOpcode> subjects, Consumer<OpcodeResult> each) {
        List<RunnableOpcode> pending = subjects;
        for (String stage = "measuring"; !pending.isEmpty(); stage = "measuring at the full width") {
            Map<String, Standing> standings = new ConcurrentHashMap<>();
            progress.begin(stage, pending.size());
            Batches.run(pending, Heuristics.OPCODES_PER_BATCH, batch -> {
                for (OpcodeResult result : opcodes.measure(batch, effort)) {
                    each.accept(result);
                    standings.put(result.key(), Standing.of(result));
                }
                progress.advance(batch.size());
            });
            pending = pending.stream()
                    .filter(subject -> wasNarrowed(requireNonNull(standings.get(subject.key()))))
                    .toList();
        }
    }

    /** One result for each subject, in order. */
    public List<OpcodeResult> results(List<RunnableOpcode> subjects) {
        Map<String, OpcodeResult> found = new ConcurrentHashMap<>();
        run(subjects, result -> found.put(result.key(), result));
        return subjects.stream()
                .map(subject -> requireNonNull(found.get(subject.key())))
                .toList();
    }

    /** Whether the machine kept a result from being taken. One that did not repeat is evidence, which no later try undoes. */
    public boolean lacksEvidence(Standing standing) {
        return (standing.status() == Status.UNSTABLE
                        && (standing.reason() == null || standing.reason().isLackOfEvidence()))
                || wasNarrowed(standing);
    }

    /** Whether its rounds passed for quiet at less than the core's full width. */
    private boolean wasNarrowed(Standing standing) {
        Double width = standing.coreWidth();
        return width != null
                && width < Heuristics.SAME_WIDTH * opcodes.coreWidth().orElse(0);
    }
}
