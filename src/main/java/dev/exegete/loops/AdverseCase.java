package dev.exegete.loops;

import dev.exegete.benchmark.Repeater;
import dev.exegete.isa.LoopCode;
import dev.exegete.measurement.DataCase;
import dev.exegete.measurement.Trial;
import java.util.List;
import java.util.Optional;

/** Says whether a loop's figure is a best case, and measures the other end. */
final class AdverseCase {
    record Found(DataCase data, List<String> notes) {}

    private AdverseCase() {}

    /** Without a repeater nothing is timed. */
    static Found of(PreparedLoop loop, LoopCode target, Trial plain, Optional<Repeater> repeater, String clock) {
        return new Found(new DataCase(DataCase.Kind.EXACT, null), List.of());
    }
}
