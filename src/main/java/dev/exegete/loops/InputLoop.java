package dev.exegete.loops;

import dev.exegete.binary.FoundLoop;

/** A loop, with the name of the file that it is in. */
public record InputLoop(String input, FoundLoop loop) {
    public String function() {
        return loop.function().name();
    }
}
