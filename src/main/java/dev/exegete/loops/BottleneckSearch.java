package dev.exegete.loops;

import dev.exegete.benchmark.Repeater;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds what limits a loop, by changing it and seeing what moves. It takes away the cause that explains most, and if much time is left
 * searches the changed loop for a second. It is told the times, and runs nothing itself.
 */
final class BottleneckSearch {
    /** A change that leaves less than this share of the time has taken a limit away. */
    static final double RELIEVED = 0.88;

    /** What is added to a full resource costs its own time there, give or take this share. More comes of something else. */
    private static final double SHARE_TOLERANCE = 0.3;

    /** Breaking a chain also ends the stalls on it, so a stall is named before the chain if it gains this share as much. */
    private static final double STALL_BEFORE_CHAIN = 0.4;

    /** Time above the floor is worth a second cause, or a word, from this share of the whole. */
    private static final double MUCH = 0.3;

    /** What limits it, and the instructions that this is about. */
    record Verdict(Diagnosis diagnosis, Set<Integer> critical) {}

    /** A suspect that its experiment bore out. It gains nothing if it is a resource that is full, which accounts for all the time. */
    private record Shown(Suspect suspect, double cycles, double gain) {
        Bottleneck cause() {
            return suspect.cause().apply(CycleEstimate.rounded(cycles));
        }
    }

    /** A version that is searched, its time, and the instructions of the cause that it is rid of. */
    private record Base(Version version, double cycles, Set<Integer> blamed) {}

    private final Anatomy anatomy;
    private final ResourceSuspects resources;
    private final VersionTimes times;
    private final double width;

    BottleneckSearch(PreparedLoop loop, double width, VersionTimes.Timer timer) {
        this.anatomy = new Anatomy(loop);
        this.resources = new ResourceSuspects(anatomy);
        this.times =
                new VersionTimes(timer, loop.iteration().has(each -> each.is(Operation.Trait.SLOW_ON_SPECIAL_VALUES)));
        this.width = width;
    }

    /** For a loop that takes so many cycles an iteration on a core of that width. */
    static Optional<Verdict> of(PreparedLoop loop, double cycles, double width, Repeater repeater) {
        VersionTimes.Timer timer = versions -> loop.read(versions, loop.memory(), repeater);
        return new BottleneckSearch(loop, width, timer).find(cycles);
    }

    /** Empty if no change moves it, and it is far from the floor. */
    Optional<Verdict> find(double cycles) {
        if (isAtFloor(cycles, RELIEVED)) {
            return Optional.of(new Verdict(Diagnosis.of(floorCause()), Set.of()));
        }
        var whole = new Base(anatomy.plain(), cycles, Set.of());
        Optional<Shown> first = search(whole);
        if (first.isPresent()) {
            return Optional.of(explain(whole, first.get()));
        }
        return mostOfIt(whole);
    }

    /** The front end or the floor, if that accounts for most of a time that no experiment explains. */
    private Optional<Verdict> mostOfIt(Base whole) {
        double bare = bareCycles(whole);
        if (RELIEVED * bare > floor() && bare > (1 - MUCH) * whole.cycles() && bare < whole.cycles()) {
            Suspect suspect = resources.bare(bare);
            Bottleneck cause = new Shown(suspect, bare, 0).cause();
            return Optional.of(new Verdict(leaving(cause, whole.cycles() - bare), suspect.critical()));
        }
        if (isAtFloor(whole.cycles(), 1 - MUCH)) {
            return Optional.of(new Verdict(leaving(floorCause(), whole.cycles() - floor()), Set.of()));
        }
        return Optional.empty();
    }

    private static Diagnosis leaving(Bottleneck cause, double unexplained) {
        double rounded = CycleEstimate.rounded(unexplained);
        return new Diagnosis(List.of(cause), rounded > 0 ? rounded : null);
    }

