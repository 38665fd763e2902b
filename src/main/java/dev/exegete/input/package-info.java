/** Reads what users bring: assembly files with their annotations and regions, and lists of hex-encoded blocks. */
@NullMarked
package dev.exegete.input;

import org.jspecify.annotations.NullMarked;
