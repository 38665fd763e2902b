/** Reads files of code into functions, loops and lines. Nothing here runs any of it. */
@NullMarked
package dev.exegete.binary;

import org.jspecify.annotations.NullMarked;
