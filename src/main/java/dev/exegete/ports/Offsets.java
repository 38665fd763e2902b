package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Finds when an instruction takes a set of ports, by a burst of that set's blocker at each moment of its life. The later
 * a burst starts, the longer it holds the instruction up, until it starts after the moment of need and the cost falls.
 * The same experiment on the blockers themselves, which need their ports at once, gives the zero.
 */
final class Offsets {
    /** Lengths of burst, in cycles. Most of them have to agree. */
    private static final List<Integer> LENGTHS = List.of(5, 6, 7);
    /** Offsets are scanned from this far before the zero that is expected, and as far beyond the result. */
    private static final int MARGIN = 3;

    private static final double FALL = 1;
    private static final double LEAST_LOSS = 2;

    record Question(Profile profile, PortMap.PortSet set) {}

    /** The last offset at which a burst cost its full time, the range over the lengths of burst, and that cost. */
    record Edge(int at, int low, int high, double loss) {}

    /** Bursts of a set's blocker against a subject whose result is ready after {@code latency}. */
    private record Scan(String subject, int latency, PortMap.PortSet set) {}

    private final Core core;
    private final PortMap.Window fuse;
    private final int zero;

    private Offsets(Core core, PortMap.Window fuse, int zero) {
        this.core = core;
        this.fuse = fuse;
        this.zero = zero;
    }

    /** Empty if no blocker's own edge shows. */
    static Optional<Offsets> calibrated(Core core, PortMap map) {
        PortMap.Window fuse = map.window();
        if (fuse == null) {
            return Optional.empty();
        }
        int[] zeros = new Offsets(core, fuse, 0)
                        .edges(map.sets().stream()
                                .filter(set -> set.access() == PortMap.Access.NONE)
                                .map(set -> new Scan(set.blocker(), MARGIN, set))
                                .toList())
                        .values()
                        .stream()
                        .mapToInt(Edge::at)
                        .sorted()
                        .toArray();
        return zeros.length == 0
                ? Optional.empty()
                : Optional.of(new Offsets(core, fuse, zeros[(zeros.length - 1) / 2]));
    }

    /** Cycles after the register inputs are ready, for each question that has a clear answer. */
    Map<Question, Edge> of(List<Question> questions) {
        Function<Question, Scan> scan = question -> new Scan(
                question.profile().key(), (int) Math.round(question.profile().latency()), question.set());
        Map<Scan, Edge> edges = edges(questions.stream()
                .map(scan)
                .filter(each -> each.latency() + MARGIN + zero < fuse.latency())
                .toList());
        Map<Question, Edge> answers = new HashMap<>();
        for (Question question : questions) {
            Edge edge = edges.get(scan.apply(question));
            // An edge at the result or after it is that of the fuse which follows.
            if (edge != null
                    && edge.at() >= -1
                    && edge.at() < scan.apply(question).latency()) {
                answers.put(
                        question,
                        new Edge(
                                Math.max(0, edge.at()),
                                Math.max(0, edge.low()),
                                Math.max(0, edge.high()),
                                edge.loss()));
            }
        }
        return answers;
    }

    private Map<Scan, Edge> edges(List<Scan> scans) {
        Map<PortExperiment, Double> times = core.time(scans.stream()
                .flatMap(scan -> LENGTHS.stream().flatMap(length -> bursts(scan, length).stream()))
                .toList());
        Map<Scan, Edge> edges = new HashMap<>();
        for (Scan scan : scans) {
            List<Edge> seen = LENGTHS.stream()
                    .flatMap(length -> edge(bursts(scan, length), times).stream())
                    .sorted(Comparator.comparingInt(Edge::at))
                    .toList();
            if (!seen.isEmpty()) {
                Edge middle = seen.get((seen.size() - 1) / 2);
                if (2
                                * seen.stream()
                                        .filter(edge -> Math.abs(edge.at() - middle.at()) <= 1)
                                        .count()
                        > LENGTHS.size()) {
                    edges.put(
                            scan,
                            new Edge(
                                    middle.at(),
                                    seen.getFirst().at(),
                                    seen.getLast().at(),
                                    middle.loss()));
                }
            }
        }
        return edges;
    }

    private List<PortExperiment> bursts(Scan scan, int length) {
        var burst = new PortExperiment.Term(
                scan.set().blocker(), length * scan.set().ports().size());
        return IntStream.range(-MARGIN, scan.latency() + MARGIN)
                .<PortExperiment>mapToObj(offset -> new PortExperiment.Burst(
                        scan.subject(), (int) fuse.latency() - zero - offset, fuse.anchor(), burst))
                .toList();
    }

    private static Optional<Edge> edge(List<PortExperiment> bursts, Map<PortExperiment, Double> times) {
        if (!times.keySet().containsAll(bursts)) {
            return Optional.empty();
        }
        // Each later offset has one step fewer in its chain. The middle of three takes out a single odd rhythm.
        IntToDoubleFunction raw = at -> requireNonNull(times.get(bursts.get(at))) + at;
        int last = bursts.size() - 1;
        double[] costs = IntStream.rangeClosed(0, last)
                .mapToDouble(at -> IntStream.rangeClosed(at - 1, at + 1)
                        .map(near -> Math.clamp(near, 0, last))
                        .mapToDouble(raw)
                        .sorted()
                        .toArray()[1])
                .toArray();
        int peak = IntStream.rangeClosed(0, last)
                .boxed()
                .max(Comparator.comparingDouble(at -> costs[at]))
                .orElseThrow();
        double loss =
                costs[peak] - Arrays.stream(costs, peak, costs.length).min().orElseThrow();
        return IntStream.range(peak, last)
                .filter(at -> loss >= LEAST_LOSS && costs[at + 1] < costs[peak] - FALL)
                .mapToObj(at -> new Edge(at - MARGIN, at - MARGIN, at - MARGIN, loss))
                .findFirst();
    }
}
