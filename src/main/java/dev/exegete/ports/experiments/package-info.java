/**
 * The loops that show slots, uops, contention for ports and acquire cycles, and how they are timed. Only {@link TimedCore} knows how an
 * experiment becomes code; all else sees a {@link Core}.
 */
@NullMarked
package dev.exegete.ports.experiments;

import org.jspecify.annotations.NullMarked;
