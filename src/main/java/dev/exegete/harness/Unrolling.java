package dev.exegete.harness;

import dev.exegete.code.Snippet;

/** How long the two loops of a snippet are. Their difference is what is measured. */
public enum Unrolling {
    /** Long enough to hide the loop's own instructions, and short enough for every uop cache. */
    NORMAL(48, 4),
    /** For code so slow that a normal loop would outlast the quiet spells. */
    MINIMAL(1, 2);

    private static final int MOST_INSTRUCTIONS_FOR_FULL_RATIO = 150;

    private final int instructions;
    private final int ratio;

    Unrolling(int instructions, int ratio) {
        this.instructions = instructions;
        this.ratio = ratio;
    }

    public int shortRepeats(Snippet snippet) {
        return Math.ceilDiv(instructions, Math.max(1, snippet.instructions()));
    }

    public int longRepeats(Snippet snippet) {
        return shortRepeats(snippet) * (snippet.instructions() > MOST_INSTRUCTIONS_FOR_FULL_RATIO ? 2 : ratio);
    }
}
