/** RISC-V 64: scalar, compressed, floating-point, atomic and vector instructions. */
@NullMarked
package dev.exegete.isa.riscv;

import org.jspecify.annotations.NullMarked;
