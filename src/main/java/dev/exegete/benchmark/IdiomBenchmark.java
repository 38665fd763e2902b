package dev.exegete.benchmark;

import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.snippet.OperandPath;
import dev.exegete.snippet.ParallelSnippetGenerator;
import dev.exegete.snippet.SameRegister;
import dev.exegete.snippet.SerialSnippetGenerator;
import dev.exegete.snippet.SerialSnippetGenerator.Chain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Finds the special cases of a template: idioms on one register, eliminated moves and false dependencies. */
final class IdiomBenchmark {

    /** Ordinary as an integer of any width and as a float, so a zero result is the instruction's doing. */
    private static final Value NOT_ZERO = Value.of(0x3f91_3f92_3f93_3f94L);

    /** A chain through an output that the instruction should only write, and perhaps the same with the chain cut. */
    private record Overwrite(String variable, Chain chain, Optional<Chain> control) {}

    private final InstructionTemplate template;
    private final Optional<SameRegister> joined;
    private Optional<Chain> same;
    private final List<Overwrite> overwrites = new ArrayList<>();
    /** The chain on one register with a delay in it, which tells a short path from none. */
    private Optional<Chain> delayedSame = Optional.empty();

    private Optional<Snippet> outcome = Optional.empty();

    IdiomBenchmark(InstructionTemplate template, SerialSnippetGenerator chains) {
        this.template = template;
        this.joined = SameRegister.of(template);
        this.same = joined.flatMap(one -> chains.along(one.template(), one.path()));
    }

    Optional<Chain> first(Readings readings, OptionalDouble throughput) {
        same = same.map(
                chain -> LatencyBenchmark.sparse(template, joined.orElseThrow().path(), chain, readings, throughput));
        return same;
    }

    List<Chain> followUp(
            Readings readings,
            SerialSnippetGenerator chains,
            ParallelSnippetGenerator copies,
            OptionalDouble throughput) {
        List<Chain> wanted = new ArrayList<>();
        if (same.isPresent() && net(readings, same.get()).orElse(1) < Heuristics.IDIOM) {
            SameRegister one = joined.orElseThrow();
            outcome = one.startingFrom(NOT_ZERO)
                    .map(start -> copies.once(start, one.path().out()));
            outcome.ifPresent(snippet -> wanted.add(new Chain(snippet, List.of())));
        }
        double cycles = same.map(chain -> net(readings, chain).orElse(0)).orElse(0.0);
        if (cycles >= Heuristics.IDIOM
                && cycles < Heuristics.CLEARLY_SLOWER * throughput.orElse(0)
                && cycles <= Heuristics.SLOWEST_TO_PROBE) {
            delayedSame = joined.flatMap(
                    one -> chains.delayed(one.template(), one.path(), LatencyBenchmark.delayFor(cycles) + 1));
            delayedSame.ifPresent(wanted::add);
        }
        for (int i = 0; i < template.variables().size(); i++) {
            Variable variable = template.variable(i);
            if (variable.writes()
                    && !variable.reads()
                    && !variable.isFixed()
                    && throughput.orElse(Double.MAX_VALUE) <= Heuristics.SLOWEST_TO_PROBE) {
                int delay = LatencyBenchmark.delayFor(throughput.getAsDouble()) + 1;
                // Microcode may keep the delay from overlapping even where there is no dependency.
                Optional<Chain> control = throughput.getAsDouble() > Heuristics.FASTEST_MICROCODE
                        ? chains.cut(template, i, delay)
                        : Optional.empty();
                chains.delayed(template, new OperandPath(PathKind.REGISTER, i, i), delay)
                        .ifPresent(chain -> {
                            overwrites.add(new Overwrite(variable.name(), chain, control));
                            wanted.add(chain);
                            control.ifPresent(wanted::add);
                        });
            }
        }
        return wanted;
    }

