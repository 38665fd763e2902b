package dev.exegete.analysis;

import dev.exegete.format.Rows;
import java.util.function.Consumer;

/** Passes on the first few warnings of one kind and counts the rest, so that a wrong file cannot flood a terminal. */
final class Warnings implements Consumer<String> {
    private static final int SHOWN = 20;
    private final Consumer<String> warn;
    private int count;

    Warnings(Consumer<String> warn) {
        this.warn = warn;
    }

    @Override
    public void accept(String message) {
        if (++count <= SHOWN) {
            warn.accept(Rows.plain(message));
        }
    }

    /** Says how many were held back, and gives the number of all. */
    int end() {
        if (count > SHOWN) {
            warn.accept("and " + (count - SHOWN) + " more like these");
        }
        return count;
    }
}
