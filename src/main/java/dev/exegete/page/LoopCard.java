package dev.exegete.page;

import dev.exegete.format.BottleneckText;
import dev.exegete.format.LimitText;
import dev.exegete.format.LoopReport;
import dev.exegete.format.LoopText;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.DataCase;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Observation;
import dev.exegete.measurement.Saving;
import dev.exegete.measurement.SourceLine;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a page shows of one loop. What is unknown is empty.
 *
 * @param indent how far it is set in, for the loops around it
 * @param bar the parts of its cycles, which end with what no cause removes
 * @param within the loops that it runs in, where a tree of calls shows them; {@code holds} is the reverse
 */
record LoopCard(
        int number,
        String function,
        String symbol,
        String where,
        String file,
        String nesting,
        int indent,
        String share,
        String cycles,
        String cause,
        String saves,
        List<Part> bar,
        List<Fact> facts,
        List<Cause> causes,
        String hotPath,
        List<Link> within,
        List<Link> holds,
        List<String> notes,
        Code code,
        Keys keys,
        boolean open) {
    private static final int MOST_INDENT = 4;

    /** {@code width} is a percentage of the bar. */
    record Part(String colour, String width, String title) {}

    record Fact(String label, String value) {}

    record Cause(String colour, String sentence, String gain, String remedy) {}

    record Link(int target, String title) {}

    record Code(boolean listed, boolean located, boolean sampled, List<CodeListing.Group> groups) {}

    /** What it can be sorted by. */
    record Keys(double ownKey, double savesKey, double cyclesKey) {}

    /** {@code scale} is the percentage of a bar that the loop fills, and {@code withFile} puts its file before an address. */
    static LoopCard of(
            int number,
            LoopResult loop,
            String function,
            boolean withFile,
            double scale,
            List<Link> within,
            List<Link> holds,
            boolean open) {
        LoopResult.Site site = loop.site();
        SourceLine source = site.source();
        List<Saving> savings = Saving.of(loop);
        OptionalDouble saved = Saving.percent(savings);
        CycleEstimate cycles = loop.iteration().cycles();
        List<CodeListing.Group> groups = CodeListing.of(loop);
        return new LoopCard(
                number,
                function.isEmpty() ? LoopText.file(loop) : function,
                Objects.requireNonNullElse(site.demangled(), ""),
                source == null ? LoopText.where(loop, withFile) : LoopReport.origin(source),
                LoopText.file(loop),
                nesting(site),
                loop.observed() == null ? Math.clamp(site.depth(), 0, MOST_INDENT) : 0,
                site.percent() == null ? "" : percent(loop.percent()),
                LoopText.briefCycles(loop),
                BottleneckText.kind(loop)
                        .or(() -> stated(savings))
                        .orElse(loop.observed() == null ? failure(loop) : ""),
                saved.isPresent() ? percent(saved.getAsDouble()) : "",
                bar(savings, cycles, scale),
                facts(loop),
                causes(loop, savings),
                LoopText.hotPath(loop),
                within,
                holds,
                loop.iteration().notes(),
                new Code(
                        !groups.isEmpty(),
                        groups.stream().anyMatch(group -> !group.origin().isEmpty()),
                        loop.observed() != null,
                        groups),
                new Keys(loop.ownPercent(), saved.orElse(0), cycles == null ? 0 : cycles.cycles()),
                open);
    }

    /** An older file has a cause only as a sentence, with no kind and no cycles. */
    private static Optional<String> stated(List<Saving> savings) {
        return savings.stream()
                .map(Saving::cause)
                .filter(Bottleneck.Stated.class::isInstance)
                .map(BottleneckText::of)
                .findFirst();
    }

    private static String failure(LoopResult loop) {
        return loop.status() == Status.MEASURED ? "" : loop.status().toString();
    }

    private static String nesting(LoopResult.Site site) {
        if (site.depth() == 0) {
            return site.innermost() ? "" : "outer loop";
        }
        return (site.innermost() ? "inner" : "middle") + " loop, " + site.depth() + " deep";
    }

    private static List<Part> bar(List<Saving> savings, @Nullable CycleEstimate cycles, double scale) {
        if (cycles == null) {
            return List.of(new Part("untimed", Labels.cycles(scale), "not timed"));
        }
        List<Part> parts = new ArrayList<>();
        double left = scale;
        for (Saving saving : savings) {
            Double saved = saving.cycles();
            if (saved != null) {
                double width = scale * saved / cycles.cycles();
                String title = BottleneckText.kind(saving.cause()).orElse("") + ": "
                        + BottleneckText.saved(saving).orElse("");
                parts.add(new Part(colour(saving), Labels.cycles(width), title));
                left -= width;
            }
        }
        parts.add(new Part(
                "left", Labels.cycles(Math.max(0, left)), stated(savings).orElse("what no experiment removed")));
        return parts;
    }

    private static String colour(Saving saving) {
        return switch (saving.cause()) {
            case Bottleneck.Misses _, Bottleneck.Footprint _ -> "misses";
            case Bottleneck.Mispredictions _ -> "branches";
            default -> saving.cycles() == null ? "left" : "other";
        };
    }

    private static List<Fact> facts(LoopResult loop) {
        Observation seen = loop.observed();
        DataCase data = loop.data();
        String kind = data != null && data.kind() == DataCase.Kind.BEST_CASE ? "cycles (best case)" : "cycles";
        return Stream.of(
                        new Fact(
                                seen == null ? kind : "cycles as it ran",
                                LoopText.cycles(loop).replace("+-", "\u00b1")),
                        new Fact("best case", LoopText.bestCase(loop)),
                        new Fact("adverse", LoopText.adverse(loop)),
                        new Fact("predicted", LoopText.predicted(loop)),
                        new Fact(
                                "predicted limit", LimitText.of(loop.iteration().prediction())),
                        new Fact("iterations", seen == null ? "" : LoopText.iterations(seen)),
                        new Fact("trips", seen == null ? "" : LoopText.trips(seen)),
                        new Fact("own share", seen == null ? "" : percent(seen.ownPercent())),
                        new Fact("footprint", Objects.requireNonNullElse(loop.footprint(), "")),
                        new Fact("starts at", loop.site().place()),
                        new Fact(
                                "status",
                                seen != null && loop.iteration().cycles() == null ? "not timed" : failure(loop)))
                .filter(fact -> !fact.value.isEmpty())
                .toList();
    }

    /** A loop that ran alone has no share of a run to save, so its remedy says what the experiment took. */
    private static List<Cause> causes(LoopResult loop, List<Saving> savings) {
        Iterator<String> remedies = BottleneckText.remedies(loop).iterator();
        List<Cause> causes = new ArrayList<>();
        for (Saving saving : savings) {
            Bottleneck cause = saving.cause();
            String remedy = cause instanceof Bottleneck.Stated || !remedies.hasNext() ? "" : remedies.next();
            causes.add(new Cause(
                    colour(saving),
                    BottleneckText.of(cause),
                    saving.percent() == null ? "" : BottleneckText.saved(saving).orElse(""),
                    loop.observed() == null ? remedy : BottleneckText.advice(cause)));
        }
        Optional.ofNullable(loop.diagnosis())
                .map(Diagnosis::unexplained)
                .ifPresent(cycles -> causes.add(new Cause("left", BottleneckText.unexplained(cycles), "", "")));
        return causes;
    }

    static String percent(double percent) {
        return Labels.percent(percent / 100);
    }
}
