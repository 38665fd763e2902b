package dev.exegete.code;

import dev.exegete.llvm.Register;
import org.jspecify.annotations.Nullable;

/**
 * How the loop around a snippet counts.
 *
 * @param counter a register that the snippet leaves alone, or null to count in memory
 * @param keepsFlags whether the condition flags must pass from one trip to the next untouched
 */
public record Loop(@Nullable Register counter, boolean keepsFlags) {}
