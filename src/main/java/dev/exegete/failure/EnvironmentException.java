package dev.exegete.failure;

/** The machine lacks something, or refused something. The message names it and is shown as it is. */
public final class EnvironmentException extends RuntimeException {
    public EnvironmentException(String message) {
        super(message);
    }

    public EnvironmentException(String message, Throwable cause) {
        super(message, cause);
    }
}
