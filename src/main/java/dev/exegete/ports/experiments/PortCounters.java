package dev.exegete.ports.experiments;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Benchmarkers;
import dev.exegete.benchmark.CounterProbe;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.Snippet;
import dev.exegete.counters.CpuEvents;
import dev.exegete.counters.Event;
import dev.exegete.harness.Unrolling;
import dev.exegete.measurement.Count;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts an instruction's uops, and what each port takes, on a machine whose counters can.
 *
 * @param counters the user's, with these events added
 */
public record PortCounters(Benchmarkers benchmarkers, CounterSelection counters, CpuEvents catalogue, String uops) {
    /** Uops and the uops on each port, per copy; a port is missing if its counter was multiplexed. */
    public record Pressure(@Nullable Double uops, Map<CpuEvents.Port, Double> ports) {}

    /** Empty unless the CPU's events are known and the kernel counts them. */
    public static Optional<PortCounters> of(CounterProbe probe, CounterSelection asked, Benchmarkers benchmarkers) {
        if (!probe.mayCount()) {
            return Optional.empty();
        }
        CpuEvents catalogue = probe.catalogue();
        String uops = catalogue.uops();
        if (uops == null) {
            return Optional.empty();
        }
        List<Event> events = probe.find(
                Stream.concat(Stream.of(uops), catalogue.ports().stream().flatMap(port -> port.events().stream()))
                        .toList());
        if (!probe.canCount(events)) {
            return Optional.empty();
        }
        List<Event> all = Stream.concat(asked.events().stream(), events.stream())
                .distinct()
                .toList();
        return Optional.of(new PortCounters(benchmarkers, asked.counting(all), catalogue, uops));
    }

    /** One for each subject, in order. Copies run without breakers where they can, since those would be counted too. */
    public List<PortUsage> usage(List<RunnableOpcode> subjects, Effort effort) {
        ParallelSnippetGenerator copies =
                new ParallelSnippetGenerator(benchmarkers.platform().target().helpers(), benchmarkers.seed());
        List<Snippet> snippets = subjects.stream()
                .map(subject -> copies.of(subject.plainest()).getLast().snippet())
                .toList();
        List<Reading> readings =
                new Repeater(benchmarkers.runner(counters, Unrolling.NORMAL, _ -> {}), effort).read(snippets);
        return IntStream.range(0, snippets.size())
                .mapToObj(i -> snippets.get(i).body().size() > snippets.get(i).copies()
                        ? unknown("it runs only with other instructions, which would be counted too")
                        : usage(pressure(readings.get(i).counts())))
                .toList();
    }

    public Pressure pressure(List<Count> counts) {
        return pressure(uops, catalogue.ports(), counts);
    }

    static Pressure pressure(String uops, List<CpuEvents.Port> ports, List<Count> counts) {
        Map<String, Double> values = new HashMap<>();
        counts.forEach(
                count -> Optional.ofNullable(count.value()).ifPresent(value -> values.put(count.event(), value)));
        Map<CpuEvents.Port, Double> taken = new LinkedHashMap<>();
        ports.stream()
                .filter(port -> values.keySet().containsAll(port.events()))
                .forEach(port -> taken.put(
                        port,
                        port.events().stream()
                                .mapToDouble(event -> requireNonNull(values.get(event)))
                                .sum()));
        return new Pressure(taken.size() < ports.size() ? null : values.get(uops), taken);
    }

    /** Counts say which ports a single uop may take. They cannot say how several uops share theirs out. */
    static PortUsage usage(Pressure pressure) {
        Double total = pressure.uops();
        if (total == null) {
            return unknown("the counters were multiplexed, or the loop was not steady");
        }
        List<Map.Entry<CpuEvents.Port, Double>> busy = pressure.ports().entrySet().stream()
                .filter(port -> port.getValue() > PortHeuristics.IDLE_PORT)
                .toList();
        boolean single =
                Math.abs(busy.stream().mapToDouble(Map.Entry::getValue).sum() - 1) < PortHeuristics.COUNTED_WHOLE
                        && Math.abs(total - 1) < PortHeuristics.COUNTED_WHOLE;
        List<PortUsage.Use> uses =
                single ? List.of(use(busy.stream().map(Map.Entry::getKey).toList())) : List.of();
        List<String> notes = busy.isEmpty()
                ? List.of()
                : List.of(busy.stream()
                        .map(port -> port.getKey().name() + " " + Labels.cycles(port.getValue()))
                        .collect(Collectors.joining(", ", "uops counted on ", "")));
        return new PortUsage(
                PortUsage.Source.COUNTERS,
                Math.round(total * 100) / 100.0,
                null,
                false,
                uses,
                single ? List.of() : List.of(PortUsage.Caveat.UNKNOWN),
                List.of(),
                notes);
    }

    /** p0 and p5B make p05B; units that have no number stay apart. */
    private static PortUsage.Use use(List<CpuEvents.Port> busy) {
        List<PortGroup> ports =
                busy.stream().map(port -> PortGroup.named(port.name())).toList();
        PortGroup joined = ports.stream().allMatch(port -> port.size() > 0)
                ? PortGroup.of(PortGroup.union(ports.stream().mapToInt(PortGroup::mask)))
                : new PortGroup(ports.stream().map(PortGroup::name).collect(Collectors.joining("/")), 0);
        return new PortUsage.Use(1, joined, busy.size() == 1 ? busy.getFirst().resource() : null);
    }

    private static PortUsage unknown(String why) {
        return PortUsage.unknown(PortUsage.Source.COUNTERS, why);
    }
}
