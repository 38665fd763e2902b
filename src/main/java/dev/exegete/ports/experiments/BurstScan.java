package dev.exegete.ports.experiments;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.Median;
import dev.exegete.measurement.PortMap;
import dev.exegete.ports.experiments.PortExperiment.Term;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Finds when an instruction takes a set of ports, by a burst of that set's blocker at each cycle of its life. The later
 * a burst starts, the longer it holds the instruction up, until it starts after the ports are needed and the cost falls.
 * The same experiment on the blockers themselves, which need their ports at once, gives the zero.
 */
public record BurstScan(Core core, PortMap.Window window, int zero) {
    public record Question(OpcodeFacts opcode, PortMap.PortSet set) {}

    /** The last offset at which a burst cost its full time, the range over the lengths of burst, and that cost. */
    public record Edge(int at, int low, int high, double loss) {
        Edge afterIssue() {
            return new Edge(Math.max(0, at), Math.max(0, low), Math.max(0, high), loss);
        }
    }

    /** Bursts of a set's blocker against a subject whose result is ready after {@code latency}. */
    private record Scan(String subject, int latency, PortMap.PortSet set) {}

    /** Empty if no blocker's own edge shows. */
    public static Optional<BurstScan> calibrated(Core core, PortMap map) {
        PortMap.Window window = map.window();
        if (window == null) {
            return Optional.empty();
        }
        List<Scan> own = map.sets().stream()
                .filter(PortMap.PortSet::computes)
                .map(set -> new Scan(set.blocker(), PortHeuristics.BURST_MARGIN, set))
                .toList();
        Collection<Edge> zeros = new BurstScan(core, window, 0).edges(own).values();
        return zeros.isEmpty()
                ? Optional.empty()
                : Optional.of(new BurstScan(core, window, (int) Math.floor(Median.of(zeros, Edge::at))));
    }

    /** Cycles after the register inputs are ready, for each question that has a clear answer. */
    public Map<Question, Edge> of(List<Question> questions) {
        Function<Question, Scan> scan = question -> new Scan(
                question.opcode().key(), (int) Math.round(question.opcode().latency()), question.set());
        Map<Scan, Edge> edges = edges(questions.stream()
                .map(scan)
                .filter(each -> each.latency() + PortHeuristics.BURST_MARGIN + zero < window.latency())
                .toList());
        Map<Question, Edge> answers = new HashMap<>();
        for (Question question : questions) {
            Edge edge = edges.get(scan.apply(question));
            // An edge at the result or after it is that of the trigger which follows.
            if (edge != null
                    && edge.at() >= -1
                    && edge.at() < scan.apply(question).latency()) {
                answers.put(question, edge.afterIssue());
            }
        }
        return answers;
    }

    private Map<Scan, Edge> edges(List<Scan> scans) {
        Map<PortExperiment, Double> times = core.time(scans.stream()
                .flatMap(scan -> PortHeuristics.BURST_CYCLES.stream().flatMap(length -> bursts(scan, length).stream()))
                .toList());
        Map<Scan, Edge> edges = new HashMap<>();
        for (Scan scan : scans) {
            List<Edge> seen = PortHeuristics.BURST_CYCLES.stream()
                    .flatMap(length -> edge(bursts(scan, length), times).stream())
                    .sorted(Comparator.comparingInt(Edge::at))
                    .toList();
            agreed(seen).ifPresent(edge -> edges.put(scan, edge));
        }
        return edges;
    }

    /** Of some edges in order, the earlier middle one, if most lengths of burst put theirs within a cycle of it. */
    private static Optional<Edge> agreed(List<Edge> seen) {
        if (seen.isEmpty()) {
            return Optional.empty();
        }
        Edge middle = seen.get((seen.size() - 1) / 2);
        long near = seen.stream()
                .filter(edge -> Math.abs(edge.at() - middle.at()) <= 1)
                .count();
        var all = new Edge(middle.at(), seen.getFirst().at(), seen.getLast().at(), middle.loss());
        return 2 * near > PortHeuristics.BURST_CYCLES.size() ? Optional.of(all) : Optional.empty();
    }

    private List<PortExperiment> bursts(Scan scan, int length) {
        var burst = new Term(scan.set().blocker(), length * scan.set().ports().size());
        return IntStream.range(-PortHeuristics.BURST_MARGIN, scan.latency() + PortHeuristics.BURST_MARGIN)
                .<PortExperiment>mapToObj(offset -> new PortExperiment.Burst(
                        scan.subject(), (int) window.latency() - zero - offset, window.anchor(), burst))
                .toList();
    }

    private static Optional<Edge> edge(List<PortExperiment> bursts, Map<PortExperiment, Double> times) {
        if (!times.keySet().containsAll(bursts)) {
            return Optional.empty();
        }
        // Each later offset has one step fewer in its chain. The middle of three takes out a single odd rhythm.
        int last = bursts.size() - 1;
        IntToDoubleFunction raw = at -> requireNonNull(times.get(bursts.get(at))) + at;
        double[] costs = IntStream.rangeClosed(0, last)
                .mapToDouble(at -> Median.of(IntStream.of(Math.max(0, at - 1), at, Math.min(last, at + 1))
                        .mapToDouble(raw)))
                .toArray();
        int peak = IntStream.rangeClosed(0, last)
                .boxed()
                .max(Comparator.comparingDouble(at -> costs[at]))
                .orElseThrow();
        double loss =
                costs[peak] - Arrays.stream(costs, peak, costs.length).min().orElseThrow();
        return IntStream.range(peak, last)
                .filter(at -> loss >= PortHeuristics.LEAST_BURST_LOSS
                        && costs[at + 1] < costs[peak] - PortHeuristics.BURST_FALL)
                .map(at -> at - PortHeuristics.BURST_MARGIN)
                .mapToObj(at -> new Edge(at, at, at, loss))
                .findFirst();
    }
}
