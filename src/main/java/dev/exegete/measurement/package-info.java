/** What is known of an opcode or a snippet, as immutable records. Nothing here reads, writes or measures. */
@NullMarked
package dev.exegete.measurement;

import org.jspecify.annotations.NullMarked;
