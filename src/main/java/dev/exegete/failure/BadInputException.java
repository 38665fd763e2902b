package dev.exegete.failure;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The user's arguments or files are wrong. The message names the cause and is shown as it is. */
public final class BadInputException extends RuntimeException {
    private final boolean located;

    public BadInputException(String message) {
        this(message, null, false);
    }

    public BadInputException(String message, Throwable cause) {
        this(message, cause, false);
    }

    private BadInputException(String message, @Nullable Throwable cause, boolean located) {
        super(message, cause);
        this.located = located;
    }

    /** The same failure with a place, such as a file and line, in front; unless it has one. */
    public BadInputException at(String where) {
        return located ? this : new BadInputException(where + ": " + getMessage(), this, true);
    }

    /** A file named by the user could not be opened; {@code action} is a verb such as "read". */
    public static BadInputException cannot(String action, Path file, IOException cause) {
        return new BadInputException("cannot " + action + " " + file + ": " + Causes.of(cause), cause);
    }
}
