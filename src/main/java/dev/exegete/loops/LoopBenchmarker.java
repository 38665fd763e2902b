package dev.exegete.loops;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.PageMapper;
import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.Trials;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times a loop as a loop: passes of two lengths, whose difference is iterations alone. Thread-safe. */
public final class LoopBenchmarker {
    private static final int MOST_INSTRUCTIONS = 2000;

    /** The code before a loop is searched for its constants if it has no more bytes than this. */
    private static final int LONGEST_FUNCTION = 1 << 13;

    /** A branch goes one way if it does so in all but this share of the iterations. */
    private static final double STRAY = 0.05;

    /** With so many instructions to a copy, a snippet is timed at one copy and at two. */
    private static final int LONG_COPY = 151;

    /** What came of a loop. */
    record Outcome(Trial trial, List<String> notes, Optional<String> bottleneck, Set<Integer> critical, long stride) {}

    /** A loop that has run, and how. */
    private record Ready(
            LoopState state, LoopLayout layout, LoopLayout.Version version, AddressSpace memory, List<String> notes) {}

    private final Llvm llvm;
    private final Target target;
    private final LoopCode code;
    private final BenchmarkRunner untimed;
    private final BenchmarkRunner timed;

    /** {@code untimed} only executes. */
    public LoopBenchmarker(Llvm llvm, Target target, BenchmarkRunner untimed, BenchmarkRunner timed) {
        this.llvm = llvm;
        this.target = target;
        this.code = target.loopCode().orElseThrow();
        this.untimed = untimed;
        this.timed = timed;
    }

    public LoopCode code() {
        return code;
    }

