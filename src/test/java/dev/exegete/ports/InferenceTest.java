package dev.exegete.ports;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.model.Resource;
import dev.exegete.model.Resources;
import dev.exegete.model.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InferenceTest {
    private static final PortNames NO_MODEL = new PortNames(new Resources(List.of()), _ -> Optional.empty());

    /** A core's width, buffer, load and store ports, and the sets that it computes on, narrowest last. */
    private record Design(int width, int buffer, int loads, int stores, List<Integer> sets) {
        @Override
        public String toString() {
            return width + " wide with " + sets.size() + " sets";
        }
    }

    private static int ports(int... numbers) {
        return Arrays.stream(numbers).map(port -> 1 << port).sum();
    }

    static Stream<Arguments> cores() {
        return designs().flatMap(design -> LongStream.range(0, 4).mapToObj(seed -> Arguments.of(design, seed)));
    }

    static Stream<Design> designs() {
        // The first has a set as wide as its front end, and the second has two families of ports.
        return Stream.of(
                new Design(
                        4,
                        224,
                        ports(2, 3),
                        ports(4),
                        List.of(
                                ports(0, 1, 5, 6),
                                ports(0, 1, 5),
                                ports(0, 1),
                                ports(0, 6),
                                ports(1, 5),
                                ports(5),
                                ports(1),
                                ports(0))),
                new Design(
                        6,
                        256,
                        ports(8, 9, 10),
                        ports(9, 10),
                        List.of(
                                ports(0, 1, 2, 3),
                                ports(4, 5, 6, 7),
                                ports(1, 2),
                                ports(0, 3),
                                ports(4, 5),
                                ports(5, 6),
                                ports(6, 7),
                                ports(4, 7),
                                ports(1))),
                new Design(
                        6,
                        512,
                        ports(2, 3, 11),
                        ports(4, 9),
                        List.of(
                                ports(0, 1, 5, 6, 10),
                                ports(0, 1, 5),
                                ports(1, 5, 10),
                                ports(0, 1),
                                ports(0, 6),
                                ports(1, 5),
                                ports(5),
                                ports(1),
                                ports(0))));
    }

    private static SimulatedPorts.Truth simple(String name, PortMap.Access access, int ports, int latency) {
        return new SimulatedPorts.Truth(
                name, Profile.Shape.PLAIN, access, 1, 1, List.of(new SimulatedPorts.Uop(ports, 0)), latency, 0);
    }

    private static List<SimulatedPorts.Truth> instructions(Design design, Random random) {
        List<SimulatedPorts.Truth> all = new ArrayList<>();
        int last = design.sets().getLast();
        for (int i = 1; i <= 4; i++) {
            for (int set : design.sets()) {
                all.add(simple("simple" + i + "-" + set, PortMap.Access.NONE, set, i));
            }
            all.add(simple("load" + i, PortMap.Access.LOAD, design.loads(), 0));
            all.add(simple("store" + i, PortMap.Access.STORE, design.stores(), 0));
            all.add(new SimulatedPorts.Truth(
                    "divide" + i,
                    Profile.Shape.UNARY,
                    PortMap.Access.NONE,
                    1,
                    1,
                    List.of(new SimulatedPorts.Uop(last, 0)),
                    12 + 2 * i,
                    2 + i));
        }
        all.add(new SimulatedPorts.Truth("move", Profile.Shape.PLAIN, PortMap.Access.NONE, 1, 1, List.of(), 0, 0));
        List<Integer> narrow =
                design.sets().stream().filter(set -> Integer.bitCount(set) <= 2).toList();
        for (int i = 0; i < 30; i++) {
            int first = narrow.get(random.nextInt(narrow.size()));
            List<Integer> apart =
                    narrow.stream().filter(set -> (set & first) == 0).toList();
            int late = 2 + random.nextInt(4);
            List<SimulatedPorts.Uop> uops = new ArrayList<>(List.of(
                    new SimulatedPorts.Uop(first, 0),
                    new SimulatedPorts.Uop(apart.get(random.nextInt(apart.size())), late)));
            boolean loads = i % 2 == 0;
            boolean microcoded = i % 3 == 0;
            if (loads) {
                uops.add(new SimulatedPorts.Uop(design.loads(), -SimulatedPorts.LOAD_CYCLES));
            }
            all.add(new SimulatedPorts.Truth(
                    "compound" + i,
                    Profile.Shape.OTHER,
                    loads ? PortMap.Access.LOAD : PortMap.Access.NONE,
                    microcoded ? 2 * design.width() : 2,
                    microcoded ? 3 + i % 5 : 2,
                    uops,
                    late + 3,
                    0));
        }
        return all;
    }

    @ParameterizedTest
    @MethodSource("cores")
    void recoversTheUopsPortsAndIntervalsOfASimulatedCore(Design design, long seed) {
        List<SimulatedPorts.Truth> truths = instructions(design, new Random(seed));
        var core = new SimulatedPorts(design.width(), design.buffer(), design.loads(), truths, seed);
        PortMap map = new Survey(core, 0.987 * design.width(), NO_MODEL)
                .of(core.profiles())
                .orElseThrow();

        // Numbers are arbitrary, so a set is known by what its blocker truly uses.
        Map<Integer, PortGroup> names = map.sets().stream()
                .collect(Collectors.toMap(
                        set -> truths.stream()
                                .filter(truth -> truth.name().equals(set.blocker()))
                                .findFirst()
                                .orElseThrow()
                                .uops()
                                .getFirst()
                                .ports(),
                        PortMap.PortSet::ports));
        assertThat(names.keySet())
                .containsAll(design.sets())
                .contains(design.loads(), design.stores())
                .hasSize(design.sets().size() + 2);
        names.forEach((one, name) -> names.forEach((other, otherName) -> assertThat(name.overlap(otherName))
                .as("ports common to %s and %s", name, otherName)
                .isEqualTo(Integer.bitCount(one & other))));

        List<PortUsage> usages = new Inference(core, map).of(core.profiles());
        for (int i = 0; i < truths.size(); i++) {
            assertRecovered(truths.get(i), usages.get(i), names);
        }
    }

    private static void assertRecovered(SimulatedPorts.Truth truth, PortUsage usage, Map<Integer, PortGroup> names) {
        String said = truth + " gave " + usage;
        assertThat(usage.uops()).as(said).isEqualTo(truth.entries());
        assertThat(usage.microcoded()).as(said).isEqualTo(truth.slots() > 4);
        assertThat(usage.hasPorts()).as(said).isTrue();
        assertThat(usage.spelling())
                .as(said)
                .isEqualTo(truth.uops().stream()
                        .map(uop -> "1*" + names.get(uop.ports()))
                        .sorted()
                        .collect(Collectors.joining("+")));
        assertThat(usage.units())
                .as(said)
                .hasSize(truth.divider() > 0 ? 1 : 0)
                .allSatisfy(unit ->
                        assertThat(requireNonNull(unit.held()).cycles()).isCloseTo(truth.divider(), within(0.15)));
        int gap = truth.access() == PortMap.Access.LOAD && truth.latency() > 0 ? SimulatedPorts.LOAD_CYCLES : 0;
        for (SimulatedPorts.Uop uop : truth.uops()) {
            PortUsage.Span acquire = usage.intervals().stream()
                    .filter(interval -> interval.ports().equals(names.get(uop.ports())))
                    .findFirst()
                    .orElseThrow()
                    .acquire();
            if (truth.access() == PortMap.Access.STORE) {
                assertThat(acquire).as(said).isNull();
            } else {
                assertThat(acquire)
                        .as(said)
                        .isNotNull()
                        .extracting(PortUsage.Span::cycles)
                        .isEqualTo((double) gap + uop.at());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("designs")
    void theSelfCheckTellsRightPortsFromWrongOnes(Design design) {
        long seed = 0;
        var core = new SimulatedPorts(
                design.width(), design.buffer(), design.loads(), instructions(design, new Random(seed)), seed);
        List<Profile> profiles = core.profiles();
        PortMap map = new Survey(core, design.width(), NO_MODEL).of(profiles).orElseThrow();
        List<PortUsage> usages = new Inference(core, map).of(profiles);

        assertThat(error(core, map, profiles, usages)).isLessThan(0.08);
        assertThat(error(core, map, profiles, usages.reversed())).isGreaterThan(0.15);
    }

    private static double error(Core core, PortMap map, List<Profile> profiles, List<PortUsage> usages) {
        var check = new SelfCheck(
                core,
                map,
                IntStream.range(0, profiles.size())
                        .mapToObj(i -> new SelfCheck.Entry(profiles.get(i), usages.get(i), Optional.empty()))
                        .toList());
        List<SelfCheck.Outcome> outcomes = check.run(check.draw(120, new Random(0)));
        SelfCheck.Summary summary = check.summary(outcomes.subList(0, 20), outcomes.subList(20, 120));
        assertThat(summary.modelled()).isEmpty();
        return summary.inferred();
    }

    @Test
    void aCoreThatGivesNoReadingsGivesNoMapAndNoFigures() {
        Design design = new Design(4, 224, ports(2, 3), ports(4), List.of(ports(0, 1), ports(5), ports(0)));
        var core = new SimulatedPorts(
                design.width(), design.buffer(), design.loads(), instructions(design, new Random(0)), 0);
        Core silent = new Core() {
            @Override
            public Map<PortExperiment, Double> time(Collection<? extends PortExperiment> experiments) {
                return Map.of();
            }

            @Override
            public Set<Side> sides(String key) {
                return core.sides(key);
            }
        };

        assertThat(new Survey(silent, design.width(), NO_MODEL).of(core.profiles()))
                .isEmpty();
        PortMap map =
                new Survey(core, design.width(), NO_MODEL).of(core.profiles()).orElseThrow();
        assertThat(new Inference(silent, map).of(core.profiles())).isNotEmpty().allSatisfy(usage -> {
            assertThat(usage.uops()).isNull();
            assertThat(usage.hasPorts()).isFalse();
        });
    }

    @Test
    void theModelNumbersThePortsAndNamesTheSets() {
        Design design =
                new Design(4, 224, ports(2, 3), ports(4), List.of(ports(0, 1), ports(1, 5), ports(5), ports(0)));
        List<SimulatedPorts.Truth> truths = instructions(design, new Random(0));
        var core = new SimulatedPorts(design.width(), design.buffer(), design.loads(), truths, 0);
        List<Resource> resources = Stream.of("0", "1", "2", "3", "4", "5", "01", "15", "23")
                .map(digits -> new Resource(
                        "Port" + digits,
                        digits.length(),
                        digits.length() == 1
                                ? List.of()
                                : digits.chars()
                                        .mapToObj(digit -> "Port" + (char) digit)
                                        .toList(),
                        null))
                .toList();
        // The model has the instructions of port 0 on port 5, which must not change what is found.
        Function<String, Optional<SchedClass>> classes = key -> truths.stream()
                .filter(truth -> truth.name().equals(key) && truth.uops().size() == 1)
                .findFirst()
                .map(truth ->
                        PortGroup.of(truth.uops().getFirst().ports()).name().substring(1))
                .map(digits -> digits.equals("0") ? "5" : digits)
                .map(digits -> new SchedClass(
                        0,
                        null,
                        1,
                        List.of(),
                        List.of(new SchedClass.ResourceUse("Port" + digits, digits.length(), 0, 1)),
                        List.of(),
                        List.of(),
                        4));

        PortMap map = new Survey(core, design.width(), new PortNames(new Resources(resources), classes))
                .of(core.profiles())
                .orElseThrow();

        assertThat(map.sets())
                .extracting(set -> set.ports() + "=" + set.resource())
                .containsExactlyInAnyOrder(
                        "p0=Port0", "p01=Port01", "p15=Port15", "p23=Port23", "p4=Port4", "p5=Port5");
        var usage = new PortUsage(
                PortUsage.Source.INFERRED,
                2.0,
                null,
                false,
                List.of(
                        new PortUsage.Use(1, PortGroup.named("p0"), "Port0"),
                        new PortUsage.Use(2, PortGroup.named("p01"), "Port01")),
                List.of(),
                List.of(),
                List.of());
        assertThat(Ports.pressure(usage, new Resources(resources)))
                .containsOnly(Map.entry("Port0", 1.5), Map.entry("Port1", 1.5));
    }
}
