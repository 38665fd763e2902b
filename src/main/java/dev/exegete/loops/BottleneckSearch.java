package dev.exegete.loops;

import dev.exegete.benchmark.Repeater;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.Places;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Aliasing;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds what limits a loop, by changing it and seeing what moves. It is told the times, and runs nothing itself. */
final class BottleneckSearch {
    /** A change that leaves less than this share of the time has taken the limit away. */
    private static final double RELIEVED = 0.88;

    /** What is added to a full resource costs at least this share of its own time there. */
    private static final double FULL = 0.6;

    /** A load that comes more iterations than this after the store that it reads finds it long done. */
    private static final int FURTHEST = 32;

    private static final int MOST_ALIKE = 4;

    /** What limits it, and the instructions that this is about. */
    record Verdict(Diagnosis diagnosis, Set<Integer> critical) {}

    /** For a loop that takes so many cycles an iteration on a core of that width. */
    static Optional<Verdict> of(PreparedLoop loop, LoopCode target, double cycles, double width, Repeater repeater) {
        return new BottleneckSearch(loop.state(), loop.plain(), target)
                .find(cycles, width, versions -> cycles(versions, loop.read(versions, loop.memory(), repeater)));
    }

    /** A changed loop may have two rhythms, and is then taken at the one that it can be relied on to reach. */
    private static Map<Version, Double> cycles(List<Version> versions, List<Reading> readings) {
        Map<Version, Double> cycles = new HashMap<>();
        for (int at = 0; at < versions.size(); at++) {
            Version version = versions.get(at);
            readings.get(at)
                    .timed()
                    .ifPresent(seen -> cycles.put(
                            version, seen.processes().confirmedBound().orElse(seen.median())));
        }
        return cycles;
    }

    /** Gives the cycles of an iteration of each version that it can time. */
    @FunctionalInterface
    interface Timer {
        Map<Version, Double> time(List<Version> versions);
    }

    /** A possible cause, given its places and the cycles of the version that tests it. */
    private record Suspect(BiFunction<Places, Double, Bottleneck> cause, Set<Integer> critical, Version version) {}

    /** A suspect whose version has so many more uses of a resource, and a control that has as many NOPs. */
    private record Pressure(Suspect suspect, int added, Version control) {}

    private final LoopState state;
    private final Iteration iteration;
    private final LoopCode target;
    private final Version plain;
    private final Set<Integer> essential;
    private final List<Dependences.Recurrence> recurrences;
    private final Map<Version, Double> times = new HashMap<>();

    BottleneckSearch(LoopState state, Version plain, LoopCode target) {
        this.state = state;
        this.iteration = state.iteration();
        this.target = target;
        this.plain = plain;
        var dependences = new Dependences(
                state.inductions(), Aliasing.given(state.inductions(), state.solve(state.iterations(), 0)), FURTHEST);
        this.essential = dependences.essential();
        this.recurrences = dependences.recurrences();
    }

    /** For a loop that takes so many cycles on a core of that width. Empty if no change moves it. */
    Optional<Verdict> find(double cycles, double width, Timer timer) {
        List<Suspect> chains = chains();
        times.putAll(timer.time(chains.stream().map(Suspect::version).distinct().toList()));
        Optional<Verdict> chain = relief(chains, cycles);
        // Taking an instruction out also cuts its chain, so nothing else counts until the chains are ruled out.
        if (chain.isPresent() || !chains.stream().map(Suspect::version).allMatch(times::containsKey)) {
            return chain;
        }
        List<Suspect> kinds = kinds();
        List<Pressure> accesses = accesses();
        int nops = Math.max(2, iteration.size() / 4);
        var frontEnd = new Suspect(
                (_, time) -> new Bottleneck.FrontEnd(iteration.size(), nops, time),
                Set.of(),
                with(LoopCode.Extra.NOP, nops));
        var skeleton = new Suspect(Bottleneck.Control::new, essential, plain.without(inessential(_ -> true)));
        Set<Version> versions = new LinkedHashSet<>();
        kinds.forEach(kind -> versions.add(kind.version()));
        accesses.forEach(each -> versions.addAll(List.of(each.suspect().version(), each.control())));
        versions.addAll(List.of(frontEnd.version(), skeleton.version()));
        times.putAll(timer.time(List.copyOf(versions)));

        for (Pressure each : accesses) {
            double more = time(each.suspect(), 0);
            double share = cycles * each.added() / each.suspect().critical().size();
            if (more - times.getOrDefault(each.control(), more) > (1 - RELIEVED) * cycles
                    && more - cycles > (1 + FULL) / 2 * share) {
                return Optional.of(verdict(each.suspect()));
            }
        }
        Optional<Verdict> kind = relief(kinds, cycles);
        if (kind.isPresent()) {
            return kind;
        }
        if (time(frontEnd, 0) - cycles > FULL * nops / width && cycles * width < 2 * iteration.size()) {
            return Optional.of(verdict(frontEnd));
        }
        double bare = time(skeleton, 0);
        // NOPs take slots too, so a loop that nearly fills the front end would not move either.
        boolean roomy = cycles * width > 1.5 * iteration.size();
        boolean unmoved =
                roomy && essential.size() < iteration.size() && bare > RELIEVED * cycles && RELIEVED * bare < cycles;
        return unmoved ? Optional.of(verdict(skeleton)) : Optional.empty();
    }

