package dev.exegete;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** Marks tests that time real code. A busy host skips none of them: they judge their figures with {@link Timings}. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("timing")
public @interface Timed {}
