package dev.exegete.jobs;

import dev.exegete.analysis.Difference;
import dev.exegete.analysis.Tolerance;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import java.util.function.Consumer;

/** Finds what really differs between two RUN files. A damaged line costs only its own result. */
public final class DiffJob {
    private DiffJob() {}

    public static Difference run(Source first, Source second, Tolerance tolerance, Consumer<String> warn) {
        try (Spool spool = new Spool()) {
            return Difference.between(
                    RunReader.salvage(first, spool, warn), RunReader.salvage(second, spool, warn), tolerance);
        }
    }
}
