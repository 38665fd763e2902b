package dev.exegete.study;

import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.results.Figure;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Chains;
import dev.exegete.snippet.Copies;
import dev.exegete.snippet.Route;
import dev.exegete.snippet.SameRegister;
import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** Finds the special cases of a form: idioms on one register, eliminated moves and false dependencies. */
final class IdiomStudy {
    enum Kind {
        ZERO_IDIOM,
        DEPENDENCY_BREAKING,
        ELIMINATED,
        FALSE_DEPENDENCY
    }

    /** Ordinary as an integer of any width and as a float, so a zero result is the instruction's doing. */
    private static final Value NOT_ZERO = Value.of(0x3f91_3f92_3f93_3f94L);

    private static final double SLOWEST_TO_PROBE = 12;

    private static final double FASTEST_MICROCODE = 1.5;

    /** A chain through an output that the instruction should only write, and perhaps the same with the chain cut. */
    private record Overwrite(String slot, Chains.Chain chain, Optional<Chains.Chain> control) {}

    private final Form form;
    private final Optional<SameRegister> joined;
    private final Optional<Chains.Chain> same;
    private final List<Overwrite> overwrites = new ArrayList<>();
    private Optional<Snippet> outcome = Optional.empty();

    IdiomStudy(Form form, Chains chains) {
        this.form = form;
        this.joined = SameRegister.of(form);
        this.same = joined.flatMap(one -> chains.along(one.form(), one.route()));
    }

    Optional<Chains.Chain> first() {
        return same;
    }

    List<Chains.Chain> followUp(Readings readings, Chains chains, Copies copies, OptionalDouble throughput) {
        List<Chains.Chain> wanted = new ArrayList<>();
        if (same.isPresent() && net(readings, same.get()).orElse(1) < 0.8) {
            SameRegister one = joined.orElseThrow();
            outcome = one.startingFrom(NOT_ZERO)
                    .map(start -> copies.once(start, one.route().out()));
            outcome.ifPresent(snippet -> wanted.add(new Chains.Chain(snippet, List.of())));
        }
        for (int i = 0; i < form.slots().size(); i++) {
            Slot slot = form.slots().get(i);
            if (slot.writes()
                    && !slot.reads()
                    && !slot.isFixed()
                    && throughput.orElse(Double.MAX_VALUE) <= SLOWEST_TO_PROBE) {
                int delay = PathStudy.delayFor(throughput.getAsDouble()) + 1;
                // Microcode may keep the delay from overlapping even where there is no dependency.
                Optional<Chains.Chain> control =
                        throughput.getAsDouble() > FASTEST_MICROCODE ? chains.cut(form, i, delay) : Optional.empty();
                chains.delayed(form, new Route(Route.Kind.REGISTER, i, i), delay)
                        .ifPresent(chain -> {
                            overwrites.add(new Overwrite(slot.name(), chain, control));
                            wanted.add(chain);
                            control.ifPresent(wanted::add);
                        });
            }
        }
        return wanted;
    }

    List<OpcodeResult.Finding> result(Readings readings, Map<Route, OpcodeResult.PathLatency> paths) {
        List<OpcodeResult.Finding> findings = new ArrayList<>();
        same.flatMap(chain -> idiom(readings, chain, paths)).ifPresent(findings::add);
        paths.forEach((route, path) -> {
            boolean free = path.trial()
                    .trusted()
                    .filter(figure -> figure.cycles() == 0)
                    .isPresent();
            if (free
                    && route.kind() == Route.Kind.REGISTER
                    && route.in() != route.out()
                    && !form.slots().get(route.out()).bank().isFlags()
                    && !form.slots().get(route.in()).bank().isFlags()) {
                findings.add(
                        finding(Kind.ELIMINATED, "move eliminated: " + path.name() + " takes no time", path.trial()));
            }
        });
        for (Overwrite overwrite : overwrites) {
            double waited = net(readings, overwrite.chain()).orElse(-1);
            if (waited > -0.25
                    && overwrite.control().stream()
                            .allMatch(cut -> net(readings, cut).orElse(waited) < waited - 2)) {
                String detail = "false dependency: it waits for the old value of " + overwrite.slot();
                findings.add(finding(Kind.FALSE_DEPENDENCY, detail, readings.trial(overwrite.chain())));
            }
        }
        return findings;
    }

    /** With one register in all inputs, an ordinary instruction is no faster than its fastest path. */
    private Optional<OpcodeResult.Finding> idiom(
            Readings readings, Chains.Chain chain, Map<Route, OpcodeResult.PathLatency> paths) {
        SameRegister one = joined.orElseThrow();
        double fastest = one.inputs().stream()
                .map(input -> paths.get(new Route(Route.Kind.REGISTER, input, one.output())))
                .mapToDouble(path -> path == null
                        ? 0
                        : path.trial().trusted().map(Figure::cycles).orElse(0.0))
                .min()
                .orElse(0);
        if (fastest < 0.9 || net(readings, chain).orElse(fastest) > 0.8 * fastest) {
            return Optional.empty();
        }
        boolean zero = outcome.flatMap(snippet -> readings.get(snippet).witnessed())
                .filter(witness -> witness.observed().getFirst().word(0) == 0)
                .isPresent();
        String detail = (zero ? "zero idiom" : "dependency-breaking") + " with one register as all inputs";
        return Optional.of(finding(zero ? Kind.ZERO_IDIOM : Kind.DEPENDENCY_BREAKING, detail, readings.trial(chain)));
    }

    /** Cycles per copy beyond the least that the helpers take; negative when the chain is not one. */
    private static OptionalDouble net(Readings readings, Chains.Chain chain) {
        OptionalDouble total = readings.total(chain.snippet());
        Optional<Readings.Cost> cost = readings.cost(chain.hops());
        return total.isPresent() && cost.isPresent()
                ? OptionalDouble.of(total.getAsDouble() - cost.get().low())
                : OptionalDouble.empty();
    }

    private static OpcodeResult.Finding finding(Kind kind, String detail, Trial trial) {
        return new OpcodeResult.Finding(Labels.of(kind), detail, trial);
    }
}
