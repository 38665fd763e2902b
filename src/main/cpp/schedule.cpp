// Reads LLVM's scheduling model.
#include "machine.h"
#include "llvm/ADT/DenseSet.h"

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

void writeClass(const Machine &M, unsigned Index, Reply &Out) {
  const MCSubtargetInfo &Subtarget = *M.Subtarget;
  const MCSchedModel &Model = Subtarget.getSchedModel();
  const MCSchedClassDesc *Class = Model.getSchedClassDesc(Index);
  Out.text(className(Model, Index));
  bool Valid = Index != 0 && Class->isValid();
  Out.number(Valid);
  if (!Valid)
    return;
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

} // namespace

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
