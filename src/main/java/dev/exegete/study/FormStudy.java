package dev.exegete.study;

import dev.exegete.results.Figure;
import dev.exegete.results.OpcodeResult;
import dev.exegete.snippet.Chains;
import dev.exegete.snippet.Copies;
import dev.exegete.snippet.Route;
import dev.exegete.target.Form;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** All the experiments on one form, in two steps. */
final class FormStudy {
    record Found(
            List<OpcodeResult.PathLatency> paths,
            OpcodeResult.Throughput throughput,
            List<OpcodeResult.Finding> findings) {}

    private final Form form;
    private final Chains chains;
    private final Copies copies;
    private final ThroughputStudy throughput;
    private final List<PathStudy> paths = new ArrayList<>();
    private final Optional<IdiomStudy> idioms;

    /** Idioms do not depend on an opcode's variant, so only one of its forms looks for them. */
    FormStudy(Form form, List<Route> routes, Chains chains, Copies copies, boolean withIdioms) {
        this.form = form;
        this.chains = chains;
        this.copies = copies;
        this.throughput = new ThroughputStudy(form, copies);
        this.idioms = withIdioms ? Optional.of(new IdiomStudy(form, chains)) : Optional.empty();
        for (Route route : routes) {
            chains.along(form, route).ifPresent(chain -> paths.add(new PathStudy(form, route, chain)));
        }
    }

    List<Chains.Chain> first() {
        List<Chains.Chain> wanted = new ArrayList<>();
        throughput.first().forEach(snippet -> wanted.add(new Chains.Chain(snippet, List.of())));
        paths.forEach(path -> wanted.add(path.first()));
        idioms.flatMap(IdiomStudy::first).ifPresent(wanted::add);
        return wanted;
    }

    List<Chains.Chain> followUp(Readings readings) {
        OptionalDouble rate = throughput.cycles(readings);
        List<Chains.Chain> wanted = new ArrayList<>();
        throughput.followUp(readings).forEach(snippet -> wanted.add(new Chains.Chain(snippet, List.of())));
        paths.forEach(path -> wanted.addAll(path.followUp(readings, chains, rate)));
        idioms.ifPresent(study -> wanted.addAll(study.followUp(readings, chains, copies, rate)));
        return wanted;
    }

    Found result(Readings readings) {
        Map<Route, OpcodeResult.PathLatency> latencies = new LinkedHashMap<>();
        double recurrence = 0;
        for (PathStudy path : paths) {
            OpcodeResult.PathLatency latency = path.result(readings);
            Route route = path.route();
            latencies.put(route, latency);
            if (route.kind() == Route.Kind.REGISTER
                    && route.in() == route.out()
                    && !form.slots().get(route.in()).isFixed()) {
                recurrence = Math.max(
                        recurrence, latency.trial().trusted().map(Figure::low).orElse(0.0));
            }
        }
        return new Found(
                List.copyOf(latencies.values()),
                throughput.result(readings, recurrence),
                idioms.map(study -> study.result(readings, latencies)).orElse(List.of()));
    }
}
