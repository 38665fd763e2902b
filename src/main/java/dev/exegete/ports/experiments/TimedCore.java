package dev.exegete.ports.experiments;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Repeater;
import dev.exegete.code.Snippet;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.Reason;
import dev.exegete.ports.experiments.PortExperiment.Mix;
import dev.exegete.ports.experiments.PortExperiment.Term;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.snippet.BurstSnippetGenerator;
import dev.exegete.snippet.MixSnippetGenerator;
import dev.exegete.snippet.OperandPath;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns experiments into code and times it. Thread-safe. */
public final class TimedCore implements Core {
    /** A loop, and the cycles that its dependency chains take. */
    private record Draft(Snippet snippet, double floor) {}

    private final BenchmarkRunner runner;
    private final Effort effort;
    private final MixSnippetGenerator mixes;
    private final BurstSnippetGenerator bursts;
    private final Map<String, InstructionTemplate> templates;
    private final Set<Register> general;
    private final Map<String, Double> recurrences;
    private final AtomicInteger timed = new AtomicInteger();
    private final AtomicInteger starved = new AtomicInteger();
    private final Map<String, Set<Side>> sides = new ConcurrentHashMap<>();

    /** {@code filler} is one of the experiments', and {@code templates} has an entry for every key that one may name. */
    public TimedCore(
            PortExperiments on, int filler, Map<String, InstructionTemplate> templates, List<OpcodeFacts> opcodes) {
        this.runner = on.runner();
        this.effort = on.effort();
        this.mixes = new MixSnippetGenerator(on.target().helpers(), on.fillers().get(filler), on.seed());
        this.bursts = new BurstSnippetGenerator(on.target().helpers(), on.seed());
        this.templates = templates;
        this.general = templates.values().stream()
                .flatMap(template -> template.variables().stream())
                .filter(OpcodeFactsReader::isAddress)
                .flatMap(variable -> variable.choices().stream())
                .collect(Collectors.toSet());
        this.recurrences =
                opcodes.stream().collect(Collectors.toMap(OpcodeFacts::key, OpcodeFacts::recurrence, Math::max));
    }

    @Override
    public Map<PortExperiment, Double> time(Collection<? extends PortExperiment> experiments) {
        Map<PortExperiment, Draft> drafts = new LinkedHashMap<>();
        experiments.stream()
                .distinct()
                .forEach(experiment -> draft(experiment).ifPresent(draft -> drafts.put(experiment, draft)));
        List<Reading> all = new Repeater(runner, effort)
                .read(drafts.values().stream().map(Draft::snippet).toList());
        timed.addAndGet(all.size());
        starved.addAndGet((int) all.stream()
                .filter(reading ->
                        reading instanceof Reading.Unsteady unsteady && unsteady.reason() == Reason.CORE_SHARED)
                .count());
        Iterator<Reading> readings = all.iterator();
        Map<PortExperiment, Double> times = new HashMap<>();
        drafts.forEach((experiment, draft) -> cycles(readings.next()).stream()
                .filter(cycles -> cycles > PortHeuristics.CLEAR_OF_CHAINS * draft.floor())
                .forEach(cycles -> times.put(experiment, cycles)));
        return times;
    }

    /** The share of the experiments so far for which the core was too seldom quiet. */
    public double starvedShare() {
        return starved.get() / Math.max(1.0, timed.get());
    }

    /** A loop that does not repeat still gives an upper bound where two processes agree, which is all that any mix gives. */
    private static OptionalDouble cycles(Reading reading) {
        if (!reading.exceptions().isEmpty()) {
            return OptionalDouble.empty();
        }
        return reading.timed()
                .map(times -> reading instanceof Reading.Steady
                        ? OptionalDouble.of(times.median())
                        : times.processes().confirmedBound())
                .orElse(OptionalDouble.empty());
    }

    private Optional<Draft> draft(PortExperiment experiment) {
        return switch (experiment) {
            case Mix mix -> mix(mix);
            case PortExperiment.BufferFill fill -> {
                InstructionTemplate anchor = template(fill.anchor());
                yield mixes.serial(anchor, OperandPath.of(anchor).getFirst(), fill.links())
                        .flatMap(head -> mixes.behind(
                                head, fill.nops() / 2, part(fill.subject()), fill.nops() - fill.nops() / 2))
                        .map(snippet -> new Draft(snippet, 0));
            }
            case PortExperiment.Burst burst -> {
                InstructionTemplate subject = template(burst.subject());
                InstructionTemplate trigger = template(burst.trigger());
                yield OperandPath.of(subject).stream()
                        .filter(path -> path.kind() == PathKind.REGISTER)
                        .flatMap(path -> bursts.of(subject, path, burst.steps(), trigger, part(burst.burst())).stream())
                        .findFirst()
                        .map(snippet -> new Draft(snippet, 0));
            }
        };
    }

    private Optional<Draft> mix(Mix mix) {
        List<Term> terms = mix.terms();
        return mixes.of(terms.stream().map(this::part).toList(), mix.nops(), mix.rounds(), mix.attempt())
                .map(built -> {
                    double floor = IntStream.range(0, terms.size())
                            .mapToDouble(i -> built.chained().get(i)
                                    * recurrences.getOrDefault(terms.get(i).key(), 0.0))
                            .max()
                            .orElse(0);
                    boolean warm = mix.attempt() > 0 && mix.nops() == 0;
                    return new Draft(warm ? built.snippet().sustained() : built.snippet(), floor);
                });
    }

    private MixSnippetGenerator.Part part(Term term) {
        return new MixSnippetGenerator.Part(template(term.key()), term.count());
    }

    private InstructionTemplate template(String key) {
        return requireNonNull(templates.get(key), key);
    }

    @Override
    public Set<Side> sides(String key) {
        return sides.computeIfAbsent(key, this::sidesOf);
    }

    private Set<Side> sidesOf(String key) {
        return template(key).variables().stream()
                .filter(variable -> !variable.bank().isFlags() && !OpcodeFactsReader.isAddress(variable))
                .map(variable -> variable.firstChoice().overlapsAny(general) ? Side.GENERAL : Side.OTHER)
                .collect(Collectors.toSet());
    }
}
