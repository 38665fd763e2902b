package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.loops.Iteration.Way;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays a loop out where it was within its page, with every branch held to the way of its iteration. */
final class LoopLayout {
    private static final int LINE = 64;

    /** Code that the iteration passes over is kept as a gap up to this size, and beyond it only by its place in a line. */
    private static final int LARGEST_GAP = 512;

    /** With so many instructions to a copy, a snippet is timed at one copy and at two. */
    private static final int LONG_COPY = 151;

    private static final int END = -1;
    private static final long COUNTER = Streams.CELLS + 64;
    private static final long SPARE = Streams.CELLS + 128;
    private static final long TALLIES = Streams.CELLS + 256;

    private final LoopState state;
    private final Iteration iteration;
    private final LoopCode target;
    private final List<Integer> free;
    private final Set<Integer> innerExits;

    /** The registers that hold the addresses which it makes, since those lie beyond the reach of one instruction. */
    private final Map<Linear, Integer> pointers = new LinkedHashMap<>();

    private final Map<LoopCode.Pass, Bytes> beginnings = new HashMap<>();
    private final Map<Integer, Bytes> reloads = new HashMap<>();

    /** The first run of each instruction, as they lie: the loop's own, and then those of each call. */
    private final List<Integer> laid;

    LoopLayout(LoopState state, LoopCode target) {
        this.state = state;
        this.iteration = state.iteration();

        this.innerExits = iteration.innerExits();
        List<Integer> untouched = IntStream.range(0, state.semantics().generalRegisters())
                .filter(register -> !iteration.has(each -> each.touches(register)))
                .boxed()
                .toList()
                .reversed();
        List<Linear> named = iteration.where(each -> each.names(Operation.Field.Part.HIGH)).stream()
                .map(index -> address(iteration.operation(index)))
                .distinct()
                .toList();
        LoopCode.Room room = target.room(untouched, Streams.CELLS)
                .filter(found -> named.isEmpty() || found.free().size() > named.size())
                .orElseThrow(() -> new Unrunnable("it leaves too few general registers for the code that runs it"));
        this.target = room.code();
        this.free = room.free().subList(0, room.free().size() - named.size());
        named.forEach(address -> pointers.put(address, room.free().get(free.size() + pointers.size())));
        List<List<Integer>> frames =
                iteration.steps().stream().map(Iteration.Step::frame).distinct().toList();
        this.laid = iteration.indices(index -> iteration.original(index) == index).stream()
                .sorted(Comparator.comparingInt((Integer index) ->
                                frames.indexOf(iteration.steps().get(index).frame()))
                        .thenComparingInt(index -> iteration.get(index).place()))
                .toList();
    }

    private static Linear address(Operation high) {
        return high.results().values().iterator().next();
    }

    /** The code for this loop. */
    LoopCode target() {
        return target;
    }

    /** The general registers that it does not touch. An added counter takes the first, and without any stays in memory. */
    List<Integer> freeRegisters() {
        return free;
    }

    static long spare() {
        return SPARE;
    }

    private OptionalInt counter() {
        return free.stream().mapToInt(Integer::intValue).findFirst();
    }

    /** Where its code starts within a page. */
    int pageOffset(Version version) {
        return Math.floorMod(iteration.steps().get(laid.getFirst()).address() + version.shift(), AddressSpace.PAGE);
    }

    /** A version's shorter and longer pass. */
    Snippet timed(String title, Version version) {
        Pieces loop = loop(version);
        Code.Raw shared = loop.joined();
        List<Code.Raw> entries = Stream.of(state.iterations(), 2 * state.iterations())
                .map(trips -> entry(
                                new Passes(state).of(trips, true),
                                trips,
                                version.starts(),
                                loop.offset(0),
                                changedVectors())
                        .joined())
                .toList();
        return snippet(title, new Code.Scaled(shared, pageOffset(version), entries), version.flushes());
    }

    private Snippet snippet(String title, Code body, boolean flushes) {
        Set<Integer> heavy = iteration.where(
                each -> !each.accesses().isEmpty() || each.writes().stream().anyMatch(state::isVector));
        int heavyInAPass = state.iterations() * (state.isFar() ? LONG_COPY : heavy.size());
        List<MemoryFill> fills = iteration.has(Operation::stores) ? List.of(Streams.node()) : List.of();
        return new Snippet(
                title,
                new Setup(state.setUp(flushes), fills, List.of()),
                List.of(body),
                1,
                LONG_COPY,
                heavyInAPass,
                new Loop(null, false),
                List.of(),
                Timing.USUAL);
    }

