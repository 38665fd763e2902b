package dev.exegete.findings;

import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.PortNames;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Spellings;
import dev.exegete.analysis.Verdict;
import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an analysis found.
 *
 * @param cpu the CPU whose model was used
 * @param model the folder of the generated model that was used in place of LLVM's
 * @param programs the binaries whose opcodes rank the findings
 * @param measuredOn the machines that the figures are from
 * @param damaged how many records of the input could not be read
 * @param findings those with a hunk, the greatest gain first, and then the open questions
 * @param unstable the opcodes with a figure that cannot be trusted, which is never held against the model
 */
public record Report(
        String triple,
        String cpu,
        String llvm,
        @Nullable String model,
        List<String> measuredOn,
        List<String> programs,
        @Nullable Blocks blocks,
        int damaged,
        List<Tally> summary,
        List<Finding> findings,

        List<String> unstable,
        List<ModelClass> classes,
        List<OpcodeReport> opcodes,
        List<PortNames> portNames,
        Spellings spellings) {
    /**
     * The real code that hunks were tried on. Errors are means, in percent.
     *
     * @param measured whether it was timed; otherwise its cycles are those of a model of the same figures
     */
    public record Blocks(String source, int count, boolean measured, double error, double errorPatched) {}

    /** How many figures of one quantity got each verdict. */
    public record Tally(Quantity quantity, Map<Verdict, Integer> verdicts) {
        public int count(Verdict verdict) {
            return verdicts.getOrDefault(verdict, 0);
        }

        /** Those that can refute the model. A bound that only allows its value is no agreement. */
        public int compared() {
            return count(Verdict.MATCH) + count(Verdict::refutesModel);
        }

        private int count(Predicate<Verdict> wanted) {
            return verdicts.keySet().stream()
                    .filter(wanted)
                    .mapToInt(this::count)
                    .sum();
        }
    }

    /**
     * What the model says of a class.
     *
     * @param resources as the model's author wrote them, without the groups that they imply
     * @param pressure cycles on each port
     */
    public record ModelClass(
            int id,
            @Nullable String name,
            int uops,
            List<Integer> latencies,
            List<SchedClass.ReadAdvance> advances,
            List<SchedClass.ResourceUse> resources,
            Map<String, Double> pressure) {}

    public Report withoutLoops() {
        return new Report(
                triple,
                cpu,
                llvm,
                model,
                measuredOn,
                programs,
                blocks,
                damaged,
                summary,
                findings,
                unstable,
                classes,
                opcodes.stream().map(OpcodeReport::withoutLoops).toList(),
                portNames,
                spellings);
    }
}
