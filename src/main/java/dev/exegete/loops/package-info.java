/** Finds the loops in binaries, assembly and listings, runs each as a loop, and finds what limits it. */
@NullMarked
package dev.exegete.loops;

import org.jspecify.annotations.NullMarked;
