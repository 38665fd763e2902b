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

    /** A loop counts as the snippet of its iteration. */
    public List<SnippetResult> snippets() {
        return results.stream()
                .map(result -> result instanceof LoopResult loop ? loop.iteration() : result)
                .filter(SnippetResult.class::isInstance)
                .map(SnippetResult.class::cast)
                .toList();
    }

    public List<LoopResult> loops() {
        return results.stream()
                .filter(LoopResult.class::isInstance)
                .map(LoopResult.class::cast)
                .toList();
    }
}
