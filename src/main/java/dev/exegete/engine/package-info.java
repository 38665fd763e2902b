/** Wiring alone: opens a machine, and hands each job the parts that it uses. */
@NullMarked
package dev.exegete.engine;

import org.jspecify.annotations.NullMarked;
