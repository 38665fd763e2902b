/** Measures a core as a whole: its widths, its buffers, and what its front end does by itself. */
@NullMarked
package dev.exegete.microarch;

import org.jspecify.annotations.NullMarked;
