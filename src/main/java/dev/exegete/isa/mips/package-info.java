/** MIPS 32 and 64 in either byte order, from release 2 on: integer, floating-point, DSP and MSA instructions. */
@NullMarked
package dev.exegete.isa.mips;

import org.jspecify.annotations.NullMarked;
