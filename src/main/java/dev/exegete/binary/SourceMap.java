package dev.exegete.binary;

import dev.exegete.measurement.SourceLine;
import java.util.List;
import java.util.Optional;

/** The source lines of one section's code, and the names that its functions have in their own language. Thread-safe. */
public interface SourceMap {
    SourceMap NONE = new SourceMap() {};

    /** Looks up at once what will be asked of some loops and their functions. */
    default void prepare(List<FoundLoop> loops) {}

    default Optional<SourceLine> line(long address) {
        return Optional.empty();
    }

    /** The line that a programmer knows a loop by. */
    default Optional<SourceLine> line(FoundLoop loop) {
        return Optional.empty();
    }

    /** Empty for a symbol that is not mangled. */
    default Optional<String> demangled(String symbol) {
        return Optional.empty();
    }
}
