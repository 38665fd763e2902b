package dev.exegete.isa.x86;

import dev.exegete.isa.AdverseCode;
import dev.exegete.llvm.Llvm;

record X86AdverseCode(Llvm llvm, X86Registers registers) implements AdverseCode {}
