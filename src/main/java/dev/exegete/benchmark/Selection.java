package dev.exegete.benchmark;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Status;
import java.util.List;
import java.util.Map;

/**
 * What some selectors chose, with each opcode once.
 *
 * @param keys for each selector, the keys of the results that answer it
 */
public record Selection(OpcodePlan plan, Map<String, List<String>> keys) {

    /** The results in the order that they were asked for. */
    public List<OpcodeResult> ordered(Map<String, OpcodeResult> found) {
        return keys.values().stream()
                .flatMap(List::stream)
                .distinct()
                .map(key -> requireNonNull(found.get(key)))
                .toList();
    }

    /** The selectors for which nothing at all could be measured. */
    public List<String> unanswered(Map<String, OpcodeResult> found) {
        return keys.entrySet().stream()
                .filter(entry -> !anySucceeded(entry.getValue(), found))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether a result is a skip that only came along with a glob or mnemonic that found something better. */
    public boolean isIncidentalSkip(OpcodeResult result, Map<String, OpcodeResult> found) {
        return result.status() == Status.SKIPPED
                && keys.values().stream()
                        .filter(chosen -> chosen.contains(result.key()))
                        .allMatch(chosen -> anySucceeded(chosen, found));
    }

    private static boolean anySucceeded(List<String> chosen, Map<String, OpcodeResult> found) {
        return chosen.stream()
                .anyMatch(key -> requireNonNull(found.get(key)).status().isSuccess());
    }
}
