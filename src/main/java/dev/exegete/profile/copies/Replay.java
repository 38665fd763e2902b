package dev.exegete.profile.copies;

import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ReplayCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.linux.Mapping;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Median;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The times of a trace when a copy runs it again on the program's own code, in ticks for each instruction.
 *
 * @param cold the whole of it, with none of its lines in any cache
 * @param warm excerpts, with their lines touched first
 * @param learned the same excerpts, after so many repeats that the core has learned their branches
 * @param surprises in the excerpts, for each instruction
 * @param clockSteps how often the clock went on in a usual excerpt
 */
record Replay(double cold, double warm, double learned, double surprises, double clockSteps) {
    private static final int REPEATS = 40;

    /** The last few repeats are the ones that count. */
    private static final int COUNTED = 9;

    private static final int CANDIDATES = 40;

    /** The blocks that start this near to the diverted one move with it. */
    private static final int MOVED_BYTES = 256;

    /** An excerpt that loses this many times the usual has been interrupted. */
    private static final double INTERRUPTED = 3;

    /** Uses up the copy. Empty if no block can be diverted, or if the copy does not do the same each time. */
    static Optional<Replay> of(Copy copy, ProgramCode program, Trace trace, Blame blame) throws IOException {
        ReplayCode code = program.replaying(copy.workspace());
        int used = trace.blocks().stream().mapToInt(TraceCode.Block::registers).reduce(0, (all, own) -> all | own);
        long origin = program.threads().programCounter(copy.start());
        Iterator<Cuts> candidates =
                Cuts.of(trace, blame, code.patchBytes()).limit(CANDIDATES).iterator();
        List<Mapping> mappings = Mapping.of(copy.id());
        while (candidates.hasNext()) {
            Cuts cuts = candidates.next();
            long start = cuts.block().start();
            Bytes own = copy.memory().read(start, (int) (cuts.block().next() - start));
            boolean isPrivate = mappings.stream().noneMatch(each -> each.isShared() && each.holds(start));
            if (isPrivate && (origin <= start || origin >= start + code.patchBytes()) && code.canDivert(own)) {
                long near = copy.mapNear(start);
                if (Math.abs(near - start) > code.reach()) {
                    return Optional.empty();
                }
                List<TraceCode.Block> around = trace.blocks().stream()
                        .filter(each -> Math.abs(each.start() - start) < MOVED_BYTES)
                        .toList();
                long from =
                        around.stream().mapToLong(TraceCode.Block::start).min().orElseThrow();
                long until =
                        around.stream().mapToLong(TraceCode.Block::next).max().orElseThrow();
                ReplayCode.Diversion diversion =
                        code.divert(copy.memory().read(from, (int) (until - from)), from, start, near, used);
                return new Passes(new Script(copy, code), trace, cuts, mappings).run(diversion, blame.surprises);
            }
        }
        return Optional.empty();
    }

    /** One excerpt's times, in ticks. */
    private record Timed(long instructions, int surprises, double warm, double learned) {}

    /** The lines of a stretch of the trace: a list of them all, and a backup of those that it writes. */
    private record Lines(long all, Script.Backup written) {}

    /** State 0 is the first cut. A pass goes on from there in the other two by turns. */
    private static final class Passes {
        private final Script script;
        private final Trace trace;
        private final Cuts cuts;
        private final NavigableMap<Long, Mapping> mappings = new TreeMap<>();
        private int state;

        Passes(Script script, Trace trace, Cuts cuts, List<Mapping> memory) {
            this.script = script;
            this.trace = trace;
            this.cuts = cuts;
            memory.forEach(mapping -> mappings.put(mapping.start(), mapping));
        }

