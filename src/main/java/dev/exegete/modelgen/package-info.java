/** Builds a whole scheduling model from a sweep: its resources, and a class for every opcode. Nothing here measures. */
@NullMarked
package dev.exegete.modelgen;

import org.jspecify.annotations.NullMarked;
