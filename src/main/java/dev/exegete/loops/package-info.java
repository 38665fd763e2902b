/** Runs a loop as a loop, and finds by experiment what limits it. */
@NullMarked
package dev.exegete.loops;

import org.jspecify.annotations.NullMarked;
