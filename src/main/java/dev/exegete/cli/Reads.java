package dev.exegete.cli;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks an option that names input, which {@link CommandFiles} then keeps every output away from. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Reads {
    /** Whether it is assembly, which may include other files. */
    boolean assembly() default false;
}
