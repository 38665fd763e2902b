package dev.exegete.measurement;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A header and its results, one for each key. */
public record Run(Header header, List<Result> results) {
    public List<OpcodeResult> opcodes() {
        return results.stream()
                .filter(OpcodeResult.class::isInstance)
                .map(OpcodeResult.class::cast)
                .toList();
    }

    public List<SnippetResult> snippets() {
        return results.stream()
                .filter(SnippetResult.class::isInstance)
                .map(SnippetResult.class::cast)
                .toList();
    }

    /** Both runs' results. Where both have one, a measured result wins, then one with ports, and otherwise the other run's. */
    public Run mergedWith(Run other) {
        Map<String, Result> merged = new LinkedHashMap<>();
        Stream.concat(results.stream(), other.results.stream())
                .forEach(result ->
                        merged.merge(result.key(), result, (old, next) -> old.worth() > next.worth() ? old : next));
        List<String> match = header.match().isEmpty() || other.header.match().isEmpty()
                ? List.of()
                : Stream.concat(header.match().stream(), other.header.match().stream())
                        .distinct()
                        .toList();
        return new Run(
                header.forSweep(match, null)
                        .withPortMap(header.portMap() == null ? other.header.portMap() : header.portMap()),
                List.copyOf(merged.values()));
    }
}
