package dev.exegete.isa.x86;

import dev.exegete.isa.LoopEdits;
import dev.exegete.llvm.Llvm;

record X86LoopEdits(Llvm llvm, X86Registers registers) implements LoopEdits {}
