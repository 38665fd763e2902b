/** PowerPC 64, little-endian: integer, floating-point, decimal, VMX and VSX instructions, from POWER8 on. */
@NullMarked
package dev.exegete.isa.powerpc;

import org.jspecify.annotations.NullMarked;
