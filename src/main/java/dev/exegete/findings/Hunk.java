package dev.exegete.findings;

import dev.exegete.analysis.OpcodeReport;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A proposal, and what came of trying it.
 *
 * @param mended the opcodes that lose a mismatch, each with the comparisons that do
 * @param gain the points that it takes off the mean error on the blocks; missing without any
 * @param hidden whether llvm-mca hides that gain behind a hook of its own, so that it was taken without the hooks
 * @param needs the hunks without which it does not hold
 * @param refusal why it is not to be applied
 */
record Hunk(
        Proposal proposal,
        List<OpcodeReport> mended,
        @Nullable Double gain,
        boolean hidden,
        List<Hunk> needs,
        @Nullable String refusal) {
    boolean isProven() {
        return refusal == null;
    }

    static List<Edit> edits(Collection<Hunk> hunks) {
        return hunks.stream().flatMap(hunk -> hunk.proposal().edits().stream()).toList();
    }

    /** Its parts are large, and no two hunks are the same. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return proposal.label().hashCode();
    }
}
