package dev.exegete.harness;

import dev.exegete.code.Snippet;
import dev.exegete.isa.Frames;

/**
 * The loops that every program has for the clock's sake.
 *
 * @param reference a chain that turns ticks into cycles
 * @param referenceCycles what one step of it takes
 * @param filler runs at the core's width unless a sibling thread shares the core
 */
public record ClockLoops(Snippet reference, int referenceCycles, Snippet filler) {
    /** Those that need nothing to be known of the core. */
    public static ClockLoops plain(Frames frames) {
        return new ClockLoops(frames.referenceChain(), 1, frames.fillers().getFirst());
    }
}
