package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Solves for what one pass of a loop starts with, so that its addresses are mapped and its own exit comes when it should. */
final class StartValues {
    private final LoopState loop;
    private final Inductions inductions;
    private final Roles roles;
    private final Map<Linear.Symbol, Long> values;

    private StartValues(LoopState loop, Map<Linear.Symbol, Long> given) {
        this.loop = loop;
        this.inductions = loop.inductions();
        this.roles = loop.roles();
        this.values = new LinkedHashMap<>(given);
    }

    /** For a pass of so many iterations in one of the windows. {@code given} is the same in every pass. */
    static Map<Linear.Symbol, Long> solve(LoopState loop, Map<Linear.Symbol, Long> given, int trips, int window) {
        var start = new StartValues(loop, given);
        Optional<Linear> atExit = start.testedAfter(trips - 1);
        start.parkPointers();
        for (Streams.Walk walk : loop.walks()) {
            atExit.filter(tested -> start.comesFirst(tested, walk)).ifPresent(start::endAt);
            start.place(walk, window);
        }
        atExit.ifPresent(start::endAt);
        start.fillTheRest();
        return start.values;
    }

    /** What the exit compares with zero, so many iterations on. */
    private Optional<Linear> testedAfter(int iterations) {
        return loop.exit().stream()
                .mapToObj(index -> requireNonNull(inductions.tests().get(index)))
                .findFirst()
                .map(tested -> loop.plain(tested)
                        .plus(iterations * inductions.step(tested).orElseThrow().value(values)));
    }

    /** Pointers that walk no stream all point at one node. */
    private void parkPointers() {
        roles.pointers().stream()
                .filter(inductions::isSettable)
                .filter(symbol -> inductions.step(symbol).isEmpty()
                        || loop.walks().stream().noneMatch(walk -> walk.base().times(symbol) != 0))
                .forEach(symbol -> values.putIfAbsent(symbol, Streams.NODE));
    }

    /** Whether the exit has one unknown left, which placing the walk might take. */
    private boolean comesFirst(Linear tested, Streams.Walk walk) {
        List<Linear.Symbol> unknown = open(tested);
        List<Linear.Symbol> ofWalk = open(walk.base());
        return unknown.size() == 1
                && (ofWalk.size() > 1
                        || (unknown.equals(ofWalk) && tested.symbols().size() > 1));
    }

    private void endAt(Linear tested) {
        settle(tested, 0, false);
    }

    private void place(Streams.Walk walk, int window) {
        if (roles.hasAnchor(walk.base()) || Collections.disjoint(walk.base().symbols(), roles.pointers())) {
            long length = loop.windows() * loop.iterations() + Passes.MOST_BEYOND;
            long start = loop.streams().start(walk, roles.content(walk), length);
            settle(walk.base(), start + walk.stride() * loop.iterations() * window, true);
        }
    }

    private void fillTheRest() {
        Stream<Linear> registers = loop.inputs()
                .filter(register -> register < loop.semantics().generalRegisters())
                .mapToObj(Linear::register);
        Stream.of(
                        inductions.uses().stream().map(Inductions.Use::address),
                        inductions.tests().values().stream(),
                        registers)
                .flatMap(sums -> sums)
                .flatMap(value -> value.symbols().stream())
                .filter(inductions::isSettable)
                .forEach(symbol -> {
                    Linear original = loop.plain(Linear.of(symbol));
                    original.symbols().forEach(part -> values.putIfAbsent(part, aligned(part, loop.usual(part))));
                    values.putIfAbsent(symbol, original.value(values));
                });
    }

    private List<Linear.Symbol> open(Linear value) {
        return value.symbols().stream()
                .filter(symbol -> inductions.isSettable(symbol) && !values.containsKey(symbol))
                .toList();
    }

    /** Gives one open symbol the value that makes a sum right, and the others zero. What is fixed and added once is likeliest a pointer. */
    private void settle(Linear sum, long wanted, boolean address) {
        boolean prefersFixed = address || open(sum).stream().anyMatch(inductions::isFixed);
        List<Linear.Symbol> open = open(sum).stream()
                .sorted(Comparator.comparing((Linear.Symbol symbol) -> !(symbol instanceof Linear.Data))
                        .thenComparing(symbol -> Math.abs(sum.times(symbol)) != 1
                                || (address && inductions.step(symbol).isEmpty()))
                        .thenComparing(symbol -> inductions.isFixed(symbol) != prefersFixed))
                .toList();
        open.stream().skip(1).forEach(symbol -> values.put(symbol, 0L));
        open.stream()
                .limit(1)
                .forEach(symbol ->
                        values.put(symbol, aligned(symbol, (wanted - sum.value(values)) / sum.times(symbol))));
    }

    private long aligned(Linear.Symbol symbol, long value) {
        return symbol instanceof Linear.Held(int register)
                ? value & -loop.semantics().alignment(register)
                : value;
    }
}
