// Reads LLVM's scheduling model.
#include "machine.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include <map>

using namespace llvm;

namespace bridge {
namespace {

StringRef className(const MCSchedModel &Model, unsigned Index) {
#if defined(NDEBUG) && !defined(LLVM_ENABLE_DUMP)
  return "";
#elif LLVM_VERSION_MAJOR >= 22
  return Model.getSchedClassName(Index);
#else
  return Model.getSchedClassDesc(Index)->Name;
#endif
}

void writeNumbers(const MCSubtargetInfo &Subtarget, const MCSchedModel &Model,
                  const MCSchedClassDesc *Class, Reply &Out) {
  Out.number(Class->NumMicroOps);
  Out.number(Class->NumWriteLatencyEntries);
  for (unsigned Write = 0; Write < Class->NumWriteLatencyEntries; ++Write)
    Out.number(Subtarget.getWriteLatencyEntry(Class, Write)->Cycles);
  Out.number(Class->NumWriteProcResEntries);
  for (const MCWriteProcResEntry &Use :
       make_range(Subtarget.getWriteProcResBegin(Class), Subtarget.getWriteProcResEnd(Class))) {
    const MCProcResourceDesc *Resource = Model.getProcResource(Use.ProcResourceIdx);
    Out.text(Resource->Name);
    Out.number(Resource->NumUnits);
    Out.number(Use.AcquireAtCycle);
    Out.number(Use.ReleaseAtCycle);
  }
  Out.number(Class->NumWriteLatencyEntries);
  for (unsigned Write = 0; Write < Class->NumWriteLatencyEntries; ++Write)
    Out.number(Subtarget.getWriteLatencyEntry(Class, Write)->WriteResourceID);
  Out.number(Class->NumReadAdvanceEntries);
  for (const MCReadAdvanceEntry &Advance : Subtarget.getReadAdvanceEntries(*Class)) {
    Out.number(Advance.UseIdx);
    Out.number(Advance.WriteResourceID);
    Out.number(Advance.Cycles);
  }
}

void writeClass(const Machine &M, unsigned Index, Reply &Out) {
  const MCSchedModel &Model = M.Subtarget->getSchedModel();
  const MCSchedClassDesc *Class = Model.getSchedClassDesc(Index);
  Out.text(className(Model, Index));
  bool Valid = Index != 0 && Class->isValid();
  Out.number(Valid);
  if (Valid)
    writeNumbers(*M.Subtarget, Model, Class, Out);
}

/// Each class is -1 if invalid, -2 if a variant, or else the number of its row. A row follows its
/// first mention.
void writeTable(const Machine &M, const MCSchedModel &Model, Reply &Out) {
  std::map<std::string, int> Rows;
  Out.number(Model.IssueWidth);
  for (unsigned Index = 0; Index < Model.NumSchedClasses; ++Index) {
    const MCSchedClassDesc *Class = Model.getSchedClassDesc(Index);
    if (Index == 0 || !Class->isValid() || Class->isVariant()) {
      Out.number(Class->isVariant() ? -2 : -1);
      continue;
    }
    Reply Row;
    writeNumbers(*M.Subtarget, Model, Class, Row);
    auto [Known, First] = Rows.try_emplace(Row.Bytes, Rows.size());
    Out.number(Known->second);
    if (First)
      Out.Bytes += Row.Bytes;
  }
}

void writeRegisterFiles(const Machine &M, const MCExtraProcessorInfo &Extra, Reply &Out) {
  // The first entry stands for no file.
  Out.number(Extra.NumRegisterFiles ? Extra.NumRegisterFiles - 1 : 0);
  for (unsigned Index = 1; Index < Extra.NumRegisterFiles; ++Index) {
    const MCRegisterFileDesc &File = Extra.RegisterFiles[Index];
    Out.text(File.Name);
    Out.number(File.NumPhysRegs);
    Out.number(File.NumRegisterCostEntries);
    for (unsigned Entry = 0; Entry < File.NumRegisterCostEntries; ++Entry) {
      const MCRegisterCostEntry &Cost = Extra.RegisterCostTable[File.RegisterCostEntryIdx + Entry];
      Out.text(M.Registers->getRegClassName(&M.Registers->getRegClass(Cost.RegisterClassID)));
      Out.number(Cost.Cost);
      Out.number(Cost.AllowMoveElimination);
    }
    Out.number(File.MaxMovesEliminatedPerCycle);
    Out.number(File.AllowZeroMoveEliminationOnly);
  }
}

} // namespace

void classTables(Machine &M, Request &, Reply &Out) {
  const MCSchedModel &Own = M.Subtarget->getSchedModel();
  SmallVector<const MCSchedModel *> Models;
  if (Own.hasInstrSchedModel())
    Models.push_back(&Own);
  for (const SubtargetSubTypeKV &Cpu : M.Subtarget->getAllProcessorDescriptions())
    if (Cpu.SchedModel->hasInstrSchedModel() && !is_contained(Models, Cpu.SchedModel))
      Models.push_back(Cpu.SchedModel);
  if (!Models.empty() && className(*Models[0], 0).empty())
    Models.clear();
  Out.number(Models.empty() ? 0 : Models[0]->NumSchedClasses);
  for (unsigned Index = 0; !Models.empty() && Index < Models[0]->NumSchedClasses; ++Index)
    Out.text(className(*Models[0], Index));
  Out.number(M.Opcodes->getNumOpcodes());
  for (unsigned Id = 0; Id < M.Opcodes->getNumOpcodes(); ++Id)
    Out.number(M.Opcodes->get(Id).getSchedClass());
  Out.number(Models.size());
  for (const MCSchedModel *Model : Models)
    writeTable(M, *Model, Out);
}

void settings(Machine &M, Request &, Reply &Out) {
  const MCSchedModel &Model = M.Subtarget->getSchedModel();
  Out.number(Model.LoopMicroOpBufferSize);
  Out.number(Model.HighLatency);
  Out.number(Model.PostRAScheduler);
  Out.number(Model.CompleteModel);
  Out.number(Model.EnableIntervals);
  unsigned Kinds = Model.hasInstrSchedModel() ? Model.getNumProcResourceKinds() : 1;
  Out.number(Kinds - 1);
  for (unsigned Index = 1; Index < Kinds; ++Index) {
    Out.text(Model.getProcResource(Index)->Name);
    Out.number(Model.getProcResource(Index)->BufferSize);
  }
  MCExtraProcessorInfo Extra =
      Model.hasExtraProcessorInfo() ? Model.getExtraProcessorInfo() : MCExtraProcessorInfo{};
  Out.number(Extra.ReorderBufferSize);
  Out.number(Extra.MaxRetirePerCycle);
  for (unsigned Queue : {Extra.LoadQueueID, Extra.StoreQueueID})
    Out.text(Queue ? Model.getProcResource(Queue)->Name : "");
  writeRegisterFiles(M, Extra, Out);
}

void idioms(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCInstrAnalysis> Analysis(M.Target->createMCInstrAnalysis(M.Opcodes.get()));
  unsigned Cpu = M.Subtarget->getSchedModel().getProcessorID();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCInst Inst = In.inst();
    APInt Mask;
    Out.number(Analysis && Analysis->isZeroIdiom(Inst, Mask, Cpu));
    Out.number(Analysis && Analysis->isDependencyBreaking(Inst, Mask, Cpu));
    Out.number(Analysis && Analysis->isOptimizableRegisterMove(Inst, Cpu));
  }
}

