/** The calibrated clock: from raw ticks to core cycles with an interval, and the decision to sample again. */
@NullMarked
package dev.exegete.sampling;

import org.jspecify.annotations.NullMarked;
