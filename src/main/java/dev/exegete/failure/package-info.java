/** The two kinds of failure that are not bugs. Each has its own exit code. */
@NullMarked
package dev.exegete.failure;

import org.jspecify.annotations.NullMarked;
