package dev.exegete.format;

import dev.exegete.failure.BadInputException;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Result;
import java.nio.file.Path;
import java.util.function.Consumer;

/** What to do about a RUN file that exists. */
public enum ExistingFile {
    REFUSE,
    REPLACE,
    RESUME;

    public static ExistingFile of(boolean resume, boolean force) {
        if (resume && force) {
            throw new BadInputException("--resume keeps the file and --force replaces it; pass one of them");
        }
        return resume ? RESUME : force ? REPLACE : REFUSE;
    }

    /** Opens the file; when resuming, {@code earlier} is handed each result that it has. */
    public RunWriter open(Path file, Header header, Consumer<Result> earlier) {
        return this == RESUME
                ? RunWriter.resume(file, header, earlier)
                : RunWriter.create(file, header, this == REPLACE);
    }
}
