package dev.exegete.loops;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** Lays a loop out where it was within its cache lines, with every branch held to the way of its iteration. */
final class LoopLayout {
    /** What is added after this goes before the first instruction. */
    static final int START = -1;

    private static final int LINE = 64;

    /** Code that the iteration passes over is kept as a gap up to this size, and beyond it only by its place in a line. */
    private static final int LARGEST_GAP = 512;

    /** With so many instructions to a copy, a snippet is timed at one copy and at two. */
    private static final int LONG_COPY = 151;

    private static final int END = -1;
    private static final int NEXT = -2;
    private static final long COUNTER = Streams.CELLS + 64;
    private static final long SPARE = Streams.CELLS + 128;
    private static final long TALLIES = Streams.CELLS + 256;

    /**
     * One version of the loop.
     *
     * @param ownExit whether its own branch ends a pass; otherwise a counter is added
     * @param contrary the branches that its data sends the other way, whose conditions are turned round
     * @param removed instructions that become NOPs
     * @param added what is put after each of some instructions
     */
    record Version(boolean ownExit, Set<Integer> contrary, Set<Integer> removed, Map<Integer, Bytes> added) {
        Version without(Set<Integer> instructions) {
            return new Version(ownExit, contrary, instructions, added);
        }

        Version with(Map<Integer, Bytes> more) {
            return new Version(ownExit, contrary, removed, more);
        }

        Version counted() {
            return new Version(false, contrary, removed, added);
        }
    }

    /** The start of an instruction, bytes, or a branch. */
    private sealed interface Piece {}

    private record Label(int instruction) implements Piece {}

    private record Plain(Bytes bytes, Optional<Code.Distance> distance) implements Piece {}

    private record Jump(Optional<Bytes> like, boolean inverted, int target, boolean mayBeShort) implements Piece {}

    private final LoopState state;
    private final Iteration iteration;
    private final LoopCode target;
    private final OptionalInt counter;
    private final Map<List<Object>, Bytes> beginnings = new HashMap<>();

    LoopLayout(LoopState state, LoopCode target) {
        this.state = state;
        this.iteration = state.iteration();
        this.target = target;
        this.counter = IntStream.range(0, state.semantics().generalRegisters())
                .filter(register -> !iteration.has(each -> each.touches(register)))
                .max();
    }

    /** Whether an added counter has to stay in memory, which makes it a chain of its own. */
    boolean countsInMemory() {
        return counter.isEmpty();
    }

    static long spare() {
        return SPARE;
    }

    /** A version's shorter and longer pass. */
    Snippet timed(String title, Version version) {
        return snippet(
                title,
                new Code.Scaled(List.of(pass(version, state.iterations()), pass(version, 2 * state.iterations()))));
    }

    /** Some passes with the set-up that the loop needs. */
    Snippet snippet(String title, Code body) {
        Semantics semantics = state.semantics();
        Set<Integer> heavy = iteration.where(each -> !each.accesses().isEmpty()
                || each.writes().stream()
                        .anyMatch(
                                register -> register >= semantics.generalRegisters() && register != semantics.flags()));
        int heavyInAPass = state.iterations() * (state.windows() > 2 ? LONG_COPY : heavy.size());
        List<MemoryFill> fills = iteration.has(Operation::stores) ? List.of(Streams.node()) : List.of();
        return new Snippet(
                title,
                new Setup(state.setUp(), fills, List.of()),
                List.of(body),
                1,
                LONG_COPY,
                heavyInAPass,
                new Loop(null, false),
                List.of(),
                Timing.USUAL);
    }

    private Bytes begin(int trips, int counted, List<LoopCode.Start> more) {
        return beginnings.computeIfAbsent(List.of(trips, counted, more), _ -> {
            List<LoopCode.Start> starts = new ArrayList<>(state.starts(trips));
            starts.add(
                    counter.isPresent()
                            ? new LoopCode.Start(counter.getAsInt(), 0, counted, 0)
                            : new LoopCode.Start(COUNTER, Long.BYTES, counted, 0));
            starts.addAll(more);
            return target.begin(new LoopCode.Pass(
                    starts,
                    Streams.CELLS,
                    state.windows(),
                    trips / state.iterations(),
                    state.streams().walked()));
        });
    }

