/** What differs between two results: of opcodes, of the loops of two builds, or of two profiles. */
@NullMarked
package dev.exegete.changes;

import org.jspecify.annotations.NullMarked;
