package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Reference;
import java.util.Optional;

/** What the rest of its file holds for a function. */
public interface Surroundings {
    /** For code that stands alone. */
    Surroundings NONE = _ -> Optional.empty();

    /** The read-only bytes from a place on, as far as they are known. */
    Optional<Bytes> constant(Reference place);

    /** The function that starts at a place. A place with no symbol is an address in the caller's own section. */
    default Optional<FunctionCode> function(Reference place) {
        return Optional.empty();
    }
}
