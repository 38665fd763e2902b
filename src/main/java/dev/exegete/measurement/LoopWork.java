package dev.exegete.measurement;

import org.jspecify.annotations.Nullable;

/**
 * What a loop does of its function's work, and what makes it the same as one of another build.
 *
 * @param digest of its instructions, its constants and its callees, wherever they lie
 * @param lineOffset where in a cache line it starts
 * @param steps what its addresses and its exits advance by, spelled alike where they are alike; missing if it cannot be followed
 * @param trips missing unless those of all loops of its function are known
 * @param ownTrips those that it makes each time it is entered, which may be known where those of another loop are not
 * @param outerCalls for an outer loop that calls functions outside its inner loops, a digest of those
 */
public record LoopWork(
        String digest,
        int lineOffset,
        @Nullable String steps,
        @Nullable Trips trips,
        @Nullable Trips ownTrips,
        @Nullable String outerCalls) {
    /**
     * How many of its iterations a call of its function pays for: {@code factor} times {@code count}. That is none for a loop that takes
     * a remainder, and for one whose time is in the figure of another.
     *
     * @param count a product of the function's arguments, with the conditions on which the loop runs; empty for a constant
     * @param degree how many arguments that product has
     * @param ofBytes whether one of them is the distance of two pointers, which says nothing of elements
     */
    public record Trips(double factor, String count, int degree, boolean ofBytes) {
        public static final Trips NONE = new Trips(0, "", 0, false);
    }
}
