package dev.exegete.measurement;

import java.util.List;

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
}
