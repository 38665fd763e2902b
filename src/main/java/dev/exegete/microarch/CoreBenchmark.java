package dev.exegete.microarch;

import dev.exegete.benchmark.Repeater;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.isa.CoreProbes;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Repeatability;
import dev.exegete.ports.experiments.PortExperiments;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Measures every {@link CoreProperty}. */
public record CoreBenchmark(PortExperiments experiments) {
    /** Random branches and locks differ from round to round by their nature, and count if their interval is within this share. */
    private static final double RANDOM_SPREAD = 0.1;

    /** A loop of its own runs about so many pieces in a copy, and at least so many trips, which fill the uop cache. */
    private static final int PIECES_PER_COPY = 2000;

    private static final int FEWEST_TRIPS = 12;

    /** With so many instructions to a copy, a snippet is timed at one copy and at two. */
    private static final int LONG_COPY = 151;

    private static final int ACROSS_LINES = 56;

    /** Empty for an instruction set that has no probes. */
    public List<CoreFigure> figures() {
        return experiments.target().coreProbes().map(this::figures).orElse(List.of());
    }

    private List<CoreFigure> figures(CoreProbes pieces) {
        Repeater repeater = new Repeater(experiments.runner(), experiments.effort());
        PortExperiments.Filler filler = experiments.filler(repeater);
        Code nop = experiments.fillers().get(filler.place());
        return of(new Timed(pieces, nop, experiments.target().helpers().loop(false), repeater), filler.rate());
    }

    /** Times probes as snippets. */
    record Timed(CoreProbes pieces, Code nop, Loop loop, Repeater repeater) implements Probe.Timer {
        @Override
        public boolean slowChainsAreAlike() {
            return pieces.slowChainsAreAlike();
        }

        @Override
        public boolean has(Probe probe) {
            return probe.pieces().stream().allMatch(pieces::has);
        }

        @Override
        public Map<Probe, Double> time(List<Probe> probes) {
            Iterator<Reading> readings = read(probes).iterator();
            Map<Probe, Double> times = new HashMap<>();
            probes.forEach(probe ->
                    cycles(probe, readings.next()).ifPresent(cycles -> times.put(probe, cycles / trips(probe))));
            return times;
        }

        List<Reading> read(List<Probe> probes) {
            return repeater.read(probes.stream()
                    .map(probe -> snippet(pieces, nop, loop, probe))
                    .toList());
        }
    }

    static Snippet snippet(CoreProbes pieces, Code nop, Loop loop, Probe probe) {
        List<Code> body = new ArrayList<>();
        for (Probe.Run run : probe.runs()) {
            body.addAll(Collections.nCopies(
                    run.copies(),
                    run.piece().map(piece -> pieces.code(piece, run.offset())).orElse(nop)));
        }

        Setup setup = pieces.setup(probe.pieces());
        String title = "probe of the core";
        return switch (probe.shape()) {
            case UNROLLED -> Snippet.of(title, setup, body, 1, loop);
            case SUSTAINED -> Snippet.of(title, setup, body, 1, loop).sustained();
            case LOOP, LOOP_ACROSS_LINES -> {
                Code own = pieces.loop(body, trips(probe), probe.shape() == Probe.Shape.LOOP ? 0 : ACROSS_LINES);
                yield new Snippet(title, setup, List.of(own), 1, LONG_COPY, 0, loop, List.of(), Timing.USUAL);
            }
        };
    }

    /** How often a copy of its snippet runs a probe. */
    private static int trips(Probe probe) {
        return probe.shape().isLoop() ? Math.max(FEWEST_TRIPS, PIECES_PER_COPY / probe.size()) : 1;
    }

    /** A loop of its own may settle into another rhythm in each process. The quickest of those is what the core can do. */
    static Optional<Double> cycles(Probe probe, Reading reading) {
        if (reading instanceof Reading.Steady steady) {
            return Optional.of(steady.statistics().median());
        }
        if (probe.has(CoreProbes.Piece.RANDOM_BITS) || probe.has(CoreProbes.Piece.LOCKED_UPDATE)) {
            return reading.timed()
                    .filter(times -> reading.vote().isPresent()
                            && times.high() - times.low() < 2 * RANDOM_SPREAD * times.median())
                    .map(Statistics::median);
        }
        List<Double> rhythms = reading.votes().processes().stream()
                .filter(Repeatability.Vote::steady)
                .flatMap(vote -> vote.cycles().stream().boxed())
                .toList();
        return probe.shape().isLoop() && rhythms.size() > 1 ? Optional.of(Collections.min(rhythms)) : Optional.empty();
    }

    /** {@code fillerRate} is how many fillers run in a cycle; zero if that is unknown. */
    static List<CoreFigure> of(Probe.Timer timer, double fillerRate) {
        double width = Math.rint(fillerRate);
        if (width < 1) {
            return Stream.of(CoreProperty.values())
                    .map(property -> new CoreFigure(property, null, "the core was not quiet for long enough"))
                    .toList();
        }
        String evidence = "instructions that need no port run at " + Labels.cycles(fillerRate) + " a cycle";
        List<CoreFigure> all = new ArrayList<>(List.of(new CoreFigure(CoreProperty.DISPATCH_WIDTH, width, evidence)));
        all.addAll(new Buffers(timer).figures(width));
        all.addAll(Question.ask(
                timer,
                Stream.of(
                                Shortcuts.questions(),
                                new Slots(width).questions(),
                                Accesses.questions(),
                                Bypasses.questions())
                        .flatMap(List::stream)
                        .toList()));
        all.addAll(Question.ask(timer, Forwarding.questions()));
        all.addAll(Question.ask(timer, FrontEnd.questions()));
        all.addAll(FrontEnd.decoders(timer, CoreFigure.whole(all, CoreProperty.UOP_CACHE)));
        all.sort(Comparator.comparing(CoreFigure::property));
        return List.copyOf(all);
    }
}
