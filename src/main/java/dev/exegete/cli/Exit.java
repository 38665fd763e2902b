package dev.exegete.cli;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import java.nio.file.InvalidPathException;

/** The exit codes. */
public final class Exit {
    public static final int DONE = 0;
    public static final int NOT_MEASURED = 1;
    public static final int BAD_INPUT = 2;
    public static final int ENVIRONMENT = 3;

    /** A bug in Exegete; the number is that of {@code sysexits.h}. */
    public static final int INTERNAL = 70;

    private Exit() {}

    public static int code(Throwable failure) {
        return switch (failure) {
            case BadInputException _, InvalidPathException _ -> BAD_INPUT;
            case EnvironmentException _, OutOfMemoryError _ -> ENVIRONMENT;
            default -> INTERNAL;
        };
    }

    public static String message(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            return "out of memory; allow more with, say, JAVA_TOOL_OPTIONS=-Xmx8g";
        }
        if (failure instanceof InvalidPathException name) {
            return "cannot use the file name " + name.getInput() + " in this locale: " + name.getReason();
        }
        return code(failure) == INTERNAL
                ? "internal error: " + failure + "; --verbose shows where"
                : String.valueOf(failure.getMessage());
    }
}