    /** The vector registers that the user has set and the loop changes, which each pass sets again. */
    private Set<Integer> changedVectors() {
        return state.assumptions().registers().keySet().stream()
                .filter(register -> state.isVector(register)
                        && iteration.has(each -> each.writes().contains(register)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Starts a pass, whose counter is set for {@code counted} iterations, and jumps to an offset. */
    private Pieces entry(
            LoopCode.Pass pass, int counted, List<LoopCode.Start> more, int offset, Set<Integer> reloaded) {
        Pieces entry = new Pieces(target);
        for (int register : reloaded) {
            entry.add(reloads.computeIfAbsent(
                    register,
                    _ -> target.reload(
                            register, state.streams().word(state.value(register).word(0)), iteration.code())));
        }
        state.replay().forEach(each -> entry.add(each.bytes(), each.operation().field(), state.streams()::constant));
        List<LoopCode.Start> starts = new ArrayList<>(pass.starts());
        int step = pass.scattered() ? 1 : 0;
        starts.add(
                counter().isPresent()
                        ? new LoopCode.Start(counter().getAsInt(), 0, counted, step)
                        : new LoopCode.Start(COUNTER, Long.BYTES, counted, step));
        pointers.forEach((address, register) -> starts.add(new LoopCode.Start(register, 0, state.address(address), 0)));
        starts.addAll(more);
        var whole = new LoopCode.Pass(
                starts, pass.cells(), pass.windows(), pass.advance(), pass.scattered(), pass.touched());
        Bytes begin = beginnings.computeIfAbsent(whole, target::begin);
        entry.add(begin, target.onward(begin, offset));
        return entry;
    }

    private void add(Pieces pieces, Bytes bytes, Instruction instruction) {
        Operation operation = instruction.operation();
        if (operation.names(Operation.Field.Part.HIGH) && bytes.equals(instruction.bytes())) {
            int register = operation.results().keySet().iterator().next();
            pieces.add(target.copy(register, requireNonNull(pointers.get(address(operation)))));
        } else {
            pieces.add(bytes, operation.field(), place -> state.address(Linear.of(new Linear.Data(place))));
        }
    }

    /**
     * A pass that is set up for {@code trips} iterations and runs {@code counted} of them whatever its branches say. It counts how
     * often some branches are not taken, in the tallies that they are mapped to.
     */
    Snippet trial(int trips, int counted, Map<Integer, Integer> tallies) {
        Pieces pieces = new Pieces(target);
        pieces.label(0);
        for (int index = 0; index < iteration.size(); index++) {
            Instruction each = iteration.get(index);
            Integer tally = tallies.get(index);
            if (tally != null) {
                Bytes count = target.tally(TALLIES + 2L * tally, SPARE);
                pieces.add(Bytes.join(
                        List.of(target.branch(Optional.of(each.bytes()), false, count.size(), true), count)));
            }
            switch (iteration.way(index)) {
                case NO_BRANCH -> add(pieces, each.bytes(), each);
                case CALLS -> pieces.call(Pieces.NEXT);
                case RETURNS -> pieces.add(target.unwind());
                case JUMPS, TAKEN, NOT_TAKEN -> {}
            }
        }
        pieces.add(target.countDown(counter(), COUNTER));
        pieces.branch(target.notZero(counter()), false, 0, true);
        pieces.add(Bytes.join(List.of(target.reportTallies(TALLIES), target.end(Streams.CELLS))));
        List<LoopCode.Start> cleared = IntStream.range(0, 2 * target.tallied().size())
                .mapToObj(word -> new LoopCode.Start(TALLIES + (long) Long.BYTES * word, Long.BYTES, 0, 0))
                .toList();
        // The pass before has left its tallies in some registers.
        Set<Integer> reloaded = changedVectors();
        target.tallied().stream()
                .flatMapToInt(register -> state.semantics().number(register).stream())
                .filter(register -> state.isVector(register)
                        && iteration.has(each -> each.reads().contains(register)))
                .forEach(reloaded::add);
        Code.Raw entry = entry(new Passes(state).of(trips, false), counted, cleared, 0, reloaded)
                .joined();
        return snippet(
                        "trial",
                        new Code.Scaled(pieces.joined(), 0, List.of(entry, entry)),
                        state.assumptions().flushes())
                .observing(target.tallied());
    }

    private Pieces loop(Version version) {
        Pieces pieces = new Pieces(target);
        for (int at = 0; at < laid.size(); at++) {
            int index = laid.get(at);
            int following = at + 1 < laid.size() ? laid.get(at + 1) : END;
            int start = pieces.size();
            pieces.label(index);
            boolean falls = add(pieces, version, index, following);
            if (!falls && following != END) {
                Iteration.Step own = iteration.steps().get(index);
                Iteration.Step next = iteration.steps().get(following);
                long gap = next.address() - own.address() - (pieces.size() - start);
                boolean near = own.frame().equals(next.frame()) && gap <= LARGEST_GAP;
                long offset =
                        next.address() - iteration.steps().get(laid.getFirst()).address();
                pieces.gap(near ? (int) Math.max(0, gap) : Math.floorMod(offset - pieces.size(), LINE));
            }
        }
        pieces.label(END);
        pieces.add(target.end(Streams.CELLS));
        return pieces;
    }

    /** What runs after an instruction, in the same frame if that is a call. */
    private int after(int index) {
        int next = index + 1;
        while (iteration.way(index) == Way.CALLS
                && next < iteration.size()
                && !iteration
                        .steps()
                        .get(next)
                        .frame()
                        .equals(iteration.steps().get(index).frame())) {
            next++;
        }
        return iteration.original(next % iteration.size());
    }

    private int after(int original, Way way) {
        return after(iteration
                .indices(index -> iteration.original(index) == original && iteration.way(index) == way)
                .iterator()
                .next());
    }

    /** Whichever way a branch goes, the next instruction of the iteration follows, unless the pass ends there. True if it falls through. */
    private boolean add(Pieces pieces, Version version, int index, int following) {
        Instruction each = iteration.get(index);
        Version.Branches held = version.branches();
        Way way = iteration.way(index);
        int next = after(index);
        boolean small = each.bytes().size() <= 2;
        if (index == 0) {
            pieces.add(version.added().getOrDefault(Version.START, Bytes.EMPTY));
        }
        boolean exits = held.ownExit() && state.exit().equals(OptionalInt.of(index));
        boolean contrary = held.contrary().contains(index) && !exits;
        boolean wavers = held.wavering().contains(index) && !exits;
        boolean counts = next == 0 && !held.ownExit();
        if (innerExits.contains(index)) {
            // The way that ends the iteration comes last, so that a counter can follow it.
            boolean inverted = after(index, Way.TAKEN) == 0;
            pieces.branch(each.bytes(), inverted, after(index, inverted ? Way.NOT_TAKEN : Way.TAKEN), small);
            next = inverted ? 0 : after(index, Way.NOT_TAKEN);
            counts = next == 0 && !held.ownExit();
            way = Way.NOT_TAKEN;
        } else if (way == Way.RETURNS) {
            pieces.add(each.bytes());
            return false;
        } else if (way == Way.CALLS) {
            pieces.call(iteration.original(index + 1));
        } else if (version.removed().contains(index) || (wavers && (way == Way.NOT_TAKEN || counts))) {
            pieces.add(target.nop(each.bytes().size()));
        } else if (way == Way.NO_BRANCH) {
            add(pieces, version.replaced().getOrDefault(index, each.bytes()), each);
        } else if (way == Way.NOT_TAKEN) {
            pieces.branch(each.bytes(), contrary, exits ? END : Pieces.NEXT, small);
        } else if (way == Way.TAKEN && !wavers) {
            pieces.branch(each.bytes(), contrary != counts, counts ? Pieces.NEXT : next, small);
        }
        pieces.add(version.added().getOrDefault(index, Bytes.EMPTY));
        boolean falls = following == next && way != Way.TAKEN && way != Way.JUMPS;
        if (counts) {
            pieces.add(target.countDown(counter(), COUNTER));
            pieces.branch(target.notZero(counter()), falls, falls ? END : 0, true);
        }
        if (!falls) {
            pieces.jump(counts || (exits && way == Way.TAKEN) ? END : next, small || way != Way.JUMPS);
        }
        return falls;
    }
}
