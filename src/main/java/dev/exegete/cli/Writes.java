package dev.exegete.cli;

import dev.exegete.format.FileKind;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks an option that names an output, for {@link CommandFiles} to check. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Writes {
    FileKind value();

    /** Whether it is a {@link GrowingFile}, saved as results arrive. */
    boolean grows() default false;
}