    private static Piece plain(Bytes bytes) {
        return new Plain(bytes, Optional.empty());
    }

    /** An instruction, with the address that its field is to have. */
    private Piece linked(Instruction instruction, int trips) {
        return new Plain(instruction.bytes(), instruction.operation().field().map(field -> {
            long address = state.solve(trips, 0).getOrDefault(new Linear.Data(field.place()), Streams.NODE);
            return field.relative()
                    ? new Code.Distance(
                            field.offset(), address - (instruction.bytes().size() - field.offset()))
                    : new Code.Distance(field.offset(), address, (_, _, to) -> (int) to);
        }));
    }

    /**
     * A pass that is set up for {@code trips} iterations, runs {@code counted} of them whatever its branches say, and counts how often
     * each conditional branch is not taken.
     */
    Code.Raw trial(int trips, int counted) {
        List<LoopCode.Start> cleared = IntStream.range(0, 2 * target.tallied().size())
                .mapToObj(word -> new LoopCode.Start(TALLIES + (long) Long.BYTES * word, Long.BYTES, 0, 0))
                .toList();
        List<Piece> pieces = new ArrayList<>(List.of(plain(begin(trips, counted, cleared)), new Label(0)));
        int branches = 0;
        for (Instruction each : iteration.instructions()) {
            if (each.operation().isConditional()) {
                Bytes tally = target.tally(TALLIES + 2L * branches++, SPARE);
                pieces.add(plain(Bytes.join(
                        List.of(target.branch(Optional.of(each.bytes()), false, tally.size(), true), tally))));
            } else if (each.operation().control() == Operation.Control.NEXT) {
                pieces.add(linked(each, trips));
            }
        }
        pieces.addAll(List.of(
                plain(target.countDown(counter, COUNTER)),
                new Jump(Optional.of(target.notZero()), false, 0, true),
                plain(target.reportTallies(TALLIES))));
        return joined(pieces);
    }

    /** A pass of so many iterations, to be laid at the start of a cache line. */
    Code.Raw pass(Version version, int trips) {
        List<Integer> byPlace = IntStream.range(0, iteration.size())
                .boxed()
                .sorted(Comparator.comparingInt(index -> iteration.get(index).place()))
                .toList();
        Bytes begin = begin(trips, trips, List.of());
        int entry =
                begin.size() + target.branch(Optional.empty(), false, 0, false).size();
        int end = iteration.get(byPlace.getFirst()).place();
        List<Piece> pieces = new ArrayList<>(List.of(
                plain(begin),
                new Jump(Optional.empty(), false, 0, false),
                gap(Math.floorMod(iteration.loop().function().address() + end - entry, LINE))));
        for (int at = 0; at < byPlace.size(); at++) {
            int index = byPlace.get(at);
            Instruction each = iteration.get(index);
            int next = (index + 1) % iteration.size();
            boolean falls = at + 1 < byPlace.size()
                    && byPlace.get(at + 1) == next
                    && iteration.way(index) != Iteration.Way.TAKEN
                    && iteration.way(index) != Iteration.Way.JUMPS;
            List<Piece> own = pieces(version, index, next, falls, trips);
            pieces.add(new Label(index));
            pieces.addAll(own);
            if (!falls && at + 1 < byPlace.size()) {
                int gap = iteration.get(byPlace.get(at + 1)).place()
                        - each.place()
                        - own.stream().mapToInt(piece -> bytes(piece, 0).size()).sum();
                pieces.add(gap(gap > LARGEST_GAP ? gap % LINE : Math.max(0, gap)));
            }
        }
        return joined(pieces);
    }

