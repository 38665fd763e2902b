/** Builds a scheduling model from a sweep, and writes it as TableGen. Nothing here measures. */
@NullMarked
package dev.exegete.modelling;

import org.jspecify.annotations.NullMarked;
