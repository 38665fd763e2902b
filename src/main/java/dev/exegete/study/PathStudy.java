package dev.exegete.study;

import dev.exegete.results.Figure;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Chains;
import dev.exegete.snippet.Route;
import dev.exegete.target.Form;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latency along one route.
 *
 * <p>A chain that runs no slower than independent copies do says only that the latency is no more than that. The path
 * may take less, take no time, or not be there at all. A second chain with a slow helper in it tells which.
 */
final class PathStudy {
    /** Under this many cycles a copy, a chain is not waiting for an execution unit. */
    private static final double ONE_CYCLE = 0.9;

    private static final double NO_TIME = 0.15;
    private static final double CLEARLY_SLOWER = 1.12;

    /** Beyond this throughput, the delay needed would be longer than a core can look ahead. */
    private static final double SLOWEST_TO_DELAY = 30;

    private final Form form;
    private final Route route;
    private final Chains.Chain plain;
    private Optional<Chains.Chain> delayed = Optional.empty();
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

    Optional<Chains.Chain> followUp(Readings readings, Chains chains, OptionalDouble throughput) {
        OptionalDouble total = readings.total(plain.snippet());
        Optional<Readings.Cost> cost = readings.cost(plain.hops());
        if (total.isEmpty() || cost.isEmpty() || route.isRoundTrip()) {
            return Optional.empty();
        }
        double rate = throughput.orElse(total.getAsDouble());
        limitedByThroughput = total.getAsDouble() < CLEARLY_SLOWER * rate || total.getAsDouble() - cost.get().low() < ONE_CYCLE;
        if (limitedByThroughput && route.kind() != Route.Kind.MEMORY && rate <= SLOWEST_TO_DELAY) {
            delayed = chains.delayed(form, route, delayFor(rate));
        }
        return delayed;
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
        Trial first = readings.trial(plain);
        Figure figure = first.figure();
        if (figure == null) {
            return first;
        }
        if (route.isRoundTrip()) {
            return bounded(first, figure, "only the round trip through a store and a load can be timed");
        }
        if (delayed.isEmpty()) {
            return limitedByThroughput ? bounded(first, figure, "a chain runs no slower than independent copies") : first;
        }
        Trial second = readings.trial(delayed.get());
        return compared(first, figure, second, readings).backedBy(first, second);
    }

    private Trial compared(Trial first, Figure figure, Trial second, Readings readings) {
        Optional<Figure> trusted = second.trusted();
        if (trusted.isEmpty()) {
            return bounded(first, figure, "a chain runs no slower than independent copies");
        }
        Chains.Chain chain = delayed.orElseThrow();
        if (readings.total(chain.snippet()).orElseThrow() < readings.cost(chain.hops()).orElseThrow().low() - 0.75) {
            return new Trial(Status.MEASURED, Trial.INDEPENDENT, "the output does not wait for this input", null, List.of());
        }
        Figure other = trusted.get();
        if (other.cycles() < NO_TIME) {
            return second.with(new Figure(0, 0, other.high(), false, other.samples(), other.clock()), null);
        }
        // The delay can add a bypass between execution domains, so it counts only when it shows less.
        return other.cycles() < figure.cycles() - 0.25 ? second : first;
    }

    private static Trial bounded(Trial trial, Figure figure, String why) {
        return trial.with(figure.atMost(0), trial.status() == Status.MEASURED ? why : trial.detail());
    }
}
