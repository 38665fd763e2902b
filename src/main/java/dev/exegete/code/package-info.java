/** Code to be timed and the state that it needs, for any instruction set, and its translation into bytes. */
@NullMarked
package dev.exegete.code;

import org.jspecify.annotations.NullMarked;
