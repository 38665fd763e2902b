// Reads LLVM's opcode and register tables.
#include "machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace bridge {
namespace {

#if LLVM_VERSION_MAJOR >= 22
const Triple &spelled(const Triple &T) { return T; }
#else
const std::string &spelled(const Triple &T) { return T.str(); }
/// Stands for a register class that only the code generator knows.
constexpr int PointerClass = -2;
#endif

int registerClass(const Machine &M, const MCOperandInfo &Operand) {
#if LLVM_VERSION_MAJOR >= 22
  return M.Opcodes->getOpRegClassID(Operand,
                                    M.Subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo));
#else
  return Operand.isLookupPtrRegClass() ? PointerClass : Operand.RegClass;
#endif
}

/// The size of a class record depends on NDEBUG. A bridge compiled with the other setting than the
/// library links and runs, but reads the table at the wrong stride. TableGen lists each class's
/// resources in ascending order, which misread records do not keep up for long.
bool readsSanely(const MCSubtargetInfo &Subtarget) {
  const MCSchedModel &Model = Subtarget.getSchedModel();
  if (!Model.hasInstrSchedModel())
    return true;
  for (unsigned Index = 0; Index < Model.NumSchedClasses; ++Index) {
    const MCSchedClassDesc *Class = Model.getSchedClassDesc(Index);
    if (Class->NumWriteProcResEntries >= Model.getNumProcResourceKinds())
      return false;
    unsigned Previous = 0;
    for (const MCWriteProcResEntry &Use :
         make_range(Subtarget.getWriteProcResBegin(Class), Subtarget.getWriteProcResEnd(Class))) {
      if (Use.ProcResourceIdx < std::max(Previous, 1u) ||
          Use.ProcResourceIdx >= Model.getNumProcResourceKinds())
        return false;
      Previous = Use.ProcResourceIdx;
    }
  }
  return true;
}

void writeRegisters(const MCRegisterInfo &Registers, Reply &Out) {
  Out.number(Registers.getNumRegs());
  for (unsigned Id = 0; Id < Registers.getNumRegs(); ++Id) {
    Out.text(Registers.getName(Id));
    SmallVector<unsigned> Units;
    if (Id != 0)
      for (auto Unit : Registers.regunits(Id))
        Units.push_back(static_cast<unsigned>(Unit));
    Out.numbers(Units);
  }
  Out.number(Registers.getNumRegClasses());
  for (const MCRegisterClass &Class : Registers.regclasses()) {
    Out.text(Registers.getRegClassName(&Class));
    Out.numbers(Class);
  }
}

void writeFeatures(const MCSubtargetInfo &Subtarget, Reply &Out) {
  Out.number(Subtarget.getAllProcessorFeatures().size());
  for (const SubtargetFeatureKV &Feature : Subtarget.getAllProcessorFeatures()) {
    Out.text(Feature.Key);
    Out.number(Subtarget.hasFeature(Feature.Value));
  }
}

} // namespace

void host(Machine &, Request &, Reply &Out) {
  Out.text(LLVM_VERSION_STRING);
  Out.text(Triple::normalize(sys::getProcessTriple()));
  Out.text(sys::getHostCPUName());
  std::vector<std::string> Features;
  for (const auto &Feature : sys::getHostCPUFeatures())
    Features.push_back((Feature.second ? "+" : "-") + Feature.first().str());
  // "+" sorts first, so a feature that the host lacks is not switched on again by implication.
  llvm::sort(Features);
  Out.text(join(Features, ","));
  // Only on x86 does a CPU's name settle its features. Successors come later in this list.
  SmallVector<StringRef> Cpus;
  if (Triple(sys::getProcessTriple()).isX86())
    X86::fillValidCPUArchList(Cpus, /*Only64Bit=*/true);
  Out.number(Cpus.size());
  for (StringRef Cpu : Cpus) {
    SmallVector<StringRef> Listed;
    X86::getFeaturesForCPU(Cpu, Listed);
    Out.text(Cpu);
    Out.text(join(Listed, ","));
  }
}

