package dev.exegete.loops;

import dev.exegete.measurement.Repeatability;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The times of a loop's versions, each as the range that its processes leave open. Noise always counts against a cause. */
final class VersionTimes {
    /** No iteration takes fewer cycles. Such a figure comes of passes that did not run their length. */
    private static final double SHORTEST = 0.1;

    /** Times some versions in the same processes, and gives a reading for an iteration of each. */
    @FunctionalInterface
    interface Timer {
        List<Reading> read(List<Version> versions);
    }

    /**
     * What a version takes.
     *
     * @param least the lowest figure of any process
     * @param most what two processes agree that it can reach; or else the highest figure of any
     */
    record Range(double least, double most) {}

    private final Timer timer;
    private final Map<Version, Optional<Range>> ranges = new HashMap<>();

    private final boolean needsOrdinaryValues;

    /** With {@code needsOrdinaryValues}, a version that raises floating-point exceptions has no time: those slow it. */
    VersionTimes(Timer timer, boolean needsOrdinaryValues) {
        this.needsOrdinaryValues = needsOrdinaryValues;
        this.timer = timer;
    }

    /** Times the experiments that are new, each with its control unless that is {@code base} and has been timed. */
    void time(List<Suspect> suspects, Version base) {
        List<Version> versions = suspects.stream()
                .filter(suspect -> !suspect.versions().allMatch(ranges::containsKey))
                .flatMap(Suspect::versions)
                .filter(version -> !(version.equals(base) && ranges.containsKey(base)))
                .distinct()
                .toList();
        if (!versions.isEmpty()) {
            Iterator<Reading> readings = timer.read(versions).iterator();
            versions.forEach(version -> ranges.put(version, range(readings.next())));
        }
    }

    /** Empty if it faulted, or if fewer than two processes timed it. */
    Optional<Range> of(Version version) {
        return ranges.getOrDefault(version, Optional.empty());
    }

    private Optional<Range> range(Reading reading) {
        if (needsOrdinaryValues && !reading.exceptions().isEmpty()) {
            return Optional.empty();
        }
        return reading.timed()
                .map(Statistics::processes)
                .map(Repeatability::reconciled)
                .flatMap(processes -> {
                    List<Double> figures = processes.figures();
                    if (figures.size() < 2 || Collections.min(figures) < SHORTEST) {
                        return Optional.empty();
                    }
                    double most = processes.confirmedBound().orElse(Collections.max(figures));
                    return Optional.of(new Range(Collections.min(figures), most));
                });
    }
}
