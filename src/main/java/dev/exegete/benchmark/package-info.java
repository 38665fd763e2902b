/**
 * Decides which experiments an opcode or a snippet needs, how often they run, and what their readings mean.
 *
 * <p>A benchmark names the loops that it wants first, and then those that their readings call for. That lets the loops of many
 * opcodes share one program.
 */
@NullMarked
package dev.exegete.benchmark;

import org.jspecify.annotations.NullMarked;
