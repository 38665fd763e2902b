package dev.exegete.binary;

/** The source lines of one section's code, and the names that its functions have in their own language. Thread-safe. */
public final class SourceMap {
    public static final SourceMap NONE = new SourceMap();

    private SourceMap() {}
}
