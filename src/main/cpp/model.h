// A scheduling model whose tables are supplied at run time, and the lowering of instructions for
// MCA's pipeline. The bridge and the library for llvm-mca share both.
#pragma once

#include "wire.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/MCA/InstrBuilder.h"
#include <deque>
#include <functional>
#include <map>

namespace bridge {

/// Every class that an opcode has in LLVM is a variant here, which ClassOf resolves. The layout of
/// what is read is that of dev.exegete.llvm.ModelWire.
class SuppliedModel {
public:
  SuppliedModel(Request &In, const llvm::MCInstrInfo &Opcodes);
  /// One of LLVM's models with another issue width and other units, as dev.exegete.llvm.Amended
  /// writes them. Its buffers, queues and register files stay.
  SuppliedModel(Request &In, const llvm::MCInstrInfo &Opcodes, const llvm::MCSchedModel &Base);
  SuppliedModel(const SuppliedModel &) = delete;

  /// The number of a class, which is added unless it is there. Zero if the tables are full.
  unsigned classNumber(llvm::StringRef Description);

  /// The same for a class that is grouped and retired as another is.
  unsigned classNumber(llvm::StringRef Description, const llvm::MCSchedClassDesc &Like);

  /// The base's features and processor, with this model.
  llvm::MCSubtargetInfo *subtarget(const llvm::MCSubtargetInfo &Base);

  std::function<unsigned(const llvm::MCInst &)> ClassOf;

private:
  void startTables(const llvm::MCInstrInfo &Opcodes);

  llvm::MCSchedModel Model = llvm::MCSchedModel::Default;
  llvm::MCExtraProcessorInfo Extra{};
  llvm::MCRegisterFileDesc NoFile{};
  std::deque<std::string> Names;
  std::deque<std::vector<unsigned>> Members;
  std::deque<llvm::SubtargetSubTypeKV> Processors;
  std::vector<llvm::MCProcResourceDesc> Resources;
  std::vector<llvm::MCSchedClassDesc> Classes;
  std::vector<llvm::MCWriteProcResEntry> Uses;
  std::vector<llvm::MCWriteLatencyEntry> Latencies;
  std::vector<llvm::MCReadAdvanceEntry> Advances;
  llvm::StringMap<unsigned> Known;
};

/// Makes MCA's instructions as llvm-mca does. They refer to this object.
class Lowering {
public:
  Lowering(const llvm::Target &Target, const llvm::MCSubtargetInfo &Subtarget,
           const llvm::MCInstrInfo &Opcodes, const llvm::MCRegisterInfo &Registers,
           unsigned CallLatency);

  /// Leaves out the target's changes to instructions, as llvm-mca's -disable-cb does.
  void unhook() { PostProcess.reset(); }

  /// Gives every write of the next instructions a latency, as "# LLVM-MCA-LATENCY" does since
  /// LLVM 22.
  void force(std::optional<unsigned> Latency);

  /// The next instruction of a sequence.
  llvm::Expected<std::unique_ptr<llvm::mca::Instruction>> next(const llvm::MCInst &Inst);

  /// The same with the class, and the changes to its reads and writes, that the request has next.
  llvm::Expected<std::unique_ptr<llvm::mca::Instruction>> next(const llvm::MCInst &Inst,
                                                               SuppliedModel &Model, Request &In);

private:
  std::unique_ptr<llvm::MCInstrAnalysis> Analysis;
  std::unique_ptr<llvm::mca::InstrumentManager> Manager;
  std::unique_ptr<llvm::mca::InstrPostProcess> PostProcess;
  llvm::mca::InstrBuilder Builder;
  std::map<std::string, llvm::mca::UniqueInstrument> Instruments;
  std::deque<llvm::mca::ReadDescriptor> Reads;
  std::deque<llvm::mca::WriteDescriptor> Writes;
};

} // namespace bridge
