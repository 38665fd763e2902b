package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Reference;
import java.util.List;
import java.util.Optional;

/** What the rest of its file holds for a function. */
public interface Surroundings {
    /** For code that stands alone. */
    Surroundings NONE = _ -> Optional.empty();

    /** The read-only bytes from a place on, as far as they are known. */
    Optional<Bytes> constant(Reference place);

    /**
     * Where the entries of a jump table at a place lead, as addresses in the caller's own section, or -1 for code elsewhere. Entries of
     * 8 bytes are addresses, and those of 4 are distances from the table. A table does not say where it ends, so these are all that
     * lead to code, up to {@code most}. A {@link FlowGraph} depends on them.
     */
    default List<Long> jumpTable(Reference place, int entryBytes, int most) {
        return List.of();
    }

    /** What a stub or a slot of the dynamic linker at a place leads to, which for an import is its name; or else the place. */
    default Reference linked(Reference place) {
        return place;
    }

    /** The type of a relocation whose target is not worked out, so that code which has it cannot be run. */
    default Optional<String> unresolved(Reference place) {
        return Optional.empty();
    }

    /** What its source says of the code. Nothing that runs depends on it. */
    default SourceMap sourceMap() {
        return SourceMap.NONE;
    }

    /**
     * The function that starts at a place, or that a stub or a slot of the dynamic linker there leads to. A place with no symbol is an
     * address in the caller's own section.
     */
    default Optional<FunctionCode> function(Reference place) {
        return Optional.empty();
    }
}
