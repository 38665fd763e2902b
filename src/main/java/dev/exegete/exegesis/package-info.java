/** All that exists only to stand in for llvm-exegesis: its flags, its messages, its records and its clusters. */
@NullMarked
package dev.exegete.exegesis;

import org.jspecify.annotations.NullMarked;
