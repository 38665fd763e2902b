/** Holds what was inferred against mixes that it was not fitted to. It uses the experiments, and nothing of the fit. */
@NullMarked
package dev.exegete.ports.checks;

import org.jspecify.annotations.NullMarked;