    /** The code of an iteration, if all of it is whole instructions. */
    Optional<Bytes> bytes(FoundLoop loop) {
        try {
            return Optional.of(Bytes.join(Iteration.of(loop, llvm, code).code()));
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    /** Whether a loop has an exit, and the code before it does not fix when that is taken. */
    boolean isOpenEnded(FoundLoop loop) {
        Iteration iteration = Iteration.of(loop, llvm, code);
        // Code that goes on elsewhere afterwards is more than a loop with its set-up.
        if (Iteration.read(
                        loop.function(),
                        loop.blocks().getLast().end(),
                        loop.function().code().size(),
                        llvm,
                        code)
                .stream()
                .anyMatch(each -> each.operation().refusal().isPresent()
                        || each.operation().mnemonic().matches("jmp|call"))) {
            return false;
        }
        Set<Integer> known = constants(loop).keySet();
        return !iteration.where(each -> each.isConditional() && each.leaves()).isEmpty()
                && new Inductions(iteration, code.flags())
                        .tests().entrySet().stream()
                                .noneMatch(test -> iteration.get(test.getKey()).leaves()
                                        && test.getValue().symbols().stream()
                                                .allMatch(symbol -> symbol instanceof Linear.Held held
                                                        && known.contains(held.register())));
    }

    /** What the last write before the loop leaves in each register, where that is a constant. */
    private Map<Integer, Long> constants(FoundLoop loop) {
        Map<Integer, Long> constants = new HashMap<>();
        int end = loop.blocks().getFirst().start();
        try {
            List<Iteration.Instruction> before =
                    end > LONGEST_FUNCTION ? List.of() : Iteration.read(loop.function(), 0, end, llvm, code);
            for (Iteration.Instruction each : before) {
                each.operation().writes().forEach(constants::remove);
                each.operation().results().forEach((register, sum) -> {
                    if (register >= 0
                            && sum.terms().isEmpty()
                            && loop.function()
                                    .references()
                                    .subMap(
                                            each.place(),
                                            each.place() + each.bytes().size())
                                    .isEmpty()) {
                        constants.put(register, sum.constant());
                    }
                });
            }
            return constants;
        } catch (BadInputException e) {
            return Map.of();
        }
    }

    /** Throws {@link BadInputException} with the reason if the loop cannot be run truthfully. */
    Outcome measure(FoundLoop loop, Assumptions assumptions, Effort effort, boolean explains) {
        Iteration iteration = Iteration.of(loop, llvm, code);
        iteration.where(each -> each.operation().refusal().isPresent()).stream()
                .findFirst()
                .ifPresent(index -> {
                    throw new BadInputException("it has "
                            + iteration.get(index).operation().refusal().orElseThrow() + " at "
                            + iteration.places(Set.of(index)));
                });
        if (iteration.size() > MOST_INSTRUCTIONS
                || iteration.where(Iteration.Instruction::isConditional).size()
                        > Long.BYTES * code.tallied().size()) {
            throw new BadInputException("an iteration may have " + MOST_INSTRUCTIONS + " instructions and "
                    + Long.BYTES * code.tallied().size() + " branches");
        }
        LoopState state = new LoopState(iteration, constants(loop), assumptions, code);
        if (!state.advances() && !assumptions.footprint().isNear()) {
            throw new BadInputException("none of its addresses advances by a stride, so it has no footprint to set");
        }
        LoopLayout layout = new LoopLayout(state, code);
        PageMapper pages = new PageMapper(state.streams().memory(), Streams.pointers(), target.abi());
        List<Reading> trials = trials(state, layout, pages, effort);
        Optional<Reading> failed =
                trials.stream().filter(reading -> reading.witnessed().isEmpty()).findFirst();
        if (failed.isPresent()) {
            return new Outcome(trial(failed.get(), state), state.notes(), Optional.empty(), Set.of(), 0);
        }
        checkValues(iteration, trials.getLast());
        return time(ready(state, layout, pages, trials), new Repeater(timed, effort), explains);
    }

    /** Unlike the vector units, those for extended precision are slow on what is no ordinary number. */
    private static void checkValues(Iteration iteration, Reading reading) {
        if (!reading.exceptions().isEmpty()
                && !iteration
                        .where(each -> each.operation().mnemonic().startsWith("f"))
                        .isEmpty()) {
            throw new BadInputException(
                    "its values did not stay ordinary numbers (" + String.join(", ", reading.exceptions()) + ")");
        }
    }

    /** Each pass, stopped just before its exit and just after. Pages that they fault on are mapped. */
    private List<Reading> trials(LoopState state, LoopLayout layout, PageMapper pages, Effort effort) {
        List<Snippet> snippets = IntStream.of(state.iterations(), 2 * state.iterations())
                .boxed()
                .flatMap(trips -> IntStream.of(trips - LoopState.OVERSHOOT, trips + LoopState.OVERSHOOT)
                        .mapToObj(counted -> snippet(state, "trial", layout.trial(trips, counted))
                                .observing(code.tallied())))
                .toList();
        List<Reading> readings;
        do {
            readings = untimed.read(snippets, Optional.of(pages.memory()), effort, new Budget(effort.budget()));
        } while (readings.stream()
                .flatMap(reading -> reading.signalled().stream())
                .limit(1)
                .anyMatch(pages::handle));
        return readings;
    }

    private Snippet snippet(LoopState state, String title, Code body) {
        Iteration iteration = state.iteration();
        int heavy = state.iterations()
                * (state.windows() > 2
                        ? LONG_COPY
                        : iteration
                                .where(each -> !each.operation().accesses().isEmpty()
                                        || each.operation().writes().stream()
                                                .anyMatch(register -> register >= code.generalRegisters()
                                                        && register != code.flags()))
                                .size());
        return new Snippet(
                title,
                new Setup(
                        state.setUp(),
                        iteration.where(Iteration.Instruction::stores).isEmpty() ? List.of() : List.of(Streams.node()),
                        List.of()),
                List.of(body),
                1,
                LONG_COPY,
                heavy,
                new Loop(null, false),
                List.of(),
                Timing.USUAL);
    }

    /** How often the branch with a number went against its way, as a share of a trial's iterations. */
    private static double against(Reading trial, int branch, Iteration.Way way, int iterations) {
        long word = trial.witnessed()
                .orElseThrow()
                .observed()
                .get(branch / Long.BYTES)
                .word(branch % Long.BYTES / 4);
        double notTaken = (double) (word >>> (Short.SIZE * (branch % 4)) & 0xffff) / iterations;
        return way == Iteration.Way.TAKEN ? notTaken : 1 - notTaken;
    }

    private Ready ready(LoopState state, LoopLayout layout, PageMapper pages, List<Reading> trials) {
        Iteration iteration = state.iteration();
        List<Integer> branches = List.copyOf(iteration.where(Iteration.Instruction::isConditional));
        Set<Integer> contrary = new TreeSet<>();
        Set<Integer> wavering = new TreeSet<>();
        boolean ownExit = false;
        for (int branch = 0; branch < branches.size(); branch++) {
            int index = branches.get(branch);
            double[] shares = new double[trials.size()];
            for (int trial = 0; trial < shares.length; trial++) {
                shares[trial] = against(
                        trials.get(trial),
                        branch,
                        iteration.get(index).way(),
                        state.iterations() * (1 + trial / 2) + (trial % 2 == 0 ? -1 : 1) * LoopState.OVERSHOOT);
            }
            ownExit |= state.exit().equals(OptionalInt.of(index))
                    && shares[0] == 0
                    && shares[1] > 0
                    && shares[2] == 0
                    && shares[3] > 0;
            if (shares[2] > 0.5) {
                contrary.add(index);
            }
            if (Math.min(shares[2], 1 - shares[2]) > STRAY) {
                wavering.add(index);
            }
        }
        List<String> notes = new ArrayList<>(state.notes());
        if (!ownExit) {
            if (layout.countsInMemory()) {
                notes.add(
                        "a counter in memory is added, which takes a store and a load an iteration, since no exit could be set and no register is free");
            } else {
                notes.add("a counter and its branch are added, since no exit of its own could be set");
            }
        }
        if (!wavering.isEmpty()) {
            notes.add("on this data the branch at " + iteration.places(wavering)
                    + " goes both ways, though to one place");
        }
        if (pages.pages() > 0) {
            notes.add("mapped " + pages.pages() + " more pages after faults");
        }
        return new Ready(
                state, layout, new LoopLayout.Version(ownExit, contrary, Set.of(), Map.of()), pages.memory(), notes);
    }

    private List<Reading> read(Ready ready, List<LoopLayout.Version> versions, Repeater repeater) {
        List<Snippet> snippets = versions.stream()
                .map(version -> snippet(
                        ready.state(),
                        ready.state().iteration().loop().place() + (version.equals(ready.version()) ? "" : ", changed"),
                        new Code.Scaled(List.of(
                                ready.layout().pass(version, ready.state().iterations()),
                                ready.layout().pass(version, 2 * ready.state().iterations())))))
                .toList();
        return repeater.read(snippets, ready.memory());
    }

    private Outcome time(Ready ready, Repeater repeater, boolean explains) {
        LoopState state = ready.state();
        Reading reading = read(ready, List.of(ready.version()), repeater).getFirst();
        checkValues(state.iteration(), reading);
        List<String> notes = new ArrayList<>(ready.notes());
        if (!reading.exceptions().isEmpty()) {
            notes.add("floating-point exceptions: " + String.join(", ", reading.exceptions()));
        }
        Trial trial = trial(reading, state);
        Optional<Bottleneck.Verdict> verdict =
                trial.trusted().filter(_ -> explains).flatMap(figure -> explain(ready, figure.cycles(), repeater));
        if (explains && trial.trusted().isPresent() && verdict.isEmpty()) {
            notes.add("no experiment showed what limits it");
        }
        return new Outcome(
                trial,
                notes,
                verdict.map(Bottleneck.Verdict::line),
                verdict.map(found -> found.critical().stream()
                                .map(index -> state.iteration().get(index).place())
                                .collect(Collectors.toSet()))
                        .orElse(Set.of()),
                state.walks().stream()
                        .mapToLong(walk -> Math.abs(walk.stride()))
                        .max()
                        .orElse(0));
    }

    private Optional<Bottleneck.Verdict> explain(Ready ready, double cycles, Repeater repeater) {
        Bottleneck bottleneck = new Bottleneck(ready.state(), ready.version(), code);
        Map<LoopLayout.Version, Double> times = new HashMap<>();
        Optional<Bottleneck.Verdict> verdict = Optional.empty();
        for (List<LoopLayout.Version> round : bottleneck.experiments()) {
            List<LoopLayout.Version> versions =
                    verdict.isPresent() ? List.of() : round.stream().distinct().toList();
            Iterator<Reading> readings = read(ready, versions, repeater).iterator();
            // A changed loop may have two rhythms, and is then taken at the one that it can be relied on to reach.
            versions.forEach(version -> readings.next()
                    .timed()
                    .ifPresent(seen -> times.put(
                            version,
                            seen.processes().confirmedBound().orElse(seen.median())
                                    / ready.state().iterations())));
            verdict = bottleneck.verdict(cycles, times, timed.coreWidth().orElse(1));
        }
        return verdict;
    }

    private Trial trial(Reading reading, LoopState state) {
        return Trials.of(
                reading.per(state.iterations()),
                state.iteration().loop().place(),
                state.iteration().instructions().stream()
                        .map(Iteration.Instruction::text)
                        .toList(),
                1,
                timed.clock());
    }
}
