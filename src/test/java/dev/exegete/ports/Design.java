package dev.exegete.ports;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.ports.experiments.OpcodeFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A simulated core's shape. Sets are written as their ports' digits.
 *
 * @param buffer the reorder buffer's entries, or 0 for a core that runs in order
 * @param vectorCap the most vector uops a cycle, or 0
 */
record Design(
        String name, int width, int buffer, String loads, String stores, String integer, String vector, int vectorCap) {
    static final Design ZEN_3 = new Design("Zen 3", 6, 256, "89A", "9A", "0123 12 03 1", "4567 45 56 67 47", 0);
    static final Design ICE_LAKE = new Design("Ice Lake", 5, 352, "23", "49", "0156 06 1", "015 01 15 05 0 5", 0);

    /** Four vector ports of which only three start a uop in a cycle. */
    static final Design CAPPED =
            new Design("a core with a cap", 6, 256, "89", "A", "012 01 2", "4567 45 67 56 4 5 6 7", 3);

    static Stream<Design> all() {
        return Stream.of(
                ZEN_3,
                new Design("Zen 5", 8, 448, "ABCD", "CD", "012345 345 012 5", "6789 67 89 78 69", 0),
                ICE_LAKE,
                new Design("Golden Cove", 6, 512, "23B", "49", "0156A 15A 06 1", "015 01 15 0 5", 0),
                new Design("Neoverse V2", 8, 320, "ABC", "AB", "012345 0145 45 4", "6789 67 68 79 6", 0),
                new Design("a two-wide in-order core", 2, 0, "4", "5", "01 0", "2 3", 0),
                new Design("Skylake", 4, 224, "23", "4", "0156 06 1", "015 01 15 0 5", 0),
                CAPPED);
    }

    static int ports(String digits) {
        return PortGroup.named("p" + digits).mask();
    }

    private static List<Integer> sets(String sets) {
        return Stream.of(sets.split(" ")).map(Design::ports).toList();
    }

    /** All sets, those of loads and stores included. */
    List<Integer> sets() {
        return sets(String.join(" ", integer, vector, loads, stores));
    }

    static SimulatedPorts.Truth simple(
            String name, String family, boolean vector, PortMap.Access access, int ports, int latency) {
        return new SimulatedPorts.Truth(
                name,
                family,
                vector,
                OpcodeFacts.Shape.PLAIN,
                access,
                1,
                1,
                List.of(new SimulatedPorts.Uop(ports, 0)),
                latency,
                0);
    }

    /** Simple instructions for each set, dividers, moves, and instructions of two uops; many also with a folded load. */
    List<SimulatedPorts.Truth> instructions(Random random) {
        List<SimulatedPorts.Truth> all = new ArrayList<>();
        for (int i = 1; i <= 4; i++) {
            for (int set : sets(integer + " " + vector)) {
                all.add(simple(
                        "simple" + i + "-" + set,
                        "simple" + set,
                        sets(vector).contains(set),
                        PortMap.Access.NONE,
                        set,
                        1));
            }
            // Arithmetic is the commonest kind on any core.
            all.add(simple(
                    "add" + i, "add", false, PortMap.Access.NONE, sets(integer).getFirst(), 1));
            // The first load is a vector's, as Ice Lake's blocker is.
            all.add(simple("load" + i, "load" + i, i == 1, PortMap.Access.LOAD, ports(loads), 0));
            all.add(simple("store" + i, "store" + i, i == 1, PortMap.Access.STORE, ports(stores), 0));
            all.add(new SimulatedPorts.Truth(
                    "divide" + i,
                    "divide" + i,
                    true,
                    OpcodeFacts.Shape.UNARY,
                    PortMap.Access.NONE,
                    1,
                    1,
                    List.of(new SimulatedPorts.Uop(sets(vector).getLast(), 0)),
                    12 + 2 * i,
                    2 + i));
        }
        all.add(new SimulatedPorts.Truth(
                "move", "move", false, OpcodeFacts.Shape.PLAIN, PortMap.Access.NONE, 1, 1, List.of(), 0, 0));
        List<Integer> narrow =
                sets(vector).stream().filter(set -> Integer.bitCount(set) <= 2).toList();
        for (int i = 0; i < 20; i++) {
            int first = narrow.get(random.nextInt(narrow.size()));
            List<Integer> apart =
                    narrow.stream().filter(set -> (set & first) == 0).toList();
            int late = 2 + random.nextInt(4);
            boolean microcoded = i % 3 == 0 && buffer > 0;
            if (!apart.isEmpty()) {
                int second = apart.get(random.nextInt(apart.size()));
                int slots = microcoded ? 2 * width : 2;
                // A class may hold instructions that are not alike at all.
                all.add(new SimulatedPorts.Truth(
                        "compound" + i,
                        "compound" + late + (first < second),
                        true,
                        OpcodeFacts.Shape.OTHER,
                        PortMap.Access.NONE,
                        slots,
                        microcoded ? 3 + i % 4 : 2,
                        List.of(new SimulatedPorts.Uop(first, 0), new SimulatedPorts.Uop(second, late)),
                        late + 3,
                        0));
            }
        }
        all.addAll(all.stream()
                .filter(truth -> truth.name().matches("simple1.*|compound.*[02468]"))
                .map(truth -> truth.folded(ports(loads)))
                .toList());
        return all;
    }

    @Override
    public String toString() {
        return name;
    }
}
