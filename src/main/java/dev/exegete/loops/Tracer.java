package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.LikelyPath;
import dev.exegete.binary.Routines;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.isa.Target;
import dev.exegete.loops.Iteration.Step;
import dev.exegete.loops.Iteration.Way;
import dev.exegete.measurement.Reason;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows one way round a loop: into the functions of its file that it calls, and round inner loops whose trips are known. */
final class Tracer {
    static final int MOST_INSTRUCTIONS = 4000;
    private static final int DEEPEST_CALL = 5;

    /** Trips are counted so far; an inner loop with more would be too long in any case. */
    private static final int MOST_TRIPS = 1 << 24;

    /** A function as it is reached by some calls. */
    private record Frame(Routine routine, LikelyPath paths, List<Integer> calls) {}

    private final Routines routines;
    private final Target target;
    private final FoundLoop loop;
    private final LikelyPath.Choice choice;
    private final Map<Linear.Symbol, Long> known;
    private final boolean unrolls;
    private final List<Step> steps = new ArrayList<>();
    private final Map<List<Object>, Integer> originals = new HashMap<>();
    private final IdentityHashMap<FoundLoop, Iteration.Inner> inner = new IdentityHashMap<>();
    private final Map<Routine, List<Block>> bodies = new HashMap<>();

    /** {@code known} has registers that are the same in every iteration. Unless it {@code unrolls}, no inner loop goes round. */
    Tracer(
            Routines routines,
            Target target,
            FoundLoop loop,
            LikelyPath.Choice choice,
            Map<Linear.Symbol, Long> known,
            boolean unrolls) {
        this.routines = routines;
        this.target = target;
        this.loop = loop;
        this.choice = choice;
        this.known = known;
        this.unrolls = unrolls;
    }

    Iteration trace() {
        Frame frame = frame(routines.of(loop.function()), List.of());
        follow(frame, frame.paths().round(loop), Optional.of(loop.header()));
        List<Iteration.Inner> entered = new ArrayList<>(inner.values());
        entered.sort(Comparator.comparingLong(
                each -> each.loop().function().address() + each.loop().header().start()));
        Iteration iteration = new Iteration(loop, List.copyOf(steps), entered);
        ListingGaps.check(iteration);
        return iteration;
    }

    private Frame frame(Routine routine, List<Integer> calls) {
        return new Frame(
                routine,
                new LikelyPath(routine.graph(), choice, block -> isRunnable(routine, block, calls.size())),
                calls);
    }

    private boolean isRunnable(Routine routine, Block block, int depth) {
        List<Instruction> code = routine.readable(block);
        Predicate<Instruction> lost = each -> each.operation().control() == Operation.Control.CALL
                && callee(routine, block, each, depth).isEmpty();
        return !code.isEmpty()
                && code.stream()
                        .noneMatch(lost.or(each -> each.operation().refusal().isPresent()));
    }

    /** What a call, or a jump out of a function, leads to, if that has a way to its end which can be run. */
    private Optional<Routine> callee(Routine caller, Block block, Instruction call, int depth) {
        if (depth >= DEEPEST_CALL) {
            return Optional.empty();
        }
        return Stream.concat(caller.graph().calls(block).stream(), block.branch().stream())
                .filter(branch -> branch.end() == call.end())
                .findFirst()
                .flatMap(caller.function()::callee)
                .map(routines::of)
                .filter(callee -> !body(callee, depth + 1).isEmpty());
    }

    /** Its way from its entry to its return. Empty if it has none that can be run, or calls itself on it. */
    private List<Block> body(Routine routine, int depth) {
        if (bodies.putIfAbsent(routine, List.of()) == null) {
            Predicate<Block> runnable = block -> isRunnable(routine, block, depth);
            List<Block> path =
                    new LikelyPath(routine.graph(), choice, runnable).to(block -> returns(routine, block, depth));
            bodies.put(routine, path.stream().allMatch(runnable) ? path : List.of());
        }
        return bodies.getOrDefault(routine, List.of());
    }

    private boolean returns(Routine routine, Block block, int depth) {
        if (!routine.graph().successors(block).isEmpty()
                || routine.readable(block).isEmpty()) {
            return false;
        }
        Instruction last = routine.code(block).getLast();
        return last.operation().control() == Operation.Control.RETURN
                || (last.operation().control() == Operation.Control.JUMP
                        && callee(routine, block, last, depth).isPresent());
    }

    /** {@code after} is the block that comes next, unless the function ends. */
    private void follow(Frame frame, List<Block> path, Optional<Block> after) {
        int at = 0;
        while (at < path.size()) {
            Block block = path.get(at);
            boolean starts = at > 0 || after.isEmpty();
            Optional<FoundLoop> entered = frame.routine().graph().loops().stream()
                    .filter(each -> starts && each.header().equals(block))
                    .findFirst();
            int until = at + 1;
            while (entered.isPresent() && until < path.size() && entered.get().contains(path.get(until))) {
                until++;
            }
            Optional<Block> next = until < path.size() ? Optional.of(path.get(until)) : after;
            if (entered.isPresent() && next.isPresent()) {
                repeat(frame, entered.get(), path.subList(at, until), next);
            } else {
                add(frame, block, next);
            }
            at = until;
        }
    }