void schedule(Machine &M, Request &In, Reply &Out) {
  const MCSchedModel &Model = M.Subtarget->getSchedModel();
  DenseSet<unsigned> Written;
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCInst Inst = In.inst();
    const MCInstrDesc &Opcode = M.Opcodes->get(Inst.getOpcode());
    unsigned Index = Model.hasInstrSchedModel() ? Opcode.getSchedClass() : 0;
    bool Variant = Index != 0 && Model.getSchedClassDesc(Index)->isVariant();
    // A variant's predicates read operands without checking that they are there.
    if (Variant && Inst.getNumOperands() < Opcode.getNumOperands())
      Index = 0;
    while (Index != 0 && Model.getSchedClassDesc(Index)->isVariant())
      Index = M.Subtarget->resolveVariantSchedClass(Index, &Inst, M.Opcodes.get(),
                                                    Model.getProcessorID());
    Out.number(Index);
    Out.number(Variant);
    bool First = Model.hasInstrSchedModel() && Written.insert(Index).second;
    Out.number(First);
    if (First)
      writeClass(M, Index, Out);
  }
}

void pipeline(Machine &M, Request &, Reply &Out) {
  const MCSchedModel &Model = M.Subtarget->getSchedModel();
  Out.number(Model.IssueWidth);
  Out.number(Model.MicroOpBufferSize);
  Out.number(Model.LoadLatency);
  Out.number(Model.MispredictPenalty);
}

void resources(Machine &M, Request &, Reply &Out) {
  const MCSchedModel &Model = M.Subtarget->getSchedModel();
  unsigned Kinds = Model.hasInstrSchedModel() ? Model.getNumProcResourceKinds() : 1;
  Out.number(Kinds - 1);
  for (unsigned Index = 1; Index < Kinds; ++Index) {
    const MCProcResourceDesc *Resource = Model.getProcResource(Index);
    Out.text(Resource->Name);
    Out.number(Resource->NumUnits);
    unsigned Members = Resource->SubUnitsIdxBegin ? Resource->NumUnits : 0;
    Out.number(Members);
    for (unsigned Member = 0; Member < Members; ++Member)
      Out.text(Model.getProcResource(Resource->SubUnitsIdxBegin[Member])->Name);
    Out.text(Resource->SuperIdx ? Model.getProcResource(Resource->SuperIdx)->Name : "");
  }
}

} // namespace bridge
