package dev.exegete.loops;

import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.Places;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Repeatability;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A core that is a script: an iteration takes as long as the slowest of the limits that a version has left. */
final class ScriptedCore {
    static final int WIDTH = 4;

    /** A version of a loop, as the lines that it runs. */
    record Run(PreparedLoop loop, Version version, List<String> lines) {
        long count(String pattern) {
            return lines.stream().filter(line -> line.matches(pattern)).count();
        }

        /** So many cycles if it has a line. */
        double with(String pattern, double cycles) {
            return count(pattern) > 0 ? cycles : 0;
        }

        /** So many cycles if it lacks one. */
        double without(String pattern, double cycles) {
            return cycles - with(pattern, cycles);
        }
    }

    private final PreparedLoop loop;
    private final ToDoubleFunction<Run> stall;
    private final List<Version> timed = new ArrayList<>();
    private Function<Run, DoubleStream> noise = _ -> DoubleStream.of(1, 1);

    /** {@code stall} is what limits a version besides the width and the ports. */
    ScriptedCore(String code, Assumptions assumptions, ToDoubleFunction<Run> stall) {
        this.loop = ScriptedLoops.benchmarker((_, _) -> 0)
                .preparer()
                .prepare(ScriptedLoops.loop(code), assumptions, Effort.BULK, 0);
        this.stall = stall;
    }

    ScriptedCore(String code, ToDoubleFunction<Run> stall) {
        this(code, Assumptions.USUAL, stall);
    }

    /** Each process sees a version's time multiplied by one of some factors. */
    ScriptedCore disturbed(Function<Run, DoubleStream> factors) {
        noise = factors;
        return this;
    }

    /** The versions that it was asked to time. */
    List<Version> timed() {
        return timed;
    }

    PreparedLoop loop() {
        return loop;
    }

    private static Stream<String> text(Bytes bytes) {
        if (bytes.size() == 0) {
            return Stream.empty();
        }
        return ScriptedLoops.MACHINE.llvm().decode(bytes).stream()
                .map(each -> each.text().strip().replaceAll("\\s+", " "));
    }

    private Run run(Version version) {
        Iteration iteration = loop.iteration();
        List<String> lines = new ArrayList<>(
                text(version.added().getOrDefault(Version.START, Bytes.EMPTY)).toList());
        for (int index = 0; index < iteration.size(); index++) {
            int original = iteration.original(index);
            if (version.removed().contains(original)
                    || version.branches().wavering().contains(original)) {
                lines.add("nop");
            } else {
                text(version.replaced()
                                .getOrDefault(original, iteration.get(index).bytes()))
                        .forEach(lines::add);
            }
            text(version.added().getOrDefault(original, Bytes.EMPTY)).forEach(lines::add);
        }
        return new Run(loop, version, lines);
    }

    /** 4 wide, with 2 loads, 1 store, 2 other vector instructions and a quarter of a division a cycle. A comparison takes no slot. */
    private double cycles(Run run) {
        double slowest = DoubleStream.of(
                        1,
                        (double) (run.count(".*") - run.count("(cmp|test).*|lock")) / WIDTH,
                        run.count("prefetch.*|(?!nop|lea)\\w+ (-?\\d*\\(|\\d+,).*") / 2.0,
                        run.count("v?mov\\w* %\\w+, [-(\\d].*"),
                        run.count("v(add|mul).*") / 2.0,
                        run.count("vdiv.*") * 4.0,
                        stall.applyAsDouble(run))
                .max()
                .orElseThrow();
        return slowest / loop.trips();
    }

    private Reading reading(Version version) {
        timed.add(version);
        Run run = run(version);
        double[] figures = noise.apply(run).map(factor -> factor * cycles(run)).toArray();
        var votes = new Repeatability(DoubleStream.of(figures)
                .mapToObj(figure -> new Repeatability.Vote(OptionalDouble.of(figure), true))
                .toList());
        Statistics seen = figures.length == 0 ? null : Statistics.pooled(List.of(Statistics.of(figures)), votes);
        // An x87 stack overflows when it has more loads than stores.
        boolean overflows = run.count("fld.*") != run.count("fstp.*");
        var witness = new Execution.Witness(overflows ? List.of("invalid") : List.of(), List.of());
        return votes.repeats()
                ? new Reading.Steady(seen, witness)
                : new Reading.Unsteady(seen, Reason.SPREAD, "it wavers", witness);
    }

    Optional<Diagnosis> diagnosis() {
        return new BottleneckSearch(
                        loop,
                        WIDTH,
                        versions -> versions.stream().map(this::reading).toList())
                .find(cycles(run(loop.plain())))
                .map(BottleneckSearch.Verdict::diagnosis);
    }

    List<Bottleneck> causes() {
        return diagnosis().map(Diagnosis::causes).orElse(List.of());
    }

    static Places lines(int first, int last) {
        return new Places(true, List.of(new Places.Span(first, last)));
    }
}