    private Piece gap(int size) {
        return plain(Bytes.join(Collections.nCopies(size, target.nop(1))));
    }

    /** Whichever way a branch goes, the next instruction of the iteration follows, unless the pass ends there. */
    private List<Piece> pieces(Version version, int index, int next, boolean falls, int trips) {
        Instruction each = iteration.get(index);
        boolean counts = next == 0 && !version.ownExit();
        boolean exits = version.ownExit() && state.exit().equals(OptionalInt.of(index));
        boolean small = each.bytes().size() <= 2;
        boolean contrary = version.contrary().contains(index);
        Optional<Bytes> like = Optional.of(each.bytes());
        List<Piece> pieces = new ArrayList<>();
        if (index == 0) {
            pieces.add(plain(version.added().getOrDefault(START, Bytes.EMPTY)));
        }
        switch (iteration.way(index)) {
            case NO_BRANCH ->
                pieces.add(
                        version.removed().contains(index)
                                ? plain(target.nop(each.bytes().size()))
                                : linked(each, trips));
            case NOT_TAKEN ->
                pieces.add(exits ? new Jump(like, false, END, small) : new Jump(like, contrary, NEXT, small));
            case TAKEN ->
                pieces.add(
                        counts
                                ? new Jump(like, !contrary, NEXT, small)
                                : new Jump(like, contrary && !exits, next, small));
            case JUMPS -> {}
        }
        Optional.ofNullable(version.added().get(index)).ifPresent(more -> pieces.add(plain(more)));
        if (counts) {
            pieces.addAll(List.of(
                    plain(target.countDown(counter, COUNTER)),
                    new Jump(Optional.of(target.notZero()), falls, falls ? END : 0, true)));
        }
        if (!falls) {
            pieces.add(new Jump(
                    Optional.empty(),
                    false,
                    counts || (exits && iteration.way(index) == Iteration.Way.TAKEN) ? END : next,
                    small || iteration.way(index) != Iteration.Way.JUMPS));
        }
        return pieces;
    }

    private Bytes bytes(Piece piece, int distance) {
        return switch (piece) {
            case Label _ -> Bytes.EMPTY;
            case Plain plain -> plain.bytes();
            case Jump jump -> target.branch(jump.like(), jump.inverted(), distance, jump.mayBeShort());
        };
    }

    /** A branch that does not reach grows, which may put others out of reach. */
    private Code.Raw joined(List<Piece> start) {
        List<Piece> pieces = new ArrayList<>(start);
        while (true) {
            int[] ends =
                    pieces.stream().mapToInt(piece -> bytes(piece, 0).size()).toArray();
            Arrays.parallelPrefix(ends, Integer::sum);
            Map<Integer, Integer> labels = new HashMap<>(Map.of(END, ends[ends.length - 1]));
            IntStream.range(0, ends.length).forEach(at -> {
                if (pieces.get(at) instanceof Label(int instruction)) {
                    labels.put(instruction, ends[at]);
                }
            });
            List<Bytes> parts = new ArrayList<>();
            List<Code.Distance> distances = new ArrayList<>();
            boolean grown = false;
            for (int at = 0; at < ends.length; at++) {
                Piece piece = pieces.get(at);
                Bytes own = bytes(
                        piece,
                        piece instanceof Jump jump ? labels.getOrDefault(jump.target(), ends[at]) - ends[at] : 0);
                int from = ends[at] - own.size();
                if (piece instanceof Jump jump && own.size() > bytes(piece, 0).size()) {
                    pieces.set(at, new Jump(jump.like(), jump.inverted(), jump.target(), false));
                    grown = true;
                } else if (piece instanceof Plain plain) {
                    plain.distance()
                            .ifPresent(field -> distances.add(
                                    new Code.Distance(from + field.offset(), field.target(), field.patch())));
                }
                parts.add(own);
            }
            if (!grown) {
                return new Code.Raw(Bytes.join(parts), "", distances);
            }
        }
    }
}
