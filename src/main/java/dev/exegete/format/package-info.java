/** RUN files, CSV, JSON and tables, read and written, and the one way to write an output file. */
@NullMarked
package dev.exegete.format;

import org.jspecify.annotations.NullMarked;
