package dev.exegete.study;

import dev.exegete.results.Figure;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Chains;
import dev.exegete.snippet.Route;
import dev.exegete.target.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latency along one route.
 *
 * <p>A chain that runs no slower than independent copies do says only that the latency is no more than that. The path
 * may take less, take no time, or not be there at all. A second chain with a slow helper in it tells which.
 *
 * <p>A chain that takes a fraction of a cycle more than a whole number is losing time now and then to the choice of
 * ports. It is run again in other rhythms, and since no chain can beat the true latency, the fastest counts.
 */
final class PathStudy {
    /** Under this many cycles a copy, a chain is not waiting for an execution unit. */
    private static final double ONE_CYCLE = 0.9;

    private static final double NO_TIME = 0.15;
    private static final double CLEARLY_SLOWER = 1.12;

    /** Beyond this throughput, the delay needed would be longer than a core can look ahead. */
    private static final double SLOWEST_TO_DELAY = 30;

    private static final List<Integer> SPACINGS = List.of(1, 2, 5);

 private static final String NO_SLOWER = "a chain runs no slower than independent copies";

 private final Form form;
    private final Route route;
    private final Chains.Chain plain;
    private Optional<Chains.Chain> delayed = Optional.empty();
    private final List<Chains.Chain> spaced = new ArrayList<>();
 private boolean limitedByThroughput;

    PathStudy(Form form, Route route, Chains.Chain plain) {
        this.form = form;
        this.route = route;
        this.plain = plain;
    }

    Route route() {
        return route;
    }

    Chains.Chain first() {
        return plain;
    }

    /** A delay that the instruction's own throughput cannot be mistaken for. */
    static int delayFor(double throughput) {
        return (int) Math.ceil(2 * throughput + 2.9);
    }

    List<Chains.Chain> followUp(Readings readings, Chains chains, OptionalDouble throughput) {
        OptionalDouble total = readings.rough(plain.snippet());
        Optional<Readings.Cost> cost = readings.cost(plain.hops());
        if (total.isEmpty() || cost.isEmpty() || route.isRoundTrip()) {
            return List.of();
        }
        double rate = throughput.orElse(total.getAsDouble());
        limitedByThroughput = total.getAsDouble() < CLEARLY_SLOWER * rate || total.getAsDouble() - cost.get().low() < ONE_CYCLE;
        boolean uneven = total.getAsDouble() >= ONE_CYCLE && readings.isInDoubt(plain.snippet(), Readings::isWhole);
        if ((limitedByThroughput || uneven) && route.kind() != Route.Kind.MEMORY && rate <= SLOWEST_TO_DELAY) {
            delayed = chains.delayed(form, route, delayFor(rate));
        }
        if (uneven && !limitedByThroughput) {
            SPACINGS.forEach(nops -> chains.spaced(nops).along(form, route).ifPresent(spaced::add));
        }
        return Stream.concat(delayed.stream(), spaced.stream()).toList();
    }

    OpcodeResult.PathLatency result(Readings readings) {
        return new OpcodeResult.PathLatency(
                form.variant(),
                Labels.of(route.kind()),
                route.from(form),
                route.to(form),
                operand(form.fields().lastIndexOf(new Form.Field.InSlot(route.in()))),
                operand(form.fields().indexOf(new Form.Field.InSlot(route.out()))),
                trial(readings));
    }

    private static @Nullable Integer operand(int index) {
        return index < 0 ? null : index;
    }

    private Trial trial(Readings readings) {
        Trial best = readings.trial(plain);
        for (Chains.Chain chain : spaced) {
            Trial other = readings.trial(chain);
            best = Trials.isBetter(other, best) ? other : best;
        }
        if (route.isRoundTrip()) {
            return bounded(best, "only the round trip through a store and a load can be timed");
        }
        Optional<Trial> slowed = delayed.map(readings::trial).filter(trial -> trial.trusted().isPresent());
        if (slowed.isEmpty()) {
            return limitedByThroughput ? bounded(best, NO_SLOWER) : best;
        }
        return compared(best, slowed.get(), readings).backedBy(best, slowed.get());
    }

    private Trial compared(Trial first, Trial second, Readings readings) {
        Chains.Chain chain = delayed.orElseThrow();
        if (readings.total(chain.snippet()).orElseThrow() < readings.cost(chain.hops()).orElseThrow().low() - 0.75) {
            return new Trial(Status.MEASURED, Trial.INDEPENDENT, "the output does not wait for this input", null, List.of());
        }
        Figure other = second.trusted().orElseThrow();
        if (other.cycles() < NO_TIME) {
            return second.with(new Figure(0, 0, other.high(), false, other.samples(), other.clock()), null);
        }
        // The delay can add a bypass between execution domains, so it counts only when it shows less.
        if (Trials.isBetter(second, first)) {
            return second;
        }
        return first.trusted().filter(figure -> figure.cycles() < ONE_CYCLE).isPresent() ? bounded(first, NO_SLOWER) : first;
    }

    private static Trial bounded(Trial trial, String why) {
        Figure figure = trial.figure();
        return figure == null ? trial : trial.with(figure.atMost(0), trial.status() == Status.MEASURED ? why : trial.detail());
    }
}
