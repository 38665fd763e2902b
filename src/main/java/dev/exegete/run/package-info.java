/** Starts generated programs in child processes and has them run timed rounds. Only this package touches the hardware. */
@NullMarked
package dev.exegete.run;

import org.jspecify.annotations.NullMarked;
