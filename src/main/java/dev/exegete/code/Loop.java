package dev.exegete.code;

import dev.exegete.llvm.Register;
import org.jspecify.annotations.Nullable;

/**
 * How the loop around a snippet counts.
 *
 * @param counter a register that the snippet leaves alone, or null to count in memory
 * @param sustained whether to run it for some milliseconds before it is timed. Cores throttle code that loads or multiplies at full rate
 *     until their supply voltage has risen to meet it.
 * @param keepsFlags whether the condition flags must pass from one trip to the next untouched
 */
public record Loop(@Nullable Register counter, boolean keepsFlags, boolean sustained) {
    public Loop(@Nullable Register counter, boolean keepsFlags) {
        this(counter, keepsFlags, false);
    }
}
