package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.Value;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Sorts a loop's accesses into streams, whose addresses differ only by constants, and gives each its memory and its data. */
final class Streams {
    /** Where the loop's own words, thread-local data and the node that all unknown pointers point at lie. */
    static final long CELLS = 0x2000_0000L;

    static final long THREAD_DATA = CELLS + 0x12000;
    static final long NODE = CELLS + 0x22000;

    /** Numbers just above one with all their digits in use: products and sums stay normal, and no division takes a shortcut. */
    static final long DOUBLE = 0x3ff0_0000_0012_3457L;

    static final long SINGLES = 0x3f80_0001_3f80_0001L;

    private static final int NODE_BYTES = 0x4000;
    private static final long FIRST_REGION = CELLS + 0x10_0000;
    private static final long REGION_BYTES = 0x2800_0000L;
    static final int LINE = 64;
    private static final int INDICES = 256;

    /** Room around a stream, and for the table that a scattered one indexes. */
    private static final int MARGIN = 2 * AddressSpace.PAGE;

    /**
     * Some accesses.
     *
     * @param base their addresses without the constants
     * @param stride the bytes that they advance by in an iteration
     */
    record Walk(Linear base, List<Inductions.Use> uses, long stride) {
        LongSummaryStatistics offsets() {
            return uses.stream()
                    .flatMapToLong(use -> LongStream.of(
                            use.address().constant(),
                            use.address().constant() + use.access().bytes()))
                    .summaryStatistics();
        }

        /** How far an index of 16 bits can take it. The loop itself may count such an index up without end. */
        long reach() {
            return base.terms().entrySet().stream()
                    .filter(term -> term.getKey() instanceof Linear.Cell cell && cell.bytes() == Short.BYTES)
                    .mapToLong(term -> Math.clamp(term.getValue(), 0, Long.BYTES) << Short.SIZE)
                    .sum();
        }

        boolean isWritten() {
            return uses.stream().anyMatch(use -> use.access().writes());
        }

        /** The bytes of cache that an iteration adds. */
        long touched() {
            long lines = uses.stream()
                    .map(use -> Math.floorDiv(use.address().constant(), LINE))
                    .distinct()
                    .count();
            return Math.min(Math.abs(stride), LINE * lines);
        }
    }

    /** What a stream's memory must hold. */
    enum Content {
        NUMBERS,
        INDICES,
        POINTERS
    }

    private final Iteration iteration;
    private final Assumptions assumptions;
    private final Map<Walk, Long> starts = new HashMap<>();
    private final List<Map.Entry<Long, Long>> walked = new ArrayList<>();
    private AddressSpace memory = new AddressSpace(List.of(), List.of(), OptionalLong.empty(), List.of());
    private final Prologue prologue;
    private final Guess guess;
    private final Map<Bytes, Long> copies = new HashMap<>();
    private final long end;
    private long free;
    private long aliasedStart;

    Streams(Iteration iteration, Prologue prologue, Assumptions assumptions, Guess guess, int region) {
        this.iteration = iteration;
        this.prologue = prologue;
        this.assumptions = assumptions;
        this.guess = guess;
        this.free = FIRST_REGION + region * REGION_BYTES;
        this.end = free + REGION_BYTES;
        map(CELLS, AddressSpace.PAGE, Bytes.ofHex("00"));
        map(THREAD_DATA - NODE_BYTES / 2, NODE_BYTES, pointers());
        map(NODE - NODE_BYTES / 2, NODE_BYTES, pointers());
    }

    static Bytes pointers() {
        return Value.of(NODE).bytes(Long.BYTES);
    }

    /** The node is set again before each run, in case the loop has stored into it. */
    static MemoryFill node() {
        return new MemoryFill(NODE - NODE_BYTES / 16, NODE_BYTES / 8, Value.of(NODE));
    }

    private void map(long address, long size, Bytes pattern) {
        memory = memory.with(new AddressSpace.Mapping(
                new AddressSpace.Storage("at-" + Long.toHexString(address), (int) size, pattern), address));
    }

