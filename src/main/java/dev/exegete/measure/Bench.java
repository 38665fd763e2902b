package dev.exegete.measure;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import java.util.List;
import java.util.OptionalDouble;

/** Runs snippets and says what came of each. */
public interface Bench {
    /** One reading for each snippet, in order. */
    List<Reading> read(List<Snippet> snippets, Effort effort);

    /** The same in one process, which has this memory in place of the scratch memory. */
    List<Reading> read(List<Snippet> snippets, AddressSpace memory, Effort effort);

    /** What figures are timed with. */
    String clock();

    /** The width by which rounds are judged quiet, once it is known. */
    OptionalDouble coreWidth();
}
