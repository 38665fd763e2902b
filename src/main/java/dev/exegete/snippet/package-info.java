/** Builds the code of experiments from a target's templates: dependency chains for latency, and independent copies for throughput. The same template and seed always give the same code. */
@NullMarked
package dev.exegete.snippet;

import org.jspecify.annotations.NullMarked;
