package dev.exegete.ports.fit;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap.Access;
import dev.exegete.ports.experiments.PortHeuristics;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Numbers ports, and ties sets and units to resources, after the scheduling model. It changes nothing but names. */
public record PortNames(Resources resources, Function<String, Optional<SchedClass>> classes) {
    private static final Pattern NUMBERED = Pattern.compile(".*?(\\d{1,2})");

    private record Named(int mask, Access access, String resource) {}

    /** The resource of the kind's size that the model gives to enough of its members, and to most. */
    Optional<String> resource(Blockers.Kind kind) {
        boolean slow = kind.blocker().isUnpipelined();
        Map<Set<String>, List<String>> votes = new LinkedHashMap<>();
        kind.members().stream()
                .flatMap(member -> classes.apply(member.key()).stream())
                .flatMap(model -> resources.declared(model).stream())
                .filter(use -> use.units() == kind.ports() && (use.cycles() > 1 || !slow))
                .forEach(use -> votes.computeIfAbsent(resources.ports(use.resource()), _ -> new ArrayList<>())
                        .add(use.resource()));
        return votes.values().stream()
                .filter(names -> PortHeuristics.VOTE_DIVISOR * names.size()
                        > kind.members().size())
                .max(Comparator.comparingInt(List::size))
                .map(names ->
                        Collections.max(names, Comparator.comparingInt(name -> Collections.frequency(names, name))));
    }

    /**
     * The resource for each kind's set. A single port keeps the name that its members vote for only if that unit is in just
     * the wider sets that the port is in. Otherwise it gets the one unit that is, if there is one.
     */
    List<Optional<String>> resources(List<Blockers.Kind> kinds, int[] masks) {
        List<Optional<String>> voted = distinct(kinds, masks);
        List<Named> wide = IntStream.range(0, masks.length)
                .filter(set ->
                        Integer.bitCount(masks[set]) > 1 && voted.get(set).isPresent())
                .mapToObj(set -> new Named(
                        masks[set], kinds.get(set).access(), voted.get(set).orElseThrow()))
                .toList();
        return IntStream.range(0, masks.length)
                .mapToObj(set -> Integer.bitCount(masks[set]) > 1
                        ? ofSet(masks[set], kinds.get(set).access(), voted.get(set), wide)
                        : ofPort(masks[set], voted.get(set), wide))
                .toList();
    }

    /** A model that has no narrower resource for some loads still has them on the wider one. */
    private Optional<String> ofSet(int mask, Access access, Optional<String> voted, List<Named> wide) {
        return wide.stream()
                .filter(other -> other.mask() != mask && PortGroup.isWithin(mask, other.mask()))
                .filter(other -> access != Access.NONE && other.access() == access)
                .map(Named::resource)
                .filter(around -> voted.stream().noneMatch(own -> resources.countsAgainst(own, around)))
                .findFirst()
                .or(() -> voted);
    }

    private Optional<String> ofPort(int mask, Optional<String> voted, List<Named> wide) {
        Predicate<Named> around = other -> PortGroup.isWithin(mask, other.mask());
        Predicate<String> fits = unit -> wide.stream()
                .allMatch(other ->
                        around.test(other) == resources.ports(other.resource()).contains(unit));
        List<String> fitting = resources.all().stream()
                .filter(unit -> unit.units() == 1)
                .map(Resource::name)
                .filter(fits)
                .toList();
        boolean unique = fitting.size() == 1 && wide.stream().anyMatch(around);
        return voted.filter(fits).or(() -> unique ? Optional.of(fitting.getFirst()) : Optional.empty());
    }

