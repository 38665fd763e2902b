package dev.exegete.binary;

import dev.exegete.format.ShortNames;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.SourceFrame;
import dev.exegete.measurement.SourceLine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Asks for many lines and names at once, and remembers the answers. */
final class SectionSources implements SourceMap {
    /** A listing asks for one instruction after another, so this many bytes are looked up with each. */
    private static final int WINDOW = 128;

    private static final int LOOPS_AT_ONCE = 2000;

    /** So many places of a loop show which function all of it belongs to. */
    private static final int SAMPLES = 16;

    private final Llvm llvm;
    private final Function<List<Long>, List<List<SourceFrame>>> reader;
    private final Map<Long, Optional<SourceLine>> byHeader = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();
    private Map<Long, List<SourceFrame>> window = Map.of();

    /** For each address, {@code reader} gives the function that its code comes from, and then those that it is inlined into. */
    SectionSources(Llvm llvm, Function<List<Long>, List<List<SourceFrame>>> reader) {
        this.llvm = llvm;
        this.reader = reader;
    }

    @Override
    public synchronized void prepare(List<FoundLoop> loops) {
        demangle(loops.stream().map(loop -> loop.function().name()).toList());
        loops.stream()
                .filter(loop -> !byHeader.containsKey(header(loop)))
                .gather(Gatherers.windowFixed(LOOPS_AT_ONCE))
                .forEach(this::locate);
    }

    @Override
    public synchronized Optional<SourceLine> line(long address) {
        if (!window.containsKey(address)) {
            window = read(LongStream.range(address, address + WINDOW).boxed());
        }
        return line(window.getOrDefault(address, List.of()));
    }

    @Override
    public synchronized Optional<SourceLine> line(FoundLoop loop) {
        if (!byHeader.containsKey(header(loop))) {
            locate(List.of(loop));
        }
        return byHeader.getOrDefault(header(loop), Optional.empty());
    }

    @Override
    public synchronized Optional<String> demangled(String symbol) {
        if (!names.containsKey(symbol)) {
            demangle(List.of(symbol));
        }
        return Optional.ofNullable(names.get(symbol)).filter(name -> !name.equals(symbol));
    }

    private void demangle(List<String> symbols) {
        List<String> unknown = symbols.stream()
                .filter(each -> !names.containsKey(each))
                .distinct()
                .toList();
        Iterator<String> demangled = FunctionNames.demangled(unknown, llvm).iterator();
        unknown.forEach(symbol -> names.put(symbol, demangled.next()));
    }

    private Map<Long, List<SourceFrame>> read(Stream<Long> addresses) {
        List<Long> asked = addresses.distinct().toList();
        Iterator<List<SourceFrame>> frames = reader.apply(asked).iterator();
        Map<Long, List<SourceFrame>> read = new HashMap<>();
        asked.forEach(address -> read.put(address, frames.next()));
        return read;
    }

    /** Most binaries have no debug information, which one address of each loop shows. */
    private void locate(List<FoundLoop> loops) {
        Iterator<List<SourceFrame>> headers = reader.apply(
                        loops.stream().map(SectionSources::header).toList())
                .iterator();
        List<FoundLoop> covered = new ArrayList<>();
        for (FoundLoop loop : loops) {
            byHeader.put(header(loop), Optional.empty());
            if (headers.next().stream()
                    .anyMatch(frame ->
                            !frame.function().isEmpty() || !frame.file().isEmpty())) {
                covered.add(loop);
            }
        }
        findLines(covered);
    }

    private void findLines(List<FoundLoop> loops) {
        Map<Long, List<SourceFrame>> frames = read(loops.stream().flatMap(SectionSources::controls));
        Function<Stream<Long>, List<List<SourceFrame>>> known = addresses -> addresses
                .map(address -> frames.getOrDefault(address, List.of()))
                .filter(SectionSources::isKnown)
                .toList();
        frames.putAll(read(loops.stream()
                .filter(loop -> known.apply(controls(loop)).stream().anyMatch(stack -> stack.size() > 1))
                .flatMap(SectionSources::samples)));
        loops.forEach(
                loop -> byHeader.put(header(loop), firstLine(known.apply(controls(loop)), known.apply(samples(loop)))));
    }

    /**
     * The condition of a {@code for} comes before any {@code break} in its body, so a loop's line is the first that its controlling
     * branches have. Those are seen from the innermost function that holds the whole loop, since an iterator's test is inlined.
     */
    private static Optional<SourceLine> firstLine(List<List<SourceFrame>> controls, List<List<SourceFrame>> samples) {
        int depth = Stream.concat(controls.stream(), samples.stream())
                .flatMap(stack -> controls.stream().limit(1).map(first -> shared(first.reversed(), stack.reversed())))
                .min(Comparator.naturalOrder())
                .orElse(1);
        return controls.stream()
                .flatMap(stack -> line(stack.subList(stack.size() - depth, stack.size())).stream())
                .min(Comparator.comparingInt(SourceLine::line));
    }

    /** How many functions two places have in common, from the outermost on. */
    private static int shared(List<SourceFrame> one, List<SourceFrame> other) {
        int depth = 1;
        while (depth < Math.min(one.size(), other.size())
                && one.get(depth - 1).equals(other.get(depth - 1))
                && one.get(depth).function().equals(other.get(depth).function())) {
            depth++;
        }
        return depth;
    }

    private static boolean isKnown(List<SourceFrame> stack) {
        return !stack.isEmpty()
                && stack.getFirst().line() > 0
                && !stack.getFirst().file().isEmpty();
    }

    private static Optional<SourceLine> line(List<SourceFrame> stack) {
        if (!isKnown(stack)) {
            return Optional.empty();
        }
        List<String> inlined = stack.subList(0, stack.size() - 1).stream()
                .map(frame -> ShortNames.bare(frame.function()))
                .filter(name -> !name.isEmpty())
                .toList();
        return Optional.of(
                new SourceLine(stack.getFirst().file(), stack.getFirst().line(), inlined));
    }

    private static long header(FoundLoop loop) {
        return loop.function().address() + loop.header().start();
    }

    /** The addresses of the branches that leave a loop or start it again. For a loop with none, that of its header. */
    private static Stream<Long> controls(FoundLoop loop) {
        List<Long> branches = loop.blocks().stream()
                .flatMap(block -> block.branch().stream())
                .filter(branch -> controls(loop, branch))
                .map(branch -> loop.function().address() + branch.place())
                .toList();
        return branches.isEmpty() ? Stream.of(header(loop)) : branches.stream();
    }

    private static boolean controls(FoundLoop loop, Branch branch) {
        int target = loop.function().target(branch).orElse(-1);
        boolean leaves = !loop.holds(target) || !loop.holds(branch.end());
        return target == loop.header().start() || (branch.kind() == Branch.Kind.CONDITIONAL && leaves);
    }

    private static Stream<Long> samples(FoundLoop loop) {
        int from = loop.blocks().getFirst().start();
        long span = (long) loop.blocks().getLast().end() - from;
        return IntStream.range(0, SAMPLES)
                .map(sample -> from + (int) (span * sample / SAMPLES))
                .filter(loop::holds)
                .mapToObj(offset -> loop.function().address() + offset);
    }
}
