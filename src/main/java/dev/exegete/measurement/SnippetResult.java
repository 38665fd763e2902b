package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came of a user's snippet or block.
 *
 * @param input the file and region, or the block's hex
 * @param line a block's line in its file
 * @param cycles per pass through the code
 * @param predictedCycles the same from a model
 * @param prediction why the model says so
 * @param encoding the bytes of one copy, in hex
 * @param declaredMemory the memory values that annotations asked for, as opposed to data sections and guesses
 * @param inferred the annotations that Exegete added to the user's
 */
public record SnippetResult(
        String input,
        @Nullable Integer line,
        Status status,
        @Nullable Reason reason,
        List<String> notes,
        @Nullable CycleEstimate cycles,
        @Nullable Double predictedCycles,
        @Nullable Reasoning prediction,
        @Nullable String encoding,
        List<MemoryValue> memoryValues,
        List<MemoryMapping> memoryMappings,
        List<String> declaredMemory,
        List<String> inferred,
        List<Experiment> evidence)
        implements Result {

    public SnippetResult {
        requireNonNull(input, "input");
        requireNonNull(status, "status");
    }

    /** A MEM-DEF. The value is hex, with the leading zeros that give its width. */
    public record MemoryValue(String name, int size, String value) {}

    /** A MEM-MAP. */
    public record MemoryMapping(long address, String memoryValue) {}

    /** A line of a block file that holds nothing to run. */
    public static SnippetResult refused(String input, int line, String problem) {
        return new SnippetResult(
                input,
                line,
                Status.SKIPPED,
                Reason.BAD_INPUT,
                List.of("line " + line + ": " + problem),
                null,
                null,
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    /** One that has no memory of the user's choosing. */
    public static SnippetResult of(
            String input, Trial trial, List<String> notes, @Nullable Double predicted, @Nullable String encoding) {
        return new SnippetResult(
                input,
                null,
                trial.status(),
                trial.reason(),
                Stream.concat(Stream.ofNullable(trial.detail()), notes.stream())
                        .distinct()
                        .toList(),
                trial.estimate(),
                predicted,
                null,
                encoding,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                trial.evidence());
    }

    public SnippetResult with(@Nullable Reasoning reasoning) {
        return with(notes, reasoning);
    }

    /** With one more note, before the others. */
    public SnippetResult noted(String note) {
        return with(Stream.concat(Stream.of(note), notes.stream()).toList(), prediction);
    }

    private SnippetResult with(List<String> said, @Nullable Reasoning reasoning) {
        return new SnippetResult(
                input,
                line,
                status,
                reason,
                said,
                cycles,
                predictedCycles,
                reasoning,
                encoding,
                memoryValues,
                memoryMappings,
                declaredMemory,
                inferred,
                evidence);
    }

    /** Its cycles over another's, if both were measured. */
    public Optional<Ratio> over(SnippetResult other) {
        CycleEstimate under = other.cycles;
        if (cycles == null
                || under == null
                || status != Status.MEASURED
                || other.status != Status.MEASURED
                || under.low() <= 0) {
            return Optional.empty();
        }
        return Optional.of(
                new Ratio(cycles.cycles() / under.cycles(), cycles.low() / under.high(), cycles.high() / under.low()));
    }

    @Override
    public String key() {

        return line == null ? input : line + ":" + input;
    }
}
