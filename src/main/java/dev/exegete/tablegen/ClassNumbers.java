package dev.exegete.tablegen;

import dev.exegete.scheduling.Behaviour;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What TableGen can say of a class, or of one write.
 *
 * @param latencies cycles for each write; one that is not listed takes as long as the slowest
 * @param advances by read
 * @param uses cycles by resource
 */
public record ClassNumbers(
        int uops, List<Integer> latencies, Map<Integer, Integer> advances, Map<String, Integer> uses) {
    static final ClassNumbers NOTHING = write(0, 0, Map.of());

    public ClassNumbers {
        advances = withoutZeros(advances);
        uses = withoutZeros(uses);
    }

    private static <K extends Comparable<K>> Map<K, Integer> withoutZeros(Map<K, Integer> cycles) {
        Map<K, Integer> sorted = new TreeMap<>(cycles);
        sorted.values().removeIf(each -> each <= 0);
        return Collections.unmodifiableMap(sorted);
    }

    public static ClassNumbers of(Behaviour behaviour) {
        return new ClassNumbers(
                behaviour.uops(),
                behaviour.latencies(),
                behaviour.advances(),
                behaviour.uses().stream()
                        .collect(Collectors.toMap(Behaviour.Use::resource, Behaviour.Use::cycles, Integer::sum)));
    }

    static ClassNumbers write(int latency, int uops, Map<String, Integer> uses) {
        return new ClassNumbers(uops, List.of(latency), Map.of(), uses);
    }

    /** The class of a list: TableGen adds up the uops and the cycles of its writes. */
    static ClassNumbers sum(List<ClassNumbers> writes, Map<Integer, Integer> advances) {
        Map<String, Integer> uses = new HashMap<>();
        writes.forEach(write -> write.uses.forEach((resource, cycles) -> uses.merge(resource, cycles, Integer::sum)));
        return new ClassNumbers(
                writes.stream().mapToInt(ClassNumbers::uops).sum(),
                writes.stream().map(ClassNumbers::latency).toList(),
                advances,
                uses);
    }

    public int latency() {
        return Collections.max(latencies);
    }

    int latency(int write) {
        return write < latencies.size() ? latencies.get(write) : latency();
    }

    public List<Behaviour.Use> useList() {
        return uses.entrySet().stream()
                .map(use -> new Behaviour.Use(use.getKey(), use.getValue()))
                .toList();
    }

    /** As in {@code uops 1; latency 5; read 0 after 4; Port0123 + 2*Port89A}. */
    public String spelling() {
        StringJoiner text = new StringJoiner("; ").add("uops " + uops);
        text.add(latencies.stream().map(String::valueOf).collect(Collectors.joining(" ", "latency ", "")));
        advances.forEach((read, cycles) -> text.add("read " + read + " after " + cycles));
        StringJoiner ports = new StringJoiner(" + ").setEmptyValue("no port");
        uses.forEach((resource, cycles) -> ports.add(cycles == 1 ? resource : cycles + "*" + resource));
        return text.add(ports.toString()).toString();
    }
}
