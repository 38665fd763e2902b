/** Builds the code of experiments from a target's forms: dependency chains for latency, and independent copies for throughput. The same form and seed always give the same code. */
@NullMarked
package dev.exegete.snippet;

import org.jspecify.annotations.NullMarked;
