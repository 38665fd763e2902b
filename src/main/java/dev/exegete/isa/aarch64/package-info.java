/** AArch64: general, floating-point, NEON and SVE instructions. */
@NullMarked
package dev.exegete.isa.aarch64;

import org.jspecify.annotations.NullMarked;
