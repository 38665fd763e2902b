package dev.exegete.microarch;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.SelfTest;
import dev.exegete.code.Snippet;
import dev.exegete.harness.Fault;
import dev.exegete.isa.CoreProbes;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.isa.Target;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a machine against what holds of any core by construction, with no figure that is known beforehand. */
public record Facts(Target target, Repeater repeater, boolean timed) {
    /** Separate processes may differ by this share. */
    private static final double ALLOWED = 0.05;

    private static final int LINKS = 16;

    /** What a loop's count and branch may add to a trip on a core that runs in order, in cycles. */
    private static final double CLOSING = 4;

    public enum Outcome {
        HOLDS,
        BROKEN,
        /** Its loops gave no steady figure, or were not timed. */
        UNDECIDED;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    /** Something that must hold, and what was seen of it. */
    public record Fact(String claim, Outcome outcome, String seen) {
        public static Fact of(String claim, boolean holds, String seen) {
            return new Fact(claim, holds ? Outcome.HOLDS : Outcome.BROKEN, seen);
        }
    }

    private record Relation(String claim, List<Probe> probes, Predicate<double[]> holds) {}

    public List<Fact> all() {
        List<Fact> facts = new ArrayList<>(List.of(chains()));
        target.coreProbes().ifPresent(pieces -> {
            var timer = new CoreBenchmark.Timed(
                    pieces, target.helpers().nop(), target.helpers().loop(false), repeater);
            facts.addAll(List.of(runs(timer), faults(timer)));
            List<Relation> relations = relations().stream()
                    .filter(each -> each.probes().stream().allMatch(timer::has))
                    .toList();
            Map<Probe, Double> times = timer.time(relations.stream()
                    .flatMap(each -> each.probes().stream())
                    .distinct()
                    .toList());
            relations.forEach(relation -> facts.add(judged(relation, times)));
        });
        return facts;
    }

    private Fact undecided(String claim) {
        return new Fact(claim, Outcome.UNDECIDED, timed ? "no steady figure" : "not timed");
    }

    private Fact chains() {
        String claim = "several links of a chain, or several NOPs, take that many times as long as one";
        SelfTest.Outcome outcome = SelfTest.run(target.frames(), repeater);
        int steady = outcome.loops() - outcome.unstable();
        boolean holds = outcome.worstError() <= ALLOWED;
        if (holds && 2 * steady < outcome.loops()) {
            return undecided(claim);
        }
        return Fact.of(
                claim, holds, "the worst of " + steady + " loops is " + Labels.percent(outcome.worstError()) + " off");
    }

    private static Fact runs(CoreBenchmark.Timed timer) {
        List<Probe> probes = Stream.of(
                        Piece.LOAD,
                        Piece.STORE,
                        Piece.CHASE,
                        Piece.FORWARD,
                        Piece.STACK_FORWARD,
                        Piece.SLOW,
                        Piece.VECTOR_FORWARD,
                        Piece.JUMP,
                        Piece.POINTER_CHASE)
                .map(Probe::of)
                .flatMap(probe -> Stream.of(probe, probe.as(Probe.Shape.LOOP)))
                .filter(timer::has)
                .toList();
        long ended = timer.read(probes).stream()
                .filter(reading -> reading.witnessed().isPresent())
                .count();
        return Fact.of(
                "loads, stores, divisions and jumps run to their end, unrolled and as loops",
                ended == probes.size(),
                ended + " of " + probes.size() + " did");
    }

    /** Without its set-up's memory, the pointer that is chased is null. */
    private Fact faults(CoreBenchmark.Timed timer) {
        CoreProbes pieces = timer.pieces();
        var chase = Snippet.of(
                "null pointer", pieces.setup(Set.of()), List.of(pieces.code(Piece.POINTER_CHASE, 0)), 1, timer.loop());
        Optional<Fault> fault = repeater.read(List.of(chase)).getFirst().signalled();
        return Fact.of(
                "a load through a null pointer is caught, at address 0",
                fault.filter(each -> each.isUnmappedData() && each.address() == 0)
                        .isPresent(),
                fault.map(Fault::describe).orElse("no fault was reported"));
    }

    private static List<Relation> relations() {
        Probe product = Probe.of(Piece.PRODUCT);
        Probe chase = Probe.of(Piece.CHASE);
        return List.of(
                new Relation(
                        "a product takes a whole number of cycles",
                        List.of(product),
                        cycles -> cycles[0] > 1 - ALLOWED && near(cycles[0], Math.rint(cycles[0]))),
                new Relation(
                        "three dependent products take three times as long as one",
                        List.of(product, product.times(3)),
                        cycles -> near(cycles[1], 3 * cycles[0])),
                new Relation(
                        "a load and an addition that wait for each other take whole cycles, and two at least",
                        List.of(chase),
                        cycles -> cycles[0] > 2 - ALLOWED && near(cycles[0], Math.rint(cycles[0]))),
                new Relation(
                        "two independent chains take no less than the longer, and no more than both",
                        List.of(product, chase, product.then(chase)),
                        cycles -> cycles[2] > (1 - ALLOWED) * Math.max(cycles[0], cycles[1])
                                && cycles[2] < (1 + ALLOWED) * (cycles[0] + cycles[1])),
                new Relation(
                        "a trip through a loop of " + LINKS + " products takes as long as they do unrolled",
                        List.of(product, Probe.loop(Piece.PRODUCT, LINKS)),
                        cycles -> cycles[1] > (1 - ALLOWED) * LINKS * cycles[0]
                                && cycles[1] < (1 + ALLOWED) * LINKS * cycles[0] + CLOSING));
    }

    private static boolean near(double value, double expected) {
        return Math.abs(value / expected - 1) <= ALLOWED;
    }

    private Fact judged(Relation relation, Map<Probe, Double> times) {
        if (!times.keySet().containsAll(relation.probes())) {
            return undecided(relation.claim());
        }
        double[] cycles = relation.probes().stream()
                .mapToDouble(probe -> requireNonNull(times.get(probe)))
                .toArray();
        return Fact.of(
                relation.claim(),
                relation.holds().test(cycles),
                Arrays.stream(cycles).mapToObj(Labels::cycles).collect(Collectors.joining(", ")) + " cycles");
    }
}
