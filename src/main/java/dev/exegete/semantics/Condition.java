package dev.exegete.semantics;

/** When a conditional branch is taken, in terms of the value that the flags were set by: a difference, held against zero. */
public enum Condition {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_LEAST,
    AT_MOST,
    GREATER,
    /** These four take the two sides of the difference as unsigned. */
    BELOW,
    NOT_BELOW,
    NOT_ABOVE,
    ABOVE,
    /** It tests something else, or the instruction is no conditional branch. */
    OTHER;

    /** For two sides that are of one sign, and so near each other that their difference does not wrap. */
    public boolean holds(long difference) {
        return switch (this) {
            case EQUAL -> difference == 0;
            case UNEQUAL -> difference != 0;
            case LESS, BELOW -> difference < 0;
            case AT_LEAST, NOT_BELOW -> difference >= 0;
            case AT_MOST, NOT_ABOVE -> difference <= 0;
            case GREATER, ABOVE -> difference > 0;
            case OTHER -> false;
        };
    }
}