    /** Chains of one length hide each other, so all are also broken at once. */
    private List<Suspect> chains() {
        List<Suspect> chains = new ArrayList<>();
        for (boolean stored : List.of(true, false)) {
            List<Dependences.Recurrence> own = recurrences.stream()
                    .filter(each -> each.throughMemory() == stored)
                    .toList();
            own.stream().limit(MOST_ALIKE).forEach(one -> chains.add(broken(List.of(one))));
            if (own.size() > 1) {
                chains.add(broken(own));
            }
        }
        if (recurrences.stream()
                        .map(Dependences.Recurrence::throughMemory)
                        .distinct()
                        .count()
                > 1) {
            chains.add(broken(recurrences));
        }
        return chains;
    }

    private Suspect broken(List<Dependences.Recurrence> chains) {
        Set<Integer> stores = new HashSet<>();
        Set<Integer> critical = new HashSet<>();
        List<Bytes> breakers = new ArrayList<>();
        for (Dependences.Recurrence each : chains) {
            critical.addAll(each.instructions());
            if (each.throughMemory()) {
                stores.add(each.last());
            } else {
                int register = each.register().orElseThrow();
                target.breaker(register, state.value(register).word(0), iteration.code())
                        .ifPresent(breakers::add);
            }
        }
        Version version = plain.without(stores).with(Map.of(Version.START, Bytes.join(breakers)));
        if (stores.isEmpty()) {
            return new Suspect(Bottleneck.RegisterDependence::new, critical, version);
        }
        return new Suspect(
                Bottleneck.MemoryDependence::new,
                critical,
                Collections.disjoint(stores, essential) ? version : version.counted());
    }

    private Set<Integer> inessential(Predicate<Operation> test) {
        Set<Integer> chosen = iteration.where(test);
        chosen.removeAll(essential);
        return chosen;
    }

    /** Divisions first, then the commonest kinds of instruction, and last all of them at once. */
    private List<Suspect> kinds() {
        Set<Integer> computing = inessential(each -> !each.is(Operation.Trait.COPIES));
        Map<String, Set<Integer>> byName = computing.stream()
                .collect(Collectors.groupingBy(
                        index -> iteration.operation(index).name(), LinkedHashMap::new, Collectors.toSet()));
        ToIntFunction<Integer> weight =
                index -> iteration.operation(index).is(Operation.Trait.VARIABLE_TIME) ? iteration.size() : 1;
        List<Suspect> kinds = new ArrayList<>();
        byName.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        kind -> -kind.getValue().stream().mapToInt(weight).sum()))
                .limit(MOST_ALIKE)
                .forEachOrdered(kind -> kinds.add(kind(kind.getKey(), kind.getValue())));
        if (kinds.size() > 1) {
            kinds.add(new Suspect(Bottleneck.Ports::new, computing, plain.without(computing)));
        }
        return kinds;
    }

    private Suspect kind(String name, Set<Integer> all) {
        boolean onChain = recurrences.stream().anyMatch(each -> !Collections.disjoint(each.instructions(), all));
        return new Suspect(
                (places, time) -> new Bottleneck.Throughput(name, onChain, places, time), all, plain.without(all));
    }

    private List<Pressure> accesses() {
        List<Pressure> accesses = new ArrayList<>();
        for (LoopCode.Extra kind : List.of(LoopCode.Extra.STORE, LoopCode.Extra.LOAD)) {
            boolean stores = kind == LoopCode.Extra.STORE;
            Set<Integer> users = iteration.where(stores ? Operation::stores : Operation::loads);
            int added = Math.ceilDiv(users.size(), 2);
            BiFunction<Places, Double, Bottleneck> cause = (places, time) ->
                    stores ? new Bottleneck.Stores(places, added, time) : new Bottleneck.Loads(places, added, time);
            if (added > 0) {
                accesses.add(new Pressure(
                        new Suspect(cause, users, with(kind, added)), added, with(LoopCode.Extra.NOP, added)));
            }
        }
        return accesses;
    }

    /** They are spread over the instructions that others may follow: no branch, and none that one may fuse with. */
    private Version with(LoopCode.Extra kind, int count) {
        List<Integer> slots = IntStream.range(0, iteration.size())
                .filter(index -> iteration.way(index) == Iteration.Way.NO_BRANCH
                        && !iteration.operation((index + 1) % iteration.size()).isConditional())
                .boxed()
                .toList();
        Map<Integer, Bytes> added = new HashMap<>();
        for (int copy = 0; copy < count; copy++) {
            int slot = slots.isEmpty() ? 0 : slots.get(copy * slots.size() / count);
            added.merge(slot, target.extra(kind, LoopLayout.spare()), (one, other) -> Bytes.join(List.of(one, other)));
        }
        return plain.with(added);
    }

    private double time(Suspect suspect, double otherwise) {
        return times.getOrDefault(suspect.version(), otherwise);
    }

    /** Of those that help about as much as the best, the first, which is about the fewest instructions. */
    private Optional<Verdict> relief(List<Suspect> suspects, double cycles) {
        List<Suspect> helping = suspects.stream()
                .filter(suspect -> time(suspect, cycles) < RELIEVED * cycles)
                .toList();
        double best = helping.stream()
                .filter(suspect -> helping.size() == 1 || !suspect.equals(suspects.getLast()))
                .mapToDouble(suspect -> time(suspect, cycles))
                .min()
                .orElse(0);
        return helping.stream()
                .filter(suspect -> RELIEVED * time(suspect, cycles) <= best)
                .findFirst()
                .map(this::verdict);
    }

    private Verdict verdict(Suspect suspect) {
        double cycles = CycleEstimate.rounded(time(suspect, 0));
        return new Verdict(
                Diagnosis.of(suspect.cause().apply(iteration.places(suspect.critical()), cycles)), suspect.critical());
    }
}