    /** The value that a stream's base has at first, for a walk of so many iterations. Its memory is mapped on the first call. */
    long start(Walk stream, Content content, long iterations) {
        return starts.computeIfAbsent(stream, _ -> {
            if (assumptions.aliased() && stream.stride() != 0 && aliasedStart != 0) {
                return aliasedStart;
            }
            LongSummaryStatistics offsets = stream.offsets();
            long walk = Math.abs(stream.stride()) * iterations;
            boolean shared = assumptions.aliased() && stream.stride() != 0;
            long before = MARGIN + (stream.stride() < 0 || shared ? Math.ceilDiv(walk, MARGIN) * MARGIN : 0);
            long forward = stream.stride() > 0 ? walk : 0;
            long after = offsets.getMax()
                    - offsets.getMin()
                    + stream.reach()
                    + (shared ? Long.BYTES * walk : forward)
                    + 2L * MARGIN;
            long size = Math.ceilDiv(before + after, MARGIN) * MARGIN;
            if (offsets.getMax() - offsets.getMin() > Assumptions.Footprint.MOST_BYTES
                    || size > 2 * Assumptions.Footprint.MOST_BYTES
                    || free + size > end) {
                throw new Unrunnable("its addresses lie too far apart");
            }
            // Loads run ahead of stores within a page, so that none is taken for a load of what has just been stored.
            long first = free
                    + before
                    + (stream.isWritten() && stream.stride() != 0 ? 0 : 5L * LINE * (1 + starts.size() % 8));
            long aligned = aligned(stream);
            long lowest = free + before - offsets.getMin();
            long start = observed(stream)
                    .map(real -> lowest + Math.floorMod(real - lowest, AddressSpace.PAGE))
                    .orElse(first - aligned + Math.ceilDiv(aligned - offsets.getMin(), LINE) * LINE);
            Optional<Bytes> constant =
                    content == Content.POINTERS || stream.isWritten() ? Optional.empty() : constant(stream);
            if (stream.stride() != 0) {
                walked.add(Map.entry(free, size));
                aliasedStart = start;
            }
            allocate(
                    size,
                    constant.map(bytes -> placed(bytes, start + first(stream) - free))
                            .orElseGet(() -> pattern(stream, content)));
            return start;
        });
    }

    /** Where a stream's base was in a running program. */
    private Optional<Long> observed(Walk stream) {
        Map<Long, Long> reached = assumptions.observed().orElse(Map.of());
        return stream.uses().stream()
                .flatMap(use -> Stream.ofNullable(reached.get(
                                iteration.steps().get(use.instruction()).address()))
                        .map(address -> address - use.address().constant()))
                .findFirst();
    }

    private long allocate(long size, Bytes pattern) {
        long address = free;
        map(address, size, pattern);
        free += (Math.ceilDiv(size, AddressSpace.LARGEST_PAGE) + 1) * AddressSpace.LARGEST_PAGE;
        return address;
    }

    /** The address of a copy of some of the file's constants. */
    long constant(Reference place) {
        return copy(iteration.loop().function().file().constant(place).orElseThrow());
    }

    /** The address of a word, repeated. */
    long word(long value) {
        return copy(Value.of(value).bytes(Long.BYTES));
    }

    private long copy(Bytes bytes) {
        return copies.computeIfAbsent(bytes, _ -> allocate(AddressSpace.PAGE, bytes));
    }

