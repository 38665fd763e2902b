package dev.exegete.measure;

import dev.exegete.run.Execution;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.DoubleSupplier;

/** A six-wide core whose frequency wanders, whose clock steps by 25 ticks, and whose sibling thread comes and goes. */
final class SimulatedCore implements Execution, CoreWidth.Memory {
    private static final Work WORK = new Work(24704, 1920, 7680, 48, 192, 1, 0);

    private final Random random;
    private long nanos;

    /** Whether a CPU is shared at a time in milliseconds. */
    BiPredicate<Integer, Long> shared = (_, _) -> false;

    /** The share of its width that a shared core keeps. */
    DoubleSupplier sharedWidth;

    DoubleSupplier shortCost;
    DoubleSupplier longCost;
    double interruptChance;
    OptionalDouble remembered = OptionalDouble.of(6);

    SimulatedCore(long seed, double cycles) {
        random = new Random(seed);
        sharedWidth = () -> 0.45 + 0.4 * random.nextDouble();
        shortCost = () -> cycles;
        longCost = () -> cycles;
    }

    Reading read() {
        Sampler sampler = new Sampler(new CoreWidth(OptionalInt.of(6), this), List.of(0, 1), () -> nanos);
        return sampler.sample(this, 1, Effort.CAREFUL, false).getFirst().orElseThrow();
    }

    Duration elapsed() {
        return Duration.ofNanos(nanos);
    }

    @Override
    public Work work(int snippet) {
        return WORK;
    }

    @Override
    public List<Outcome> run(List<Visit> visits, OptionalInt cpu) {
        nanos += 100_000;
        return visits.stream().map(visit -> visit(visit, cpu.orElseThrow())).toList();
    }

    private Outcome visit(Visit visit, int cpu) {
        double ticksPerCycle = 0.7 + 0.3 * random.nextDouble();
        List<Round> rounds = new ArrayList<>();
        long before = ticks(WORK.filler() / 6.0 / share(cpu), ticksPerCycle);
        for (int i = 0; i < visit.rounds(); i++) {
            Round round = new Round(
                    before,
                    ticks(WORK.referenceShort(), ticksPerCycle),
                    ticks(WORK.referenceLong(), ticksPerCycle),
                    ticks(
                            40 + visit.trips() * (WORK.subjectShort() * shortCost.getAsDouble() + 0.3) / share(cpu),
                            ticksPerCycle),
                    ticks(
                            40 + visit.trips() * (WORK.subjectLong() * longCost.getAsDouble() + 0.3) / share(cpu),
                            ticksPerCycle),
                    ticks(WORK.filler() / 6.0 / share(cpu), ticksPerCycle));
            rounds.add(round);
            before = round.fillerAfter();
        }
        return new Outcome.Timed(rounds, new Witness(List.of(), List.of()));
    }

    private double share(int cpu) {
        return shared.test(cpu, nanos / 1_000_000) ? sharedWidth.getAsDouble() : 1;
    }

    private long ticks(double cycles, double ticksPerCycle) {
        double exact = 70
                + cycles * ticksPerCycle
                + (random.nextDouble() < interruptChance ? 2000 + random.nextInt(20_000) : 0);
        nanos += (long) (exact / 2.5);
        return 25 * (long) (exact / 25 + random.nextDouble());
    }

    @Override
    public OptionalDouble recall() {
        return remembered;
    }

    @Override
    public void remember(double width) {
        remembered = OptionalDouble.of(width);
    }

    @Override
    public void close() {}
}
