package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what limits a loop, by changing it and seeing what moves. */
final class Bottleneck {
    /** A change that leaves less than this share of the time has taken the limit away. */
    private static final double RELIEVED = 0.88;

    /** What is added to a full resource costs at least this share of its own time there. */
    private static final double FULL = 0.6;

    private static final int MOST_ALIKE = 4;

    /** What limits it, in a line, and the instructions that it is about. */
    record Verdict(String line, Set<Integer> critical) {}

    /** A suspect, and the version of the loop that is without it. */
    private record Relief(String cause, Set<Integer> critical, LoopLayout.Version version) {}

    /** A resource that some instructions use, and the loop with so many more uses of it, and with as many NOPs. */
    private record Pressure(
            String cause, Set<Integer> critical, int added, LoopLayout.Version version, LoopLayout.Version control) {}

    private final Iteration iteration;
    private final LoopCode target;
    private final LoopLayout.Version plain;
    private final List<Relief> chains = new ArrayList<>();
    private final List<Relief> kinds = new ArrayList<>();
    private final List<Pressure> memory = new ArrayList<>();
    private final int nops;
    private final LoopLayout.Version padded;
    private final LoopLayout.Version hollow;

    Bottleneck(LoopState state, LoopLayout.Version plain, LoopCode target) {
        this.iteration = state.iteration();
        this.target = target;
        this.plain = plain;
        Dependences dependences = new Dependences(state);
        Set<Integer> essential = dependences.essential();
        List<Dependences.Recurrence> all = dependences.recurrences();
        for (boolean stored : List.of(true, false)) {
            List<Dependences.Recurrence> own =
                    all.stream().filter(each -> each.register() < 0 == stored).toList();
            // Chains of one length hide each other, so all are also broken at once.
            Stream.concat(
                            own.stream().limit(MOST_ALIKE).map(List::of),
                            Stream.of(own).filter(_ -> own.size() > 1))
                    .forEach(broken -> chains.add(broken(state, broken, essential)));
        }
        if (all.stream().map(each -> each.register() < 0).distinct().count() > 1) {
            chains.add(broken(state, all, essential));
        }
        Set<Integer> spare = iteration.where(_ -> true);
        spare.removeAll(essential);
        spare.stream()
                .filter(index -> !iteration.get(index).operation().mnemonic().matches("nop|v?mov.*"))
                .collect(Collectors.groupingBy(
                        index -> iteration.get(index).operation().mnemonic().replaceFirst("(132|213|231)", ""),
                        LinkedHashMap::new,
                        Collectors.toSet()))
                .entrySet()
                .stream()
                .sorted(Comparator.comparingInt(kind -> -kind.getValue().size()
                        * (iteration
                                        .get(kind.getValue().iterator().next())
                                        .operation()
                                        .variable()
                                ? iteration.size()
                                : 1)))
                .limit(MOST_ALIKE)
                .forEachOrdered(kind -> kinds.add(new Relief(
                        (all.stream().allMatch(each -> Collections.disjoint(each.instructions(), kind.getValue()))
                                        ? "throughput of "
                                        : "throughput and latency of ")
                                + kind.getKey(),
                        kind.getValue(),
                        plain.without(kind.getValue()))));
        Set<Integer> computing = spare.stream()
                .filter(index -> !iteration.get(index).operation().mnemonic().matches("nop|v?mov.*"))
                .collect(Collectors.toSet());
        if (kinds.size() > 1) {
            kinds.add(new Relief("execution ports", computing, plain.without(computing)));
        }
        pressure("stores", iteration.where(Iteration.Instruction::stores), LoopCode.Extra.STORE);
        pressure("loads", iteration.where(Iteration.Instruction::loads), LoopCode.Extra.LOAD);
        nops = Math.max(2, iteration.size() / 4);
        padded = plain.with(spreadOut(LoopCode.Extra.NOP, nops));
        hollow = plain.without(spare);
    }

    private Relief broken(LoopState state, List<Dependences.Recurrence> recurrences, Set<Integer> essential) {
        Set<Integer> stores = new HashSet<>();
        Map<Integer, Bytes> breakers = new HashMap<>();
        for (Dependences.Recurrence each : recurrences) {
            if (each.register() < 0) {
                stores.add(each.last());
            } else {

                target.breaker(each.register(), state.value(each.register()).word(0), iteration.code())
                        .ifPresent(code -> breakers.merge(
                                LoopLayout.START, code, (one, other) -> Bytes.join(List.of(one, other))));
            }
        }
        LoopLayout.Version version = plain.without(stores).with(breakers);
        return new Relief(
                stores.isEmpty() ? "dependence through a register" : "dependence through memory",
                recurrences.stream()
                        .flatMap(each -> each.instructions().stream())
                        .collect(Collectors.toSet()),
                Collections.disjoint(stores, essential) ? version : version.counted());
    }

