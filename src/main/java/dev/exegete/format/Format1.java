package dev.exegete.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Experiment;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.OpcodeSummary;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.measurement.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Migrates the lines of a RUN file of format 1, which kept some facts only in names and notes. A line that a resumed
 * run added already has the present keys, and is left as it is.
 */
final class Format1 {
    private static final Map<String, RegisterFile> FILES = Map.of(
            "memory", RegisterFile.MEMORY,
            "CF", RegisterFile.FLAGS,
            "flags", RegisterFile.FLAGS,
            "mask", RegisterFile.MASK);

    /** A bound is corrected if its own rounds lie this far above it, which is more than their error. */
    private static final double ROUNDED_DOWN = 1.005;

    private Format1() {}

    /** Adds the keys that the present format requires. */
    static void addKeys(JsonNode result) {
        for (JsonNode figure : result.findParents("clock")) {
            if (figure instanceof ObjectNode object && !object.has("kind")) {
                boolean bound = object.path("upper_bound").asBoolean();
                object.put("kind", (bound ? CycleEstimate.Kind.UPPER_BOUND : CycleEstimate.Kind.EXACT).toString());
            }
        }
        objects(result.path("paths"))
                .forEach(path -> List.of("from", "to").forEach(end -> {
                    RegisterFile file = FILES.get(path.path(end).asText());
                    if (file != null && !path.has(end + "_file")) {
                        path.put(end + "_file", file.toString());
                    }
                }));
        objects(result.path("usage")).filter(usage -> !usage.has("caveats")).forEach(usage -> {
            addCaveats(usage);
            widenUnmeasured(
                    usage, result.path("inverse_throughput").path("cycles").asDouble());
        });
        if (result instanceof ObjectNode snippet && snippet.has("input") && !snippet.has("declared_memory")) {
            ArrayNode declared = snippet.putArray("declared_memory");
            objects(snippet.path("memory_values"))
                    .map(memory -> memory.path("name").asText())
                    .filter(name -> !name.startsWith(".")
                            && texts(snippet.path("inferred"))
                                    .noneMatch(line -> line.contains("MEM-DEF " + name + " ")))
                    .forEach(declared::add);
        }
    }

    private static void addCaveats(ObjectNode usage) {
        Predicate<String> noted = start -> texts(usage.path("notes")).anyMatch(note -> note.startsWith(start));
        ArrayNode caveats = usage.putArray("caveats");
        if (usage.path("uses").isEmpty() && !noted.test("it needs no port")) {
            caveats.add(PortUsage.Caveat.UNKNOWN.toString());
        }
        if (noted.test("ports are the nearest fit")) {
            caveats.add(PortUsage.Caveat.NEAREST_FIT.toString());
        }
        if (noted.test("no reading beside the blocker of ")) {
            caveats.add(PortUsage.Caveat.INCOMPLETE.toString());
        }
    }

    /** Format 1 gave a range of no width to a time on a port that no blocker had shown. */
    private static void widenUnmeasured(ObjectNode usage, double throughput) {
        objects(usage.path("intervals")).forEach(interval -> {
            if (interval.path("evidence").asText().startsWith("held as its own rate implies")
                    && interval.path("held") instanceof ObjectNode held) {
                interval.set(
                        "held",
                        Json.MAPPER.valueToTree(PortUsage.Span.impliedByRate(
                                held.path("cycles").asDouble(),
                                throughput,
                                PortGroup.named(interval.path("ports").asText()))));
            }
        });
    }

    /** Restores bounds that were rounded down, and gives trials the range over processes that only the opcode had. */
    static OpcodeResult corrected(OpcodeResult stored) {
        CycleEstimate rate = stored.inverseThroughput();
        if (stored.throughputs().isEmpty() || (rate != null && rate.spread() != null)) {
            return stored;
        }
        List<PathLatency> paths = new ArrayList<>(stored.paths().stream()
                .map(path -> path.with(unrounded(path.trial())))
                .toList());
        List<OpcodeResult.Throughput> rates = new ArrayList<>(stored.throughputs());
        rates.set(0, rates.getFirst().with(covering(rates.getFirst().trial(), rate)));
        CycleEstimate latency = stored.latency();
        PathLatency slowest = OpcodeSummary.of(stored.paths(), rates, List.of()).latencyPath();
        if (latency == null || slowest == null) {
            return stored.with(paths, rates, latency, stored.notes());
        }
        int place = stored.paths().indexOf(slowest);
        Trial trial = paths.get(place).trial();
        paths.set(place, slowest.with(covering(trial, latency)));
        if (trial.equals(slowest.trial())) {
            return stored.with(paths, rates, latency, stored.notes());
        }
        double bound = requireNonNull(trial.estimate()).cycles();
        return stored.with(
                paths,
                rates,
                latency.with(bound, latency.low(), latency.high(), latency.kind()),
                stored.notes().stream()
                        .map(note -> note.replace(
                                " to " + Labels.cycles(latency.cycles()) + ": ", " to " + Labels.cycles(bound) + ": "))
                        .toList());
    }

    private static Trial unrounded(Trial trial) {
        CycleEstimate bound = trial.estimate();
        Optional<Experiment> loop =
                trial.source().filter(each -> !each.samples().isEmpty());
        if (bound == null || !bound.upperBound() || bound.cycles() != Math.rint(bound.cycles()) || loop.isEmpty()) {
            return trial;
        }
        double seen = loop.get().median() - loop.get().helperLow();
        return seen > ROUNDED_DOWN * bound.cycles() && seen <= bound.high()
                ? trial.with(bound.with(seen, bound.low(), bound.high(), bound.kind()), trial.detail())
                : trial;
    }

    private static Trial covering(Trial trial, @Nullable CycleEstimate overProcesses) {
        CycleEstimate own = trial.estimate();
        return own == null || overProcesses == null
                ? trial
                : trial.with(own.covering(overProcesses.low(), overProcesses.high()), trial.detail());
    }

    private static Stream<ObjectNode> objects(JsonNode array) {
        return array.valueStream().filter(ObjectNode.class::isInstance).map(ObjectNode.class::cast);
    }

    private static Stream<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText);
    }
}
