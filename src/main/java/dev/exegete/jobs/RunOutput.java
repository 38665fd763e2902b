package dev.exegete.jobs;

import dev.exegete.format.ExistingFile;
import dev.exegete.format.RunWriter;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Result;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** The RUN file that a job saves its results in as they arrive. */
public record RunOutput(Path file, ExistingFile existing) {

    /** Runs a job that saves its results through what it is handed, which drops them if there is no output. */
    static void saving(
            Optional<RunOutput> output, Header header, Consumer<Result> earlier, Consumer<Consumer<Result>> job) {
        if (output.isEmpty()) {
            job.accept(_ -> {});
            return;
        }
        try (RunWriter writer = output.get().open(header, earlier)) {
            job.accept(writer::add);
            writer.finish();
        }
    }

    /** When resuming, {@code earlier} is handed each result that the file has. */
    RunWriter open(Header header, Consumer<Result> earlier) {
        return existing == ExistingFile.RESUME
                ? RunWriter.resume(file, header, earlier)
                : RunWriter.create(file, header, existing == ExistingFile.REPLACE);
    }
}
