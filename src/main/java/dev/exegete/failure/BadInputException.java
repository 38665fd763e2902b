package dev.exegete.failure;

import java.io.IOException;
import java.nio.file.Path;

/** The user's arguments or files are wrong. The message names the cause and is shown as it is. */
public final class BadInputException extends RuntimeException {
    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }

    /** A file named by the user could not be opened; {@code action} is a verb such as "read". */
    public static BadInputException cannot(String action, Path file, IOException cause) {
        return new BadInputException("cannot " + action + " " + file + ": " + Causes.of(cause), cause);
    }
}