    /** {@code last} is the way from an inner loop's header to where it is left. */
    private void repeat(Frame frame, FoundLoop within, List<Block> last, Optional<Block> after) {
        int start = steps.size();
        List<Block> round = frame.paths().round(within);
        boolean leftOnTheWay =
                round.size() >= last.size() && round.subList(0, last.size()).equals(last);
        OptionalInt trips = OptionalInt.empty();
        if (unrolls
                && leftOnTheWay
                && round.stream()
                        .allMatch(block ->
                                isRunnable(frame.routine(), block, frame.calls().size()))) {
            follow(frame, round, Optional.of(within.header()));
            int length = steps.size() - start;
            follow(frame, last, after);
            trips = trips(start);
            if (trips.isPresent() && (long) length * trips.getAsInt() > MOST_INSTRUCTIONS) {
                throw new Unrunnable(
                        Reason.OUTER_LOOP,
                        "its time is that of the " + trips.getAsInt() + " trips of the loop at " + within.place());
            }
            steps.subList(start, steps.size()).clear();
            originals.values().removeIf(index -> index >= start);
        }
        for (int trip = 1; trip < trips.orElse(1); trip++) {
            follow(frame, round, Optional.of(within.header()));
        }
        follow(frame, last, after);
        inner.put(within, new Iteration.Inner(within, trips, steps.size() - start));
    }

    /** From what the last instruction, a branch, tests in two trips that begin at an index. */
    private OptionalInt trips(int start) {
        Step exit = steps.getLast();
        Map<Integer, Linear> tests = new Iteration(loop, steps, List.of())
                .inductions(target.semantics())
                .tests();
        List<Linear> tested = IntStream.range(start, steps.size())
                .filter(index -> steps.get(index).original() == exit.original())
                .mapToObj(tests::get)
                .filter(value -> value != null && known.keySet().containsAll(value.symbols()))
                .toList();
        Condition condition = exit.instruction().operation().condition();
        if (tested.size() != 2 || condition == Condition.OTHER) {
            return OptionalInt.empty();
        }
        long first = tested.getFirst().value(known);
        long step = tested.getLast().value(known) - first;
        boolean approaches = Long.signum(first) != Long.signum(step) && step != 0;
        return IntStream.rangeClosed(1, approaches ? MOST_TRIPS : 2)
                .filter(trip -> condition.holds(first + step * (trip - 1)) == (exit.way() == Way.TAKEN))
                .findFirst();
    }

    /** Marks for analysers are left out. */
    private void add(Frame frame, Block block, Optional<Block> next) {
        Routine routine = frame.routine();
        List<Instruction> code = new ArrayList<>();
        for (Instruction each : routine.code(block)) {
            if (!code.isEmpty()
                    && target.loopCode().orElseThrow().isMark(code.getLast().bytes(), each.bytes())) {
                code.removeLast();
            } else {
                code.add(each);
            }
        }
        for (Instruction each : code) {
            Way way = way(
                    each.operation(),
                    next.filter(onward -> onward.start() == block.end()).isPresent());
            boolean stays = routine.graph().successors(block).stream()
                            .filter(loop::contains)
                            .count()
                    > 1;
            boolean leaves = each.operation().isConditional() && frame.calls().isEmpty() && !stays;
            int original = originals.computeIfAbsent(List.of(frame.calls(), each.place()), _ -> steps.size());
            steps.add(new Step(routine.function(), block, frame.calls(), each, way, leaves, original));
            if (each.operation().refusal().isPresent()) {
                throw new Unrunnable("it has " + each.operation().refusal().get() + " at "
                        + routine.function().place(each.place()));
            }
            if (way == Way.CALLS || (way == Way.JUMPS && next.isEmpty())) {
                enter(frame, block, each);
            }
        }
        if (steps.size() > MOST_INSTRUCTIONS) {
            throw new Unrunnable("an iteration may have " + MOST_INSTRUCTIONS + " instructions");
        }
    }

    private static Way way(Operation operation, boolean fallsThrough) {
        return switch (operation.control()) {
            case NEXT -> Way.NO_BRANCH;
            case CONDITIONAL -> fallsThrough ? Way.NOT_TAKEN : Way.TAKEN;
            case JUMP -> Way.JUMPS;
            case CALL -> Way.CALLS;
            case RETURN -> Way.RETURNS;
        };
    }

    private void enter(Frame caller, Block block, Instruction call) {
        Optional<Routine> callee =
                callee(caller.routine(), block, call, caller.calls().size());
        if (callee.isEmpty()) {
            throw new Unrunnable(
                    Reason.CONTROL_TRANSFER,
                    "it has a call, at " + caller.routine().function().place(call.place())
                            + ", that cannot be followed to its end within this file");
        }
        List<Integer> calls =
                Stream.concat(caller.calls().stream(), Stream.of(call.place())).toList();
        follow(frame(callee.get(), calls), body(callee.get(), calls.size()), Optional.empty());
    }
}
