package dev.exegete.benchmark;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.CycleEstimate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What LLVM's MCA simulator expects of some code: cycles per pass, or why it has no answer. */
public record Prediction(@Nullable Double cycles, List<String> notes) {
    private static final int MOST_PASSES = 48;
    private static final int FEWEST_PASSES = 4;
    private static final int INSTRUCTIONS = 500;

    /** The simulator cannot follow a call; this is llvm-mca's own stand-in for one. */
    private static final int CALL_LATENCY = 100;

    /** The difference of two lengths, as in a measurement, so that filling the pipeline does not count. */
    public static Prediction of(Llvm llvm, Bytes code) {
        if (llvm.modelWidth().isEmpty()) {
            return none("LLVM has no scheduling model for " + llvm.cpu());
        }
        try {
            List<Decoded> decoded = llvm.decode(code);
            if (decoded.isEmpty() || decoded.stream().mapToInt(Decoded::size).sum() < code.size()) {
                return none("LLVM cannot decode all of it");
            }
            List<Inst> insts = decoded.stream().map(Decoded::inst).toList();
            int passes = Math.clamp(INSTRUCTIONS / insts.size(), FEWEST_PASSES, MOST_PASSES);
            long extra = llvm.simulate(insts, 2 * passes, CALL_LATENCY) - llvm.simulate(insts, passes, CALL_LATENCY);
            return new Prediction(CycleEstimate.rounded((double) extra / passes), List.of());
        } catch (LlvmException e) {
            return none(e.reason());
        }
    }

    private static Prediction none(String why) {
        return new Prediction(null, List.of("no prediction: " + why));
    }
}
