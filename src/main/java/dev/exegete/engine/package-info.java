/** Wires the steps together, and holds what the commands do apart from reading options and printing. */
@NullMarked
package dev.exegete.engine;

import org.jspecify.annotations.NullMarked;
