/** The roles for x86-64. LLVM supplies opcodes, operands and encodings; iced reads from the encoded bytes what LLVM's tables lack: extensions, privilege, single flags and memory sizes. */
@NullMarked
package dev.exegete.isa.x86;

import org.jspecify.annotations.NullMarked;
