package dev.exegete.code;

/**
 * What the way a snippet is timed has to allow for.
 *
 * @param vectorBytes the width of its widest vectors, or zero. A core may throttle for a moment when it first meets wider ones.
 * @param compact whether its loops are a quarter of the usual length, which every uop cache and loop buffer holds
 * @param sharedFrom from this many cycles a copy, the snippet leaves the core so idle that a sibling thread cannot slow it
 */
public record Timing(int vectorBytes, boolean compact, double sharedFrom) {
    public static final Timing USUAL = new Timing(0, false, Double.POSITIVE_INFINITY);

    public static Timing ofVectors(int bytes) {
        return new Timing(bytes, false, USUAL.sharedFrom);
    }

    public boolean isSparse() {
        return Double.isFinite(sharedFrom);
    }
}
