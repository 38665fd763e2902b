package dev.exegete.jobs;

import dev.exegete.analysis.Tolerance;
import dev.exegete.changes.Difference;
import dev.exegete.changes.ProfileChanges;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import java.util.function.Consumer;

/** Finds what really differs between two RUN files. A damaged line costs only its own result. */
public final class DiffJob {
    private DiffJob() {}

    public static Difference run(Source first, Source second, Tolerance tolerance, Consumer<String> warn) {
        try (Spool spool = new Spool()) {
            SpooledRun earlier = RunReader.salvage(first, spool, warn);
            SpooledRun later = RunReader.salvage(second, spool, warn);
            if (earlier.header().holdsProfile() || later.header().holdsProfile()) {
                var changes = new ProfileChanges(earlier.profile(first.name()), later.profile(second.name()));
                changes.caveats().forEach(warn);
                return changes.difference(tolerance);
            }
            return Difference.between(earlier, later, tolerance);
        }
    }
}
