package dev.exegete.loops;

import dev.exegete.benchmark.Repeater;
import dev.exegete.code.Snippet;
import dev.exegete.isa.AdverseCode;
import dev.exegete.isa.LoopCode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.DataCase;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Says whether a loop's figure is a best case, and measures the other end. */
final class AdverseCase {
    /** A figure is only a bound if the added code alone may account for this share of it. */
    private static final double MOST_OVERHEAD = 0.25;

    record Found(DataCase data, List<String> notes) {}

    private final PreparedLoop loop;
    private final Optional<AdverseCode> code;
    private final DataDependence data;
    private final String clock;
    private final List<String> notes = new ArrayList<>();

    private AdverseCase(PreparedLoop loop, Optional<AdverseCode> code, String clock) {
        this.loop = loop;
        this.code = code;
        this.data = DataDependence.of(loop.state(), code);
        this.clock = clock;
    }

    /** Without a repeater nothing is timed. */
    static Found of(PreparedLoop loop, LoopCode target, Trial plain, Optional<Repeater> repeater, String clock) {
        return new AdverseCase(loop, target.adverse(), clock).found(plain, repeater);
    }

    private Found found(Trial plain, Optional<Repeater> repeater) {
        List<String> places = data.described(loop.iteration());
        if (places.isEmpty()) {
            return new Found(new DataCase(DataCase.Kind.EXACT, null), List.of());
        }
        notes.add("a best case: data decides " + String.join(" and ", places));
        CycleEstimate adverse = null;
        if (repeater.isPresent() && plain.trusted().isPresent()) {
            try {
                adverse = adverse(plain.trusted().get(), repeater.get());
            } catch (Unrunnable e) {
                notes.add("no adverse figure: " + e.getMessage());
            }
        }
        return new Found(new DataCase(DataCase.Kind.BEST_CASE, adverse), notes);
    }

    /** Throws {@link Unrunnable} with the reason if there is none. */
    private CycleEstimate adverse(CycleEstimate best, Repeater repeater) {
        AdverseCode target = code.orElseThrow(() -> new Unrunnable("there is none on this instruction set"));
        if (!data.gathers().isEmpty()) {
            throw new Unrunnable("the lanes at " + loop.iteration().places(data.gathers()) + " cannot be spread");
        }
        AdverseVersion version = new AdverseVersion(loop, data, target, false);
        if (version.changes().isEmpty()) {
            if (data.lookups().isEmpty() || !data.unknownTrips().isEmpty()) {
                throw new Unrunnable("nothing in it can be changed to stand for other data");
            }
            notes.add(
                    "the adverse figure is the same, since data cannot take its addresses beyond the first-level cache");
            return best;
        }
        List<Snippet> snippets = new ArrayList<>(List.of(version.snippet()));
        if (version.staysInCaches()) {
            snippets.add(new AdverseVersion(loop, data, target, true).snippet());
        }
        List<CycleEstimate> figures = repeater.read(snippets, version.memory()).stream()
                .map(reading -> estimate(loop.trial(loop.perIteration(reading), clock)))
                .toList();
        CycleEstimate adverse = figures.getFirst();
        String changes = String.join(", and ", version.changes());
        if (adverse.cycles() < best.cycles()) {
            notes.add("the adverse figure is the same, since it is no slower when " + changes);
            return best;
        }
        notes.add("in the adverse figure " + changes);
        double overhead = figures.size() > 1 ? figures.getLast().cycles() - best.cycles() : 0;
        if (overhead <= MOST_OVERHEAD * adverse.cycles()) {
            return adverse;
        }
        notes.add("up to " + Labels.cycles(overhead) + " cycles of that are the code that spreads its addresses");
        return adverse.atMost(Math.max(best.low(), adverse.low() - overhead));
    }

    /** Random misses and mispredictions make rounds differ, so a spread widens the interval and does not void the figure. */
    private static CycleEstimate estimate(Trial trial) {
        CycleEstimate estimate = trial.estimate();
        if (estimate == null || (trial.reason() != null && trial.reason().isLackOfEvidence())) {
            throw new Unrunnable(Objects.toString(trial.detail(), "it was not timed"));
        }
        CycleEstimate.Spread spread = estimate.spread();
        double half = trial.trusted().isPresent() || spread == null ? 0 : spread.within() / 2;
        return estimate.coveringProcesses().covering(estimate.cycles() - half, estimate.cycles() + half);
    }
}