    /** What it takes at least with NOPs for its work, or zero if that is not known. */
    private double bareCycles(Base whole) {
        return range(resources.bare(whole.cycles()).changed(), whole)
                .map(VersionTimes.Range::least)
                .orElse(0.0);
    }

    /** The cycles that its slots take to dispatch. */
    private double dispatch() {
        return resources.slots() / width / anatomy.loop().trips();
    }

    private boolean isFloorItsCounter() {
        return resources.slots() <= width;
    }

    private double floor() {
        return isFloorItsCounter() ? 1.0 / anatomy.loop().trips() : dispatch();
    }

    /** A loop that is clearly faster than its slots allow shows that they, or the width, are miscounted. */
    private boolean isAtFloor(double cycles, double share) {
        return share * cycles <= floor() && (isFloorItsCounter() || cycles >= RELIEVED * floor());
    }

    private Bottleneck floorCause() {
        return isFloorItsCounter()
                ? new Bottleneck.Floor()
                : resources.frontEnd(width, CycleEstimate.rounded(dispatch()));
    }

    /** The cycles that a cause leaves beyond those of the floor and the front end, if they are many. */
    private Optional<Double> left(Shown shown, Base whole) {
        double left = shown.cycles() - Math.max(floor(), bareCycles(whole));
        return shown.gain() > 0 && left > MUCH * whole.cycles()
                ? Optional.of(CycleEstimate.rounded(left))
                : Optional.empty();
    }

    private Verdict explain(Base whole, Shown first) {
        List<Shown> causes = List.of(first);
        if (left(first, whole).isPresent()) {
            causes = search(new Base(
                            first.suspect().changed(),
                            first.cycles(),
                            first.suspect().critical()))
                    .map(second -> ordered(whole, first, second))
                    .orElse(causes);
        }
        Double unexplained = left(causes.getLast(), whole).orElse(null);
        return new Verdict(
                new Diagnosis(causes.stream().map(Shown::cause).toList(), unexplained),
                causes.getFirst().suspect().critical());
    }

    /** The second comes first if it gains more by itself, and does not just take the first away with it. */
    private List<Shown> ordered(Base whole, Shown first, Shown second) {
        if (second.gain() > first.gain()
                && Collections.disjoint(
                        first.suspect().critical(), second.suspect().critical())) {
            times.time(List.of(second.suspect()), whole.version());
            Optional<Shown> alone = relief(second.suspect(), whole)
                    .filter(shown -> shown.gain() > first.gain() && second.cycles() < RELIEVED * shown.cycles());
            if (alone.isPresent()) {
                return List.of(
                        alone.get(),
                        new Shown(first.suspect(), second.cycles(), alone.get().cycles() - second.cycles()));
            }
        }
        return List.of(first, second);
    }

    private Optional<Shown> search(Base base) {
        List<Suspect> stalls = Stream.concat(CodeHazards.of(anatomy).stream(), AddressHazards.of(anatomy).stream())
                .filter(suspect -> isOpen(suspect, base)
                        && (base.blamed().isEmpty() || !suspect.critical().equals(base.blamed())))
                .toList();
        List<Suspect> chains = ChainSuspects.of(anatomy, base.version()).stream()
                .filter(suspect -> isOpen(suspect, base))
                .toList();
        Suspect bare = resources.bare(base.cycles());
        time(base, Stream.of(stalls, chains, List.of(bare)).flatMap(List::stream));
        Optional<Shown> stall = best(stalls, base);
        Optional<Shown> chain = best(chains, base);
        if (stall.isPresent()
                && stall.get().gain()
                        >= STALL_BEFORE_CHAIN * chain.map(Shown::gain).orElse(0.0)) {
            return stall;
        }
        Optional<Shown> found = chain.or(() -> unmoved(bare, base));
        // Taking an instruction out also ends its stalls and cuts its chain, so nothing else counts until those are
        // ruled out.
        if (found.isPresent()
                || !Stream.concat(stalls.stream(), chains.stream()).allMatch(suspect -> isRuledOut(suspect, base))) {
            return found;
        }
        return searchResources(base);
    }

