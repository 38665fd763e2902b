package dev.exegete.jobs;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.benchmark.Selection;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.ports.PortFinder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Measures the opcodes that some selectors choose. */
public record MeasureJob(Header header, OpcodeCatalog catalog, Campaign campaign) {
    /** What was asked for, and what was found, by key. */
    public record Done(Header header, Selection selection, Map<String, OpcodeResult> found) {
        /** The results in the order that they were asked for. */
        public List<OpcodeResult> results() {
            return selection.ordered(found);
        }

        /** The same without the skips that only came along with a glob or a mnemonic. */
        public List<OpcodeResult> notable() {
            return results().stream()
                    .filter(result -> !selection.isIncidentalSkip(result, found))
                    .toList();
        }

        /** The selectors for which nothing at all could be measured. */
        public List<String> unanswered() {
            return selection.unanswered(found);
        }
    }

    /** With a finder, each result also gets its uops and ports. */
    public Done run(List<String> selectors, Optional<PortFinder> ports, Optional<RunOutput> output) {
        Selection selection = catalog.select(selectors);
        Map<String, OpcodeResult> found = new ConcurrentHashMap<>();
        RunOutput.saving(output, header, _ -> {}, keep -> {
            Consumer<OpcodeResult> save = result -> {
                found.put(result.key(), result);
                keep.accept(result);
            };
            List<RunnableOpcode> subjects = selection.plan().subjects();
            selection.plan().skipped().forEach(save);
            campaign.run(subjects, save);
            if (!subjects.isEmpty()) {
                ports.ifPresent(
                        finder -> finder.add(subjects, key -> requireNonNull(found.get(key)), finder.map(), save));
            }
        });
        return new Done(header, selection, found);
    }
}
