package dev.exegete;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/** Notes, beside Surefire's reports, what {@code scripts/test-summary} needs and they lack. Every test class has this extension. */
public final class Reports implements LifecycleMethodExecutionExceptionHandler {
    private static final String FOLDER = System.getProperty("exegete.reports", "");

    /** Surefire reports a class that is skipped as a whole as one without tests. */
    @Override
    public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        if (failure instanceof TestAbortedException) {
            note("skipped-classes", context.getDisplayName() + ": " + failure.getMessage());
        }
        throw failure;
    }

    static synchronized void note(String file, String line) {
        if (FOLDER.isEmpty()) {
            return;
        }
        try {
            Files.writeString(Files.createDirectories(Path.of(FOLDER)).resolve(file), line + "\n", CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
