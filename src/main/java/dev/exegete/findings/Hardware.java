package dev.exegete.findings;

import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.scheduling.CoreFigure;
import java.util.List;
import java.util.Map;

/**
 * What is known of a core beyond its opcodes' figures.
 *
 * @param core its measured properties
 * @param source where the blocks and their cycles are from
 * @param timed whether the blocks ran; otherwise a model of the opcodes' figures predicted them
 */
public record Hardware(List<CoreFigure> core, List<Block> blocks, String source, boolean timed) {
    public static final Hardware UNKNOWN = new Hardware(List.of(), List.of(), "", false);

    /** Real code, and the cycles of one copy of it. */
    public record Block(List<Inst> insts, double cycles) {}

    /** Finds out what LLVM's tables do not say of a core and its instruction set. */
    public interface Finder {
        /**
         * This takes seconds, so it is asked only if there is a mismatch.
         *
         * @param coverage the share of the instructions in real programs whose opcodes have figures
         */
        Hardware find(ProcessorModel model, Inputs inputs, double coverage);

        /** Other names of mnemonics, each with the one that LLVM prints. */
        default Map<String, String> synonyms(Llvm llvm) {
            return Map.of();
        }
    }
}
