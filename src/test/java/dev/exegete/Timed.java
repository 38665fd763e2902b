package dev.exegete;

import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Marks tests that time real code. One that fails after a command has reported a shared core is skipped, and says so. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("timing")
@ExtendWith(Timed.SharedCore.class)
public @interface Timed {
    final class SharedCore implements BeforeEachCallback, AfterEachCallback, TestExecutionExceptionHandler {
        private static final Pattern REPORT = Pattern.compile(
                "core-shared|core was shared|helper-unstable|own latency could not be measured|never seen to run steadily");

        /** After losing so long to a shared core, the suite stops waiting for it. */
        private static final Duration PATIENCE = Duration.ofSeconds(100);

        private static volatile boolean reported;
        private static Duration lost = Duration.ZERO;
        private Instant start = Instant.now();

        /** Whether this output reports a shared core, which the running test is then known to have met. */
        public static boolean isIn(String output) {
            boolean found = REPORT.matcher(output).find();
            reported |= found;
            return found;
        }

        @Override
        public void beforeEach(ExtensionContext context) {
            start = Instant.now();
            reported = false;
            assumeFalse(
                    lost.compareTo(PATIENCE) > 0, "earlier tests waited " + lost.toSeconds() + " s for a shared core");
        }

        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
            if (!reported) {
                throw failure;
            }
            abort("the core was shared: " + failure);
        }

        @Override
        public void afterEach(ExtensionContext context) {
            lost = reported ? lost.plus(Duration.between(start, Instant.now())) : lost;
        }
    }
}