    List<Idiom> result(Readings readings, Map<OperandPath, PathLatency> paths) {
        List<Idiom> findings = new ArrayList<>();
        same.flatMap(chain -> idiom(readings, chain, paths)).ifPresent(findings::add);
        paths.forEach((path, latency) -> {
            boolean free = certainCycles(latency).equals(Optional.of(0.0));
            if (free
                    && path.kind() == PathKind.REGISTER
                    && path.in() != path.out()
                    && !template.variable(path.out()).bank().isFlags()
                    && !template.variable(path.in()).bank().isFlags()) {
                findings.add(new Idiom(
                        Idiom.Kind.ELIMINATED,
                        "move eliminated: " + latency.name() + " takes no time",
                        latency.trial()));
            }
        });
        for (Overwrite overwrite : overwrites) {
            double waited = net(readings, overwrite.chain()).orElse(-1);
            if (waited > -0.25
                    && overwrite.control().stream()
                            .allMatch(cut -> net(readings, cut).orElse(waited) < waited - 2)) {
                String detail = "false dependency: it waits for the old value of " + overwrite.variable();
                findings.add(new Idiom(Idiom.Kind.FALSE_DEPENDENCY, detail, readings.trial(overwrite.chain())));
            }
        }
        return findings;
    }

    /** A note for each idiom that is neither found nor ruled out, since a loop that would show it was unsteady. */
    List<String> doubts(Readings readings) {
        List<String> notes = new ArrayList<>();
        doubt("an idiom on one register", Stream.concat(same.stream(), delayedSame.stream()), readings)
                .ifPresent(notes::add);
        for (Overwrite overwrite : overwrites) {
            var loops = Stream.concat(Stream.of(overwrite.chain()), overwrite.control().stream());
            doubt("a false dependency on " + overwrite.variable(), loops, readings)
                    .ifPresent(notes::add);
        }
        return notes;
    }

    private static Optional<String> doubt(String idiom, Stream<Chain> loops, Readings readings) {
        return loops.flatMap(chain -> readings.unsteadiness(chain).stream())
                .findFirst()
                .map(why -> "cannot tell whether there is " + idiom + ": " + why);
    }

    /** With one register in all inputs, an ordinary instruction is no faster than its fastest path. */
    private Optional<Idiom> idiom(Readings readings, Chain chain, Map<OperandPath, PathLatency> paths) {
        SameRegister one = joined.orElseThrow();
        double fastest = one.inputs().stream()
                .map(input -> paths.get(new OperandPath(PathKind.REGISTER, input, one.output())))
                .mapToDouble(path -> path == null ? 0 : certainCycles(path).orElse(0.0))
                .min()
                .orElse(0);
        if (fastest < Heuristics.ONE_CYCLE || net(readings, chain).orElse(fastest) > Heuristics.IDIOM * fastest) {
            return Optional.empty();
        }
        // A cycle or more may be a quicker path, as when a double shift of one register is a rotation.
        if (net(readings, chain).orElse(fastest) >= Heuristics.IDIOM
                && delayedSame
                        .filter(delayed -> net(readings, delayed).orElse(0) < -0.25)
                        .isEmpty()) {
            return Optional.empty();
        }
        boolean zero = outcome.flatMap(snippet -> readings.get(snippet).witnessed())
                .filter(witness -> witness.observed().getFirst().word(0) == 0)
                .isPresent();
        String detail = (zero ? "zero idiom" : "dependency-breaking") + " with one register as all inputs";
        return Optional.of(new Idiom(
                zero ? Idiom.Kind.ZERO_IDIOM : Idiom.Kind.DEPENDENCY_BREAKING, detail, readings.trial(chain)));
    }

    private static Optional<Double> certainCycles(PathLatency path) {
        return path.trial().withoutConvention().trusted().map(CycleEstimate::cycles);
    }

    /** Cycles per copy beyond the least that the helpers take; negative when the chain is not one. */
    private static OptionalDouble net(Readings readings, Chain chain) {
        OptionalDouble total = readings.total(chain.snippet());
        Optional<Readings.Cost> cost = readings.cost(chain.hops());
        return total.isPresent() && cost.isPresent()
                ? OptionalDouble.of(total.getAsDouble() - cost.get().low())
                : OptionalDouble.empty();
    }
}
