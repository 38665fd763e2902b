package dev.exegete.findings;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.exegete.analysis.Comparison;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Mismatches that have one cause: with the hunk that mends them, or as an open question.
 *
 * @param schedClass the first of {@code schedClasses}
 * @param label the resource, setting, SchedWrite or opcodes at fault
 * @param score the mean error of its opcodes, in doublings, times the square root of their number
 * @param cost the errors of its opcodes, each times how often programs have it in a thousand instructions; missing if none were counted
 * @param split whether opcodes that share a class with these need other numbers
 * @param agreeing the opcodes of its classes that have no mismatch
 * @param tablegen its hunk; empty for an open question
 * @param gain the points that the hunk takes off llvm-mca's mean error on the {@linkplain Report.Blocks blocks}
 * @param gainNote how the gain was taken, if not with llvm-mca's defaults
 * @param mends how many mismatches the hunk removes
 * @param place where the hunk goes
 * @param question why it has no hunk
 * @param needs the ranks of the findings without which its hunk does not hold
 */
public record Finding(
        int rank,
        int schedClass,
        String label,
        double score,
        @Nullable Double cost,
        boolean split,
        List<Behaviour> behaviours,
        List<String> agreeing,
        String tablegen,
        Cause cause,
        String title,
        List<Integer> schedClasses,
        @Nullable Double gain,
        @Nullable String gainNote,
        int mends,
        @Nullable String place,
        @Nullable String question,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Integer> needs) {

    /**
     * Wrong opcodes that one class could describe.
     *
     * @param worst the greatest mismatch of the first opcode
     * @param doubts the notes on those opcodes, in their order
     */
    public record Behaviour(
            List<String> opcodes,
            Comparison worst,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> doubts) {}

    public int wrongOpcodes() {
        return behaviours.stream().mapToInt(each -> each.opcodes().size()).sum();
    }
}
