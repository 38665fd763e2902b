package dev.exegete.jobs;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.benchmark.Platform;
import dev.exegete.benchmark.Recording;
import dev.exegete.benchmark.Repeater;
import dev.exegete.measurement.Header;
import dev.exegete.microarch.CoreBenchmark;
import dev.exegete.microarch.Facts;
import dev.exegete.ports.experiments.PortExperiments;
import dev.exegete.run.Execution;
import dev.exegete.run.ProcessExecution;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;

/**
 * Checks Exegete on a machine against facts that hold by construction, and records all that it read.
 *
 * @param probes gives the experiments on the core for a runner
 */
public record CheckupJob(
        Header header,
        Set<String> features,
        Platform platform,
        BenchmarkRunner runner,
        CounterSelection counters,
        Function<BenchmarkRunner, PortExperiments> probes) {
    private static final int ROUNDS = 400;
    private static final int TRIPS = 56;

    public record Done(Checkup file, Checkup.Result result) {}

    public Done run() {
        Recording recording = new Recording();
        List<Execution.Round> rounds = new ArrayList<>();
        Execution.Work work = platform.times() ? watch(rounds) : null;
        Checkup.Result result = infer(probes.apply(recording.of(runner)), platform.times(), rounds);
        var file = new Checkup(
                Checkup.FORMAT, header, features.stream().sorted().toList(), work, rounds, recording.entries());
        return new Done(file, result);
    }

    /** Runs nothing. {@code probes} are for the file's machine. */
    public static Checkup.Result replay(Checkup file, Function<BenchmarkRunner, PortExperiments> probes) {
        return infer(
                probes.apply(Recording.replaying(file.readings(), file.header().clock())), file.timed(), file.rounds());
    }

    /** Its rounds are taken whether or not the core is quiet. */
    private Execution.Work watch(List<Execution.Round> rounds) {
        try (var execution = new ProcessExecution(
                platform.runner(),
                platform.referenceProgram(),
                platform.target().frames(),
                counters.cycles())) {
            var visit = new Execution.Visit(Execution.CONTROL, TRIPS, ROUNDS);
            if (execution
                            .run(List.of(visit), OptionalInt.of(platform.cpus().getFirst()))
                            .getFirst()
                    instanceof Execution.Outcome.Timed timed) {
                rounds.addAll(timed.rounds());
            }
            return execution.work(Execution.CONTROL);
        }
    }

    private static Checkup.Result infer(PortExperiments experiments, boolean timed, List<Execution.Round> rounds) {
        List<Facts.Fact> facts = new ArrayList<>();
        if (timed) {
            long shorter =
                    rounds.stream().mapToLong(Execution.Round::referenceShort).sum();
            long longer =
                    rounds.stream().mapToLong(Execution.Round::referenceLong).sum();
            facts.add(Facts.Fact.of(
                    "the clock advances further over a longer chain",
                    shorter > 0 && longer > shorter,
                    shorter + " and " + longer + " ticks in " + rounds.size() + " rounds"));
        }
        facts.addAll(new Facts(
                        experiments.target(),
                        new Repeater(
                                experiments.runner(),
                                Effort.CAREFUL.withBudget(experiments.effort().budget())),
                        timed)
                .all());
        return new Checkup.Result(facts, timed ? new CoreBenchmark(experiments).figures() : List.of());
    }
}
