package dev.exegete.benchmark;

import dev.exegete.code.Snippet;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.snippet.OperandPath;
import dev.exegete.snippet.SerialSnippetGenerator;
import dev.exegete.target.InstructionTemplate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the latency along one path.
 *
 * <p>A chain that runs no slower than independent copies do says only that the latency is no more than that. The path
 * may take less, take no time, or not be there at all. A second chain with a slow helper in it tells which.
 *
 * <p>A chain that takes a fraction of a cycle more than a whole number is losing time now and then to the choice of
 * ports, which happens when many copies wait in the scheduler. It is run again with enough NOPs between the copies
 * that each arrives shortly before it is due, and a whole number found that way stands.
 */
final class LatencyBenchmark {

    private static final String NO_SLOWER = "a chain runs no slower than independent copies";

    private final InstructionTemplate template;
    private final OperandPath path;
    private final SerialSnippetGenerator.Chain plain;
    private Optional<SerialSnippetGenerator.Chain> delayed = Optional.empty();
    private final List<SerialSnippetGenerator.Chain> spaced = new ArrayList<>();
    private boolean limitedByThroughput;

    LatencyBenchmark(InstructionTemplate template, OperandPath path, SerialSnippetGenerator.Chain plain) {
        this.template = template;
        this.path = path;
        this.plain = plain;
    }

    OperandPath path() {
        return path;
    }

    SerialSnippetGenerator.Chain first() {
        return plain;
    }

    /** A delay that the instruction's own throughput cannot be mistaken for. */
    static int delayFor(double throughput) {
        return (int) Math.ceil(2 * throughput + 2.9);
    }

    List<SerialSnippetGenerator.Chain> followUp(
            Readings readings, SerialSnippetGenerator chains, OptionalDouble throughput) {
        OptionalDouble total = readings.rough(plain.snippet());
        Optional<Readings.Cost> cost = readings.cost(plain.hops());
        if (total.isEmpty() || cost.isEmpty()) {
            return List.of();
        }
        double cycles = total.getAsDouble();
        double rate = throughput.orElse(cycles);
        limitedByThroughput =
                cycles < Heuristics.CLEARLY_SLOWER * rate || cycles - cost.get().low() < Heuristics.ONE_CYCLE;
        boolean uneven = cycles >= Heuristics.ONE_CYCLE
                && cycles <= Heuristics.SLOWEST_TO_SPACE
                && readings.isInDoubt(plain.snippet(), Readings::isWhole);
        if ((limitedByThroughput || uneven)
                && path.kind().isBetweenRegisters()
                && rate <= Heuristics.SLOWEST_TO_DELAY) {
            delayed = chains.delayed(template, path, delayFor(rate));
        }
        // Spacing finds no one figure for templates with state of their own, such as the x87 stack; they keep the plain
        // chain's.
        if (uneven
                && !limitedByThroughput
                && path.kind() != PathKind.LOAD
                && template.context().isPlain()) {
            Heuristics.SPACINGS.stream()
                    .map(share -> (int) (share * readings.coreWidth() * Math.floor(cycles) + 0.2))
                    .distinct()
                    .forEach(nops -> chains.spaced(nops).along(template, path).ifPresent(spaced::add));
        }
        return Stream.concat(delayed.stream(), spaced.stream()).toList();
    }

    PathLatency result(Readings readings) {
        return new PathLatency(
                template.variant(), path.kind(), path.from(template), path.to(template), trial(readings));
    }

    private Trial trial(Readings readings) {
        Trial best = evened(readings);
        if (path.kind().isRoundTrip()) {
            return bounded(best, "only the round trip through a store and a load can be timed");
        }
        Optional<Trial> slowed =
                delayed.map(readings::trial).filter(trial -> trial.trusted().isPresent());
        if (slowed.isEmpty()) {
            return limitedByThroughput ? bounded(best, NO_SLOWER) : best;
        }
        return compared(best, slowed.get(), readings).backedBy(best, slowed.get());
    }

    /** A whole number of cycles on which two spaced chains agree, without their NOPs being the limit; or else the plain chain. */
    private Trial evened(Readings readings) {
        Trial first = readings.trial(plain);
        Set<Long> seen = new HashSet<>();
        boolean shortCut = false;
        for (SerialSnippetGenerator.Chain chain : spaced) {
            Snippet snippet = chain.snippet();
            double cycles = readings.total(snippet).orElse(Double.NaN);
            if (cycles
                    < Heuristics.CLEAR_OF_DISPATCH * snippet.instructions() / snippet.copies() / readings.coreWidth()) {
                shortCut = true;
            } else if (Readings.isWhole(cycles)
                    && !seen.add(Math.round(cycles))
                    && Trials.isBetter(readings.trial(chain), first)) {
                return readings.trial(chain);
            }
        }
        return shortCut && !path.kind().isBetweenRegisters()
                ? bounded(first, "with other work between the copies, the core forwards the value sooner")
                : first;
    }

    private Trial compared(Trial first, Trial second, Readings readings) {
        SerialSnippetGenerator.Chain chain = delayed.orElseThrow();
        if (readings.total(chain.snippet()).orElseThrow()
                < readings.cost(chain.hops()).orElseThrow().low() - Heuristics.CHAIN_BROKEN) {
            return Trial.withoutEstimate(
                    Status.MEASURED, Reason.INDEPENDENT, "the output does not wait for this input", List.of());
        }
        CycleEstimate other = second.trusted().orElseThrow();
        if (other.cycles() < Heuristics.NO_TIME) {
            return second.with(other.with(0, 0, other.high(), CycleEstimate.Kind.EXACT), null);
        }
        // The delay can add a bypass between execution domains, so it counts only when it shows less.
        if (Trials.isBetter(second, first)
                && (limitedByThroughput || Math.abs(other.cycles() - Math.rint(other.cycles())) < Heuristics.NO_TIME)) {
            return second;
        }
        return first.trusted()
                        .filter(figure -> figure.cycles() < Heuristics.ONE_CYCLE)
                        .isPresent()
                ? bounded(first, NO_SLOWER)
                : first;
    }

    /** Nothing is known to take less than a cycle, so no bound is lower than that. */
    private static Trial bounded(Trial trial, String why) {
        CycleEstimate seen = trial.estimate();
        if (seen == null) {
            return trial;
        }
        double most = Math.max(1, seen.cycles());
        return trial.with(
                seen.with(most, 0, Math.max(most, seen.high()), CycleEstimate.Kind.UPPER_BOUND),
                trial.status() == Status.MEASURED ? why : trial.detail());
    }
}
