package dev.exegete.loops;

import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;

/**
 * What integers hold that nothing is known of. If a loop faults on one guess, it gets the next.
 *
 * @param register gives the value of a general register, by its number
 * @param memory empty for pointers
 * @param iterations the most in the shorter pass
 */
record Guess(IntToLongFunction register, OptionalLong memory, int iterations) {
    /** 63 serves as a divisor, a mask and a shift count. */
    static final Guess USUAL = new Guess(_ -> 63, OptionalLong.of(5), 1024);

    static final List<Guess> ALL = List.of(
            USUAL,
            new Guess(_ -> 1, OptionalLong.of(1), 1024),
            new Guess(_ -> 0, OptionalLong.of(0), 1024),
            new Guess(_ -> Streams.NODE, OptionalLong.empty(), 1024),
            // Euclid's algorithm and other loops that use up their values last longest on large ones that have nothing
            // in common.
            new Guess(register -> new SplittableRandom(register).nextLong() >>> 2, OptionalLong.of(5), 8),
            new Guess(_ -> 63, OptionalLong.of(1), 8));
}
