package dev.exegete.benchmark;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.sampling.Effort;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Measures many opcodes in batches, and hands over each result as it arrives. */
public record Campaign(OpcodeBenchmarker opcodes, Effort effort, Batches batches, Progress progress) {
    /** What is needed to decide later whether a result has to be taken again. */
    public record Standing(
            Status status,
            @Nullable Reason reason,
            @Nullable Double coreWidth) {
        public static Standing of(OpcodeResult result) {
            return new Standing(result.status(), result.reason(), result.coreWidth());
        }
    }

    /** An opcode is handed over again if the core turns out to have another width; the later result stands. */
    public void run(List<RunnableOpcode> subjects, Consumer<OpcodeResult> each) {
        run(subjects, batch -> batch, each);
    }

    /** The same for items that {@code prepare} turns into opcodes a batch at a time, while other batches are being timed. */
    public <T> void run(List<T> items, Function<List<T>, List<RunnableOpcode>> prepare, Consumer<OpcodeResult> each) {
        List<T> pending = items;
        for (int retake = 0; retake <= Heuristics.RETAKES && !pending.isEmpty(); retake++) {
            Queue<Taken<T>> taken = new ConcurrentLinkedQueue<>();
            progress.begin(retake == 0 ? "measuring" : "measuring at the full width", pending.size());
            int size = Math.clamp(
                    Math.ceilDiv(pending.size(), batches.threads()),
                    Heuristics.FEWEST_PER_BATCH,
                    Heuristics.OPCODES_PER_BATCH);
            batches.run(pending, size, batch -> {
                List<OpcodeResult> results = opcodes.measure(prepare.apply(batch), effort);
                results.forEach(each);
                results.stream().findFirst().ifPresent(first -> taken.add(new Taken<>(batch, Standing.of(first))));
                progress.advance(batch.size());
            });
            pending = taken.stream()
                    .filter(batch -> wasMisjudged(batch.standing()))
                    .flatMap(batch -> batch.items().stream())
                    .toList();
        }
    }

    /** A batch, all of whose rounds were judged by the same width. */
    private record Taken<T>(List<T> items, Standing standing) {}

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
                || wasMisjudged(standing);
    }

    /** Whether its rounds passed for quiet at another width than the core's. */
    private boolean wasMisjudged(Standing standing) {
        Double width = standing.coreWidth();
        double now = opcodes.coreWidth().orElse(0);
        return width != null && now > 0 && Math.min(width, now) < Heuristics.SAME_WIDTH * Math.max(width, now);
    }
}
