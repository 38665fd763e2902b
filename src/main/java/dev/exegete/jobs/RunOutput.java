package dev.exegete.jobs;

import dev.exegete.format.ExistingFile;
import dev.exegete.format.RunWriter;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Result;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The RUN file that a job saves its results in as they arrive. */
public record RunOutput(Path file, ExistingFile existing) {
    /** A writer that is null where nothing is to be saved, which try-with-resources allows. */
    static @Nullable RunWriter open(Optional<RunOutput> output, Header header, Consumer<Result> earlier) {
        return output.map(run -> run.open(header, earlier)).orElse(null);
    }

    RunWriter open(Header header, Consumer<Result> earlier) {
        return existing.open(file, header, earlier);
    }
}
