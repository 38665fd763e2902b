package dev.exegete.loops;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Trial;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;

/** Makes one figure of a loop's times at several addresses. */
final class Placements {
    /** Two places give two speeds if they differ by this factor. */
    private static final double APART = 1.05;

    private Placements() {}

    /** The first is at the address that its file gives it. The interval covers every process at every address. */
    static Trial combined(List<Trial> trials) {
        List<CycleEstimate> steady =
                trials.stream().flatMap(trial -> trial.trusted().stream()).toList();
        if (2 * steady.size() <= trials.size()) {
            return trials.stream()
                    .filter(trial -> trial.trusted().isEmpty())
                    .findFirst()
                    .orElseThrow();
        }
        Trial first = trials.stream()
                .filter(trial -> trial.trusted().isPresent())
                .findFirst()
                .orElseThrow();
        CycleEstimate figure = steady.getFirst();
        DoubleSummaryStatistics speeds =
                steady.stream().mapToDouble(CycleEstimate::cycles).summaryStatistics();
        DoubleSummaryStatistics range = steady.stream()
                .map(CycleEstimate::coveringProcesses)
                .flatMapToDouble(each -> DoubleStream.of(each.low(), each.high()))
                .summaryStatistics();
        String speedsNote = "it has two speeds, " + Labels.cycles(speeds.getMin()) + " and "
                + Labels.cycles(speeds.getMax()) + " cycles, and where in a page its code lies decides";
        return first.with(
                figure.with(figure.cycles(), range.getMin(), range.getMax(), figure.kind()),
                speeds.getMax() > APART * speeds.getMin() ? speedsNote : null);
    }
}
