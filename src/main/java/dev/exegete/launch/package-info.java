/** The entry points: the program itself, and the steps of packaging it. */
@NullMarked
package dev.exegete.launch;

import org.jspecify.annotations.NullMarked;