    /** The votes, but where two sets vote for the same units, only for the one that overlaps the other sets as those units do. */
    private List<Optional<String>> distinct(List<Blockers.Kind> kinds, int[] masks) {
        List<Optional<String>> voted = kinds.stream().map(this::resource).toList();
        List<Set<String>> units = voted.stream()
                .map(name -> name.map(resources::ports).orElse(Set.of()))
                .toList();
        BiPredicate<Integer, Integer> overlapAlike = (set, other) -> Integer.bitCount(masks[set] & masks[other])
                == units.get(set).stream().filter(units.get(other)::contains).count();
        IntToLongFunction agreement = set -> IntStream.range(0, masks.length)
                .filter(other -> !units.get(other).isEmpty() && overlapAlike.test(set, other))
                .count();
        IntPredicate outvoted = set -> IntStream.range(0, masks.length)
                .anyMatch(other -> masks[other] != masks[set]
                        && units.get(set).size() > 1
                        && units.get(other).equals(units.get(set))
                        && agreement.applyAsLong(other) >= agreement.applyAsLong(set));
        return IntStream.range(0, masks.length)
                .mapToObj(set -> outvoted.test(set) ? Optional.<String>empty() : voted.get(set))
                .toList();
    }

    /**
     * The same sets with the ports renumbered. A port gets the number in the name of the model's unit that belongs to the
     * same sets, or where those numbers repeat, that unit's place in the model's order.
     */
    int[] renumbered(int[] masks, List<Optional<String>> named) {
        int all = PortGroup.union(Arrays.stream(masks));
        List<Integer> ports = new ArrayList<>(PortGroup.members(all).boxed().toList());
        // Ports that no unit matches are ordered by the sets that they are in, not by the accidents of the search.
        ports.sort(Comparator.comparing(port -> Arrays.stream(masks)
                .mapToObj(mask -> (mask >> port & 1) == 1 ? "a" : "b")
                .collect(Collectors.joining())));
        Map<Integer, Resource> matched = match(ports, masks, named);
        List<Integer> inOrder = resources.all().stream()
                .flatMap(unit -> ports.stream().filter(port -> unit.equals(matched.get(port))))
                .toList();
        List<Integer> own = inOrder.stream()
                .map(port -> NUMBERED.matcher(requireNonNull(matched.get(port)).name()))
                .filter(Matcher::matches)
                .map(digits -> Integer.parseInt(digits.group(1)))
                .filter(number -> number < PortGroup.MOST_PORTS)
                .distinct()
                .toList();
        Map<Integer, Integer> numbers = new HashMap<>();
        for (int i = 0; i < inOrder.size(); i++) {
            numbers.put(inOrder.get(i), own.size() == inOrder.size() ? own.get(i) : i);
        }
        ports.forEach(port -> numbers.putIfAbsent(
                port,
                IntStream.range(0, PortGroup.MOST_PORTS)
                        .filter(free -> !numbers.containsValue(free))
                        .findFirst()
                        .orElse(0)));
        return Arrays.stream(masks)
                .map(mask -> PortGroup.members(mask)
                        .map(port -> 1 << requireNonNull(numbers.get(port)))
                        .sum())
                .toArray();
    }

    /** Each port's unit. A resource of several like units takes as many ports. */
    private Map<Integer, Resource> match(List<Integer> ports, int[] masks, List<Optional<String>> named) {
        record Pairing(int port, Resource unit, long agreeing, long differing) {}
        int[] known = IntStream.range(0, masks.length)
                .filter(set -> named.get(set).isPresent())
                .toArray();
        List<Pairing> pairings = new ArrayList<>();
        for (int port : ports) {
            for (Resource unit : resources.all()) {
                IntPredicate hasPort = set -> (masks[set] >> port & 1) == 1;
                IntPredicate hasUnit =
                        set -> resources.ports(named.get(set).orElseThrow()).contains(unit.name());
                long agreeing = IntStream.of(known).filter(hasPort.and(hasUnit)).count();
                long differing = IntStream.of(known)
                        .filter(set -> hasPort.test(set) != hasUnit.test(set))
                        .count();
                pairings.add(new Pairing(port, unit, agreeing, differing));
            }
        }
        Map<Integer, Resource> matched = new HashMap<>();
        pairings.stream()
                .filter(pairing -> pairing.agreeing() > 0)
                .sorted(Comparator.comparingLong(pairing -> pairing.differing() - pairing.agreeing()))
                .forEachOrdered(pairing -> {
                    if (Collections.frequency(matched.values(), pairing.unit())
                            < pairing.unit().units()) {
                        matched.putIfAbsent(pairing.port(), pairing.unit());
                    }
                });
        return matched;
    }
}
