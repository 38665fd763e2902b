package dev.exegete.results;

import org.jspecify.annotations.Nullable;

/** One line of a RUN file after its header. */
public sealed interface Result permits OpcodeResult, SnippetResult {
    /** What it is a result for. A later result with the same key replaces an earlier one. */
    String key();

    Status status();

    /** A fixed word for why the status is not a success. */
    @Nullable
    String reason();
}