    private Optional<Shown> searchResources(Base base) {
        List<ResourceSuspects.Pressure> pressures = resources.pressures(base.cycles());
        List<Suspect> kinds = resources.kinds(base.blamed(), (1 - MUCH) * base.cycles()).stream()
                .filter(suspect -> isOpen(suspect, base))
                .toList();
        Optional<Suspect> chain = ChainSuspects.unchained(anatomy)
                .or(() -> ChainSuspects.withinAnIteration(anatomy))
                .filter(suspect -> isOpen(suspect, base));
        Optional<Suspect> skeleton = resources.skeleton();
        List<Suspect> all = new ArrayList<>(kinds);
        pressures.forEach(pressure -> all.add(pressure.suspect()));
        chain.ifPresent(all::add);
        skeleton.ifPresent(all::add);
        time(base, all.stream());
        return chain.flatMap(suspect -> relief(suspect, base))
                .or(() -> pressures.stream()
                        .flatMap(pressure -> full(pressure, base).stream())
                        .findFirst())
                .or(() -> best(kinds, base))
                .or(() -> skeleton.flatMap(suspect -> unmoved(suspect, base)));
    }

    /** Whether it changes anything that the base has not. */
    private boolean isOpen(Suspect suspect, Base base) {
        Version own = suspect.changed();
        Version done = base.version();
        boolean addsAnew = own.added().entrySet().stream()
                .anyMatch(each -> !each.getValue().equals(done.added().get(each.getKey())));
        Version rest = own.with(Map.of()).shifted(done.shift() == 0 ? own.shift() : 0);
        return addsAnew || !done.and(rest).equals(done);
    }

    private void time(Base base, Stream<Suspect> suspects) {
        times.time(suspects.map(suspect -> suspect.on(base.version())).toList(), base.version());
    }

    private Optional<VersionTimes.Range> range(Version change, Base base) {
        return times.of(base.version().and(change));
    }

    private boolean isRuledOut(Suspect suspect, Base base) {
        return range(suspect.changed(), base).isPresent();
    }

    private Optional<Shown> relief(Suspect suspect, Base base) {
        Optional<VersionTimes.Range> changed = range(suspect.changed(), base);
        Optional<VersionTimes.Range> control = range(suspect.control(), base);
        if (changed.isEmpty() || control.isEmpty()) {
            return Optional.empty();
        }
        double before = Math.min(base.cycles(), control.get().least());
        double after = changed.get().most();
        return after < RELIEVED * before ? Optional.of(new Shown(suspect, after, before - after)) : Optional.empty();
    }

    /** Of those that gain most of what the best does, the first, which is the narrowest change. */
    private Optional<Shown> best(List<Suspect> suspects, Base base) {
        List<Shown> helping = suspects.stream()
                .flatMap(suspect -> relief(suspect, base).stream())
                .toList();
        double most = helping.stream().mapToDouble(Shown::gain).max().orElse(0);
        return helping.stream()
                .filter(shown -> shown.gain() >= (1 - MUCH) * most)
                .findFirst();
    }

    private Optional<Shown> unmoved(Suspect suspect, Base base) {
        return range(suspect.changed(), base)
                .filter(range -> range.least() > RELIEVED * base.cycles() && RELIEVED * range.most() < base.cycles())
                .map(range -> new Shown(suspect, range.most(), 0));
    }

    private Optional<Shown> full(ResourceSuspects.Pressure pressure, Base base) {
        Optional<VersionTimes.Range> control = range(pressure.suspect().control(), base);
        double due = pressure.share() * base.cycles();
        return range(pressure.suspect().changed(), base)
                .filter(more -> Math.abs(more.least() - base.cycles() - due) < SHARE_TOLERANCE * due)
                .filter(more ->
                        control.isPresent() && more.least() - control.get().most() > (1 - RELIEVED) * base.cycles())
                .map(more -> new Shown(pressure.suspect(), more.most(), 0));
    }
}
