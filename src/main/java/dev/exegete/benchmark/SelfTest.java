package dev.exegete.benchmark;

import dev.exegete.code.Snippet;
import dev.exegete.isa.Frames;
import dev.exegete.measurement.Median;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Times loops whose costs are known relative to each other on any core, just as opcodes are timed. */
public final class SelfTest {
    /** How many loops there were, how many gave no figure or a wrong one, and the largest error as a share. */
    public record Outcome(int loops, int unstable, int wrong, double worstError) {
        public int right() {
            return loops - unstable - wrong;
        }
    }

    private static final List<Integer> LINKS = List.of(1, 2, 3, 5, 8);

    /** Separate processes may differ by this much. */
    private static final double ALLOWED = 0.03;

    private SelfTest() {}

    /** Several links of a chain, or several fillers, take that many times as long as one; and a link takes whole cycles. */
    public static Outcome run(Frames frames, Repeater repeater) {
        List<Snippet> chains = Stream.concat(Stream.of(frames.referenceChain()), frames.slowChain().stream())
                .toList();
        List<Snippet> kinds = Stream.concat(
                        chains.stream(), Stream.of(frames.fillers().getFirst()))
                .toList();
        Iterator<Reading> readings = repeater.read(kinds.stream()
                        .flatMap(kind -> LINKS.stream().map(links -> repeated(kind, links)))
                        .toList())
                .iterator();
        List<Double> errors = new ArrayList<>();
        for (Snippet kind : kinds) {
            List<Double> perLink = new ArrayList<>();
            LINKS.forEach(links -> {
                if (readings.next() instanceof Reading.Steady steady) {
                    perLink.add(steady.statistics().median() / links);
                }
            });
            double middle = perLink.isEmpty() ? 0 : Median.of(perLink, Double::doubleValue);
            double whole = chains.contains(kind) ? Math.rint(middle) : middle;
            double known = kind.equals(chains.getFirst()) && frames.hasOneCycleReference() ? 1 : whole;
            perLink.forEach(cycles -> errors.add(Math.abs(cycles / known - 1)));
        }
        int loops = kinds.size() * LINKS.size();
        return new Outcome(
                loops,
                loops - errors.size(),
                (int) errors.stream().filter(error -> error > ALLOWED).count(),
                errors.stream().reduce(0.0, Math::max));
    }

    private static Snippet repeated(Snippet link, int count) {
        var body = Collections.nCopies(count, link.body().getFirst());
        return Snippet.of(count + " of " + link.title(), link.setup(), body, 1, link.loop());
    }
}
