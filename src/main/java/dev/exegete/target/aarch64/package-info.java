/** The roles for AArch64: the harness's primitives, and instructions on general registers. */
@NullMarked
package dev.exegete.target.aarch64;

import org.jspecify.annotations.NullMarked;
