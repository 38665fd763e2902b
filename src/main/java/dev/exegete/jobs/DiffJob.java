package dev.exegete.jobs;

import dev.exegete.analysis.Difference;
import dev.exegete.analysis.Tolerance;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.measurement.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Finds what really differs between two RUN files. A damaged line costs only its own result. */
public final class DiffJob {
    private DiffJob() {}

    public static Difference run(Source first, Source second, Tolerance tolerance, Consumer<String> warn) {
        return Difference.between(read(first, warn), read(second, warn), tolerance);
    }

    private static Run read(Source source, Consumer<String> warn) {
        Path name = Path.of(source.name());
        try (InputStream in = source.opener().open()) {
            return RunReader.salvage(name, in, warn);
        } catch (IOException e) {
            throw BadInputException.cannot("read", name, e);
        }
    }
}