    /** The instructions that others may follow: no branch, and none that one may fuse with. */
    private List<Integer> slots() {
        return IntStream.range(0, iteration.size())
                .filter(index -> iteration.get(index).way() == Iteration.Way.NO_BRANCH
                        && !iteration.get((index + 1) % iteration.size()).isConditional())
                .boxed()
                .toList();
    }

    private Map<Integer, Bytes> spreadOut(LoopCode.Extra kind, int count) {
        List<Integer> slots = slots().isEmpty() ? List.of(0) : slots();
        Map<Integer, Bytes> added = new HashMap<>();
        IntStream.range(0, count)
                .forEach(copy -> added.merge(
                        slots.get(copy * slots.size() / count),
                        target.extra(kind, LoopLayout.spare()),
                        (one, other) -> Bytes.join(List.of(one, other))));
        return added;
    }

    private void pressure(String cause, Set<Integer> users, LoopCode.Extra kind) {
        int added = Math.ceilDiv(users.size(), 2);
        if (added > 0) {
            memory.add(new Pressure(
                    cause,
                    users,
                    added,
                    plain.with(spreadOut(kind, added)),
                    plain.with(spreadOut(LoopCode.Extra.NOP, added))));
        }
    }

    /** The versions to time, in two rounds: the second only if the first settles nothing. */
    List<List<LoopLayout.Version>> experiments() {
        return List.of(
                chains.stream().map(Relief::version).toList(),
                Stream.of(
                                kinds.stream().map(Relief::version),
                                memory.stream().flatMap(each -> Stream.of(each.version(), each.control())),
                                Stream.of(padded, hollow))
                        .flatMap(versions -> versions)
                        .toList());
    }

    /** Empty if nothing that has been timed has moved it. {@code width} is the core's, in slots a cycle. */
    Optional<Verdict> verdict(double cycles, Map<LoopLayout.Version, Double> times, double width) {
        Optional<Verdict> chain = relief(chains, cycles, times);
        // Taking an instruction out also cuts its chain, so nothing else tells until the chains are ruled out.
        if (chain.isPresent() || !chains.stream().map(Relief::version).allMatch(times::containsKey)) {
            return chain;
        }
        for (Pressure each : memory) {
            double more = times.getOrDefault(each.version(), 0.0);
            if (more - times.getOrDefault(each.control(), more) > (1 - RELIEVED) * cycles
                    && more - cycles
                            > (1 + FULL)
                                    / 2
                                    * cycles
                                    * each.added()
                                    / each.critical().size()) {
                return Optional.of(new Verdict(
                        "throughput of " + each.cause() + ", " + iteration.places(each.critical()) + "; with "
                                + each.added() + " more " + spelled(more),
                        each.critical()));
            }
        }
        double longer = times.getOrDefault(padded, 0.0);
        return relief(kinds, cycles, times)
                .or(() -> Optional.of(new Verdict(
                                "the front end, " + iteration.size() + " instructions; with " + nops + " NOPs more "
                                        + spelled(longer),
                                Set.of()))
                        .filter(_ -> longer - cycles > FULL * nops / width && cycles * width < 2 * iteration.size()))
                .or(() -> Optional.ofNullable(times.get(hollow))
                        .filter(bare ->
                                !hollow.removed().isEmpty() && bare > RELIEVED * cycles && RELIEVED * bare < cycles)
                        .map(bare -> {
                            Set<Integer> kept = iteration.where(_ -> true);
                            kept.removeAll(hollow.removed());
                            return new Verdict(
                                    "its branches and addresses, " + iteration.places(kept)
                                            + "; with NOPs for the rest " + spelled(bare),
                                    kept);
                        }));
    }

    /** Of those that help about as much as the best, the first, which is about the fewest instructions. */
    private Optional<Verdict> relief(List<Relief> suspects, double cycles, Map<LoopLayout.Version, Double> times) {
        ToDoubleFunction<Relief> time = suspect -> times.getOrDefault(suspect.version(), cycles);
        List<Relief> helping = suspects.stream()
                .filter(suspect -> time.applyAsDouble(suspect) < RELIEVED * cycles)
                .toList();
        double best = helping.stream()
                .filter(suspect -> helping.size() == 1 || !suspect.equals(suspects.getLast()))
                .mapToDouble(time)
                .min()
                .orElse(0);
        return helping.stream()
                .filter(suspect -> RELIEVED * time.applyAsDouble(suspect) <= best)
                .findFirst()
                .map(suspect -> new Verdict(
                        suspect.cause() + ", " + iteration.places(suspect.critical()) + "; without it "
                                + spelled(time.applyAsDouble(suspect)),
                        suspect.critical()));
    }

    static String spelled(double cycles) {
        return Labels.cycles(cycles) + " cycles";
    }
}
