// LLVM's MC objects for one triple, CPU and feature set, and the requests that they answer.
#pragma once

#include "wire.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include <memory>

#if LLVM_VERSION_MAJOR < 20 || LLVM_VERSION_MAJOR > 22
#error "Exegete needs LLVM 20, 21 or 22"
#endif

namespace bridge {

struct Machine {
  llvm::Triple Triple;
  const llvm::Target *Target = nullptr;
  llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> Registers;
  std::unique_ptr<llvm::MCAsmInfo> AsmInfo;
  std::unique_ptr<llvm::MCInstrInfo> Opcodes;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  std::unique_ptr<llvm::MCInstPrinter> Printer;
  std::unique_ptr<llvm::MCContext> Context;
  std::unique_ptr<llvm::MCCodeEmitter> Emitter;
  /// What Context has reported since this was last cleared.
  std::string Complaint;
};

// tables.cpp
void host(Machine &, Request &, Reply &);
void open(Machine &, Request &, Reply &);
void describe(Machine &, Request &, Reply &);
void mnemonics(Machine &, Request &, Reply &);
void cpus(Machine &, Request &, Reply &);

// schedule.cpp
void schedule(Machine &, Request &, Reply &);
void resources(Machine &, Request &, Reply &);
void pipeline(Machine &, Request &, Reply &);
void classTables(Machine &, Request &, Reply &);
void settings(Machine &, Request &, Reply &);
void idioms(Machine &, Request &, Reply &);

// code.cpp
void encode(Machine &, Request &, Reply &);
void decode(Machine &, Request &, Reply &);
void assemble(Machine &, Request &, Reply &);
void roundTrip(Machine &, Request &, Reply &);

// disassemble.cpp
void disassemble(Machine &, Request &, Reply &);

// binary.cpp
void identify(Machine &, Request &, Reply &);
void members(Machine &, Request &, Reply &);
void binary(Machine &, Request &, Reply &);
void demangled(Machine &, Request &, Reply &);

// branches.cpp
void branches(Machine &, Request &, Reply &);

// sources.cpp
void sources(Machine &, Request &, Reply &);

// unwind.cpp
void unwind(Machine &, Request &, Reply &);

// census.cpp
void census(Machine &, Request &, Reply &);

// simulate.cpp
void simulate(Machine &, Request &, Reply &);
void amended(Machine &, Request &, Reply &);
void sharing(Machine &, Request &, Reply &);

} // namespace bridge
