/** What one instruction does, on any instruction set, and what follows from that for code that repeats. Nothing here runs code. */
@NullMarked
package dev.exegete.semantics;

import org.jspecify.annotations.NullMarked;
