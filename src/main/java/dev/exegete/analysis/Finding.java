package dev.exegete.analysis;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scheduling class that the measurements contradict.
 *
 * @param label the class's name or, where LLVM keeps none, one of its opcodes
 * @param score the mean error of its wrong opcodes, in doublings, times the square root of their number
 * @param cost the errors of its opcodes, each times how often programs have it in a thousand instructions; missing if none were counted
 * @param split whether its opcodes behave too differently for any one class to describe
 * @param agreeing its opcodes that have no mismatch
 * @param tablegen draft records that would mend it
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
        int mends,
        @Nullable String place,
        @Nullable String question) {
    /**
     * Wrong opcodes that one class could describe.
     *
     * @param worst the greatest mismatch, which is one of the first opcode's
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