        Optional<Replay> run(ReplayCode.Diversion diversion, BitSet surprises) throws IOException {
            Cuts.Excerpt all = new Cuts.Excerpt(0, cuts.steps().size() - 1);
            Lines whole = lines(all);
            List<Lines> parts = cuts.excerpts().stream().map(this::lines).toList();
            // This pass takes the page faults, and teaches the core the branches that are regular.
            int first = script.step(all.to(), 0, 1, script.copying(whole.written.save()));
            List<List<Integer>> warm = pass(whole, parts, 1);
            List<List<Integer>> learned = pass(whole, parts, REPEATS);
            var flushed = new Script.Preparation(whole.written.restore(), script.nothing, whole.all);
            List<Integer> cold = IntStream.range(0, 2)
                    .mapToObj(_ -> script.step(all.to(), 0, 1, flushed))
                    .toList();
            List<Integer> empty = IntStream.range(0, COUNTED)
                    .mapToObj(_ -> script.step(0, 0, 1, script.copying(script.nothing)))
                    .toList();
            if (!script.run(diversion) || script.digest(cold.getLast()) != script.digest(first)) {
                return Optional.empty();
            }
            double harness = Median.of(empty, script::ticks);
            List<Timed> times = new ArrayList<>();
            for (int nth = 0; nth < parts.size(); nth++) {
                Cuts.Excerpt excerpt = cuts.excerpts().get(nth);
                int once = warm.get(nth).getFirst();
                if (script.digest(learned.get(nth).getLast()) != script.digest(once)) {
                    return Optional.empty();
                }
                times.add(new Timed(
                        instructions(excerpt),
                        surprises
                                .get(
                                        cuts.steps().get(excerpt.from()),
                                        cuts.steps().get(excerpt.to()))
                                .cardinality(),
                        script.ticks(once) - harness,
                        Median.of(learned.get(nth).subList(REPEATS - COUNTED, REPEATS), script::ticks) - harness));
            }
            double coldest = cold.stream().mapToLong(script::ticks).min().orElseThrow();
            return Optional.of(pooled(coldest / instructions(all), times, script.clockStep()));
        }

        /** Runs the trace from its start, and each excerpt so many times. Gives the steps of each. */
        private List<List<Integer>> pass(Lines whole, List<Lines> parts, int times) {
            state = 0;
            advance(0, script.copying(whole.written.restore()));
            List<List<Integer>> steps = new ArrayList<>();
            int reached = 0;
            for (int nth = 0; nth < parts.size(); nth++) {
                Cuts.Excerpt excerpt = cuts.excerpts().get(nth);
                Lines lines = parts.get(nth);
                advance(excerpt.from() - reached, script.copying(script.nothing));
                List<Integer> own = new ArrayList<>();
                for (int time = 0; time < times; time++) {
                    long copies = time == 0 ? lines.written.save() : lines.written.restore();
                    own.add(script.step(
                            excerpt.to() - excerpt.from(),
                            state,
                            next(),
                            new Script.Preparation(copies, lines.all, script.nothing)));
                }
                state = next();
                steps.add(own);
                reached = excerpt.to();
            }
            return steps;
        }

        private void advance(int count, Script.Preparation first) {
            script.step(count, state, next(), first);
            state = next();
        }

        private int next() {
            return state == 1 ? 2 : 1;
        }

        private long instructions(Cuts.Excerpt excerpt) {
            return trace.instructions(
                    cuts.steps().get(excerpt.from()), cuts.steps().get(excerpt.to()));
        }

        /** A masked access or a prefetch may name a line that is not there. */
        private Lines lines(Cuts.Excerpt excerpt) {
            Set<Long> all = new LinkedHashSet<>();
            Set<Long> written = new LinkedHashSet<>();
            for (int step = cuts.steps().get(excerpt.from());
                    step < cuts.steps().get(excerpt.to());
                    step++) {
                trace.forEachLine(step, (_, line, writes) -> {
                    all.add(line);
                    if (writes) {
                        written.add(line);
                    }
                });
            }
            all.removeIf(line -> !permits(line, "r"));
            written.removeIf(line -> !permits(line, "rw"));
            return new Lines(script.list(all.stream().mapToLong(Long::longValue)), script.backup(written));
        }

        private boolean permits(long line, String access) {
            Map.Entry<Long, Mapping> below = mappings.floorEntry(line);
            return below != null
                    && below.getValue().holds(line)
                    && below.getValue().permissions().startsWith(access);
        }
    }

    private static Replay pooled(double cold, List<Timed> times, long clockStep) {
        double usual = Median.of(times, each -> each.warm / each.instructions);
        List<Timed> kept = times.stream()
                .filter(each -> each.warm / each.instructions <= INTERRUPTED * usual)
                .toList();
        double instructions = kept.stream().mapToLong(Timed::instructions).sum();
        return new Replay(
                cold,
                kept.stream().mapToDouble(Timed::warm).sum() / instructions,
                kept.stream().mapToDouble(Timed::learned).sum() / instructions,
                kept.stream().mapToInt(Timed::surprises).sum() / instructions,
                Math.max(0, Median.of(kept.isEmpty() ? times : kept, Timed::warm)) / Math.max(1, clockStep));
    }
}