    /**
     * The offset from a stream's base that is to start a cache line. The function's arguments are taken to be aligned. Where that
     * says nothing, or an access must be aligned, the widest access is.
     */
    private long aligned(Walk stream) {
        Operation.Access widest = stream.uses().stream()
                .map(Inductions.Use::access)
                .max(Comparator.comparing(Operation.Access::mustAlign).thenComparingInt(Operation.Access::bytes))
                .orElseThrow();
        Linear origin = stream.base().replace(prologue::value);
        if (!widest.mustAlign()
                && stream.stride() != 0
                && origin.symbols().stream().noneMatch(Linear.Opaque.class::isInstance)) {
            return -origin.constant();
        }
        return stream.uses().stream()
                .filter(use -> use.access().mustAlign() == widest.mustAlign()
                        && use.access().bytes() == widest.bytes())
                .mapToLong(use -> use.address().constant())
                .min()
                .orElseThrow();
    }

    /** Where its data starts. A base may be no more than the page that this lies in. */
    private static long first(Walk stream) {
        return Math.max(0, stream.offsets().getMin());
    }

    /** The file's own bytes, for a stream through read-only data. */
    private Optional<Bytes> constant(Walk stream) {
        for (Linear.Symbol symbol : stream.base().symbols()) {
            Linear origin = prologue.value(symbol);
            if (origin.symbols().size() == 1
                    && origin.symbols().iterator().next() instanceof Linear.Data(Reference place)) {
                return iteration
                        .loop()
                        .function()
                        .file()
                        .constant(new Reference(place.symbol(), place.offset() + origin.constant() + first(stream)));
            }
        }
        return Optional.empty();
    }

    /** A pattern that has the bytes at an offset. */
    private static Bytes placed(Bytes bytes, long offset) {
        byte[] own = bytes.toArray();
        byte[] pattern = new byte[own.length];
        IntStream.range(0, own.length).forEach(at -> pattern[Math.floorMod(offset + at, own.length)] = own[at]);
        return Bytes.of(pattern);
    }

    private Bytes pattern(Walk stream, Content content) {
        if (content == Content.POINTERS) {
            return pointers();
        }
        if (assumptions.fill().isPresent()) {
            return assumptions.fill().get();
        }
        Inductions.Use first = stream.uses().stream()
                .filter(use -> use.access().reads())
                .min(Comparator.comparing(
                        use -> iteration.operation(use.instruction()).element() != Operation.Element.EXTENDED))
                .orElse(stream.uses().getFirst());
        int bytes = first.access().bytes() > Long.BYTES
                ? Integer.BYTES
                : Integer.highestOneBit(first.access().bytes());
        if (content == Content.INDICES && guess.equals(Guess.USUAL)) {
            // Each index once in a shuffled round, so that none is met again soon and a chase goes through all.
            List<Integer> order = IntStream.range(0, INDICES).boxed().collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(order, new Random(0));
            boolean wide =
                    first.access().bytes() > Long.BYTES && iteration.has(each -> each.is(Operation.Trait.WIDE_INDICES));
            int size = wide ? Long.BYTES : bytes;
            return Bytes.join(
                    order.stream().map(index -> Value.of(index).bytes(size)).toList());
        }
        Operation.Element own = iteration.operation(first.instruction()).element();
        boolean inVectors = iteration.operation(first.instruction()).is(Operation.Trait.UNTYPED_DATA);
        return switch (own != Operation.Element.NONE || !inVectors ? own : element(iteration)) {
            case DOUBLE -> Value.of(DOUBLE).bytes(Long.BYTES);
            case SINGLE -> Value.of(SINGLES).bytes(Long.BYTES);
            case EXTENDED -> Bytes.ofHex("0000000000000080ff3f000000000000");
            case NONE ->
                guess.memory().isPresent()
                        ? Value.of(guess.memory().getAsLong()).bytes(bytes)
                        : pointers();
        };
    }

    /** The widest kind of number that the loop computes on. */
    static Operation.Element element(Iteration iteration) {
        return iteration.instructions().stream()
                .map(each -> each.operation().element())
                .max(Comparator.naturalOrder())
                .orElse(Operation.Element.NONE);
    }

    AddressSpace memory() {
        return memory;
    }

    /** The ranges that pointers walk through, as start and size. */
    List<Map.Entry<Long, Long>> walked() {
        return walked;
    }
}