void open(Machine &M, Request &In, Reply &Out) {
  M.Triple = Triple(Triple::normalize(In.text()));
  StringRef Cpu = In.text(), Features = In.text();
  std::string Error;
  M.Target = TargetRegistry::lookupTarget(spelled(M.Triple), Error);
  if (!M.Target)
    return Out.refuse("no LLVM target for triple " + M.Triple.str());
  M.Registers.reset(M.Target->createMCRegInfo(spelled(M.Triple)));
  M.AsmInfo.reset(M.Target->createMCAsmInfo(*M.Registers, spelled(M.Triple), M.Options));
  M.Opcodes.reset(M.Target->createMCInstrInfo());
  M.Subtarget.reset(M.Target->createMCSubtargetInfo(spelled(M.Triple), "", ""));
  if (!Cpu.empty() && !M.Subtarget->isCPUStringValid(Cpu))
    return Out.refuse("invalid CPU name (" + Cpu + ") for triple " + M.Triple.str());
  M.Subtarget.reset(M.Target->createMCSubtargetInfo(spelled(M.Triple), Cpu, Features));
  M.Printer.reset(M.Target->createMCInstPrinter(M.Triple, 0, *M.AsmInfo, *M.Opcodes, *M.Registers));
  M.Context = std::make_unique<MCContext>(M.Triple, M.AsmInfo.get(), M.Registers.get(),
                                          M.Subtarget.get(), nullptr, &M.Options);
  M.Context->setDiagnosticHandler(
      [&M](const SMDiagnostic &Problem, bool, const SourceMgr &, std::vector<const MDNode *> &) {
        M.Complaint = Problem.getMessage().str();
      });
  M.Emitter.reset(M.Target->createMCCodeEmitter(*M.Opcodes, *M.Context));
  if (!M.Emitter || !M.Printer || !M.Target->hasMCAsmParser() || !M.Triple.isOSBinFormatELF())
    return Out.refuse("LLVM cannot assemble ELF code for triple " + M.Triple.str());

  Out.number(readsSanely(*M.Subtarget));
  Out.text(M.Triple.str());
  Out.text(Triple::getArchTypeName(M.Triple.getArch()));
  Out.text(M.AsmInfo->getCommentString());
  Out.number(M.Triple.isLittleEndian());
  Out.number(M.Triple.isArch64Bit());
  Out.number(M.Subtarget->getSchedModel().hasInstrSchedModel());
  Out.number(M.Subtarget->getSchedModel().IssueWidth);
  writeFeatures(*M.Subtarget, Out);
  writeRegisters(*M.Registers, Out);
  std::string Names;
  for (unsigned Id = 0; Id < M.Opcodes->getNumOpcodes(); ++Id)
    Names.append(M.Opcodes->getName(Id)).push_back('\n');
  Out.text(Names);
}

void cpus(Machine &M, Request &, Reply &Out) {
  Out.number(M.Subtarget->getAllProcessorDescriptions().size());
  for (const SubtargetSubTypeKV &Cpu : M.Subtarget->getAllProcessorDescriptions())
    Out.text(Cpu.Key);
}

void describe(Machine &M, Request &In, Reply &Out) {
  for (int64_t Left = In.number(); Left > 0; --Left) {
    const MCInstrDesc &Opcode = M.Opcodes->get(In.number());
    // In the order of dev.exegete.llvm.Opcode.Trait.
    Out.number(Opcode.isPseudo() | Opcode.mayLoad() << 1 | Opcode.mayStore() << 2 |
               (Opcode.isBranch() || Opcode.isCall() || Opcode.isReturn()) << 3 |
               Opcode.hasDelaySlot() << 4);
    Out.number(Opcode.TSFlags);
    Out.number(Opcode.getNumDefs());
    Out.number(Opcode.getNumOperands());
    for (unsigned Index = 0; Index < Opcode.getNumOperands(); ++Index) {
      const MCOperandInfo &Operand = Opcode.operands()[Index];
      Out.number(registerClass(M, Operand));
      Out.number(Opcode.getOperandConstraint(Index, MCOI::TIED_TO));
    }
    Out.numbers(Opcode.implicit_uses());
    Out.numbers(Opcode.implicit_defs());
  }
}

void mnemonics(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCInstPrinter> Printer(
      M.Target->createMCInstPrinter(M.Triple, In.number(), *M.AsmInfo, *M.Opcodes, *M.Registers));
  for (unsigned Id = 0; Id < M.Opcodes->getNumOpcodes(); ++Id) {
    MCInst Inst;
    Inst.setOpcode(Id);
    const char *Mnemonic = Printer ? Printer->getMnemonic(Inst).first : nullptr;
    Out.text(Mnemonic ? Mnemonic : "");
  }
}

} // namespace bridge
