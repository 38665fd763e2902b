// Runs a sequence of instructions through LLVM's MCA pipeline simulator, as llvm-mca sets it up.
#include "machine.h"
#include "model.h"
#include "llvm/MCA/Context.h"
#include "llvm/MCA/CustomBehaviour.h"
#include "llvm/MCA/Pipeline.h"
#include "llvm/MCA/SourceMgr.h"

using namespace llvm;

namespace bridge {
namespace {

Expected<unsigned> cycles(const Machine &M, const MCSubtargetInfo &Subtarget,
                          ArrayRef<std::unique_ptr<mca::Instruction>> Sequence, unsigned Passes) {
  mca::CircularSourceMgr Source(Sequence, Passes);
  std::unique_ptr<mca::CustomBehaviour> Behaviour(
      M.Target->createCustomBehaviour(Subtarget, Source, *M.Opcodes));
  if (!Behaviour)
    Behaviour = std::make_unique<mca::CustomBehaviour>(Subtarget, Source, *M.Opcodes);
  mca::Context Simulator(*M.Registers, Subtarget);
  // Zero takes each size from the model; loads are assumed not to alias stores.
  mca::PipelineOptions Options(0, 0, Subtarget.getSchedModel().IssueWidth, 0, 0, 0, true);
  return Simulator.createDefaultPipeline(Options, Source, *Behaviour)->run();
}

/// What the pipeline takes an instruction to need. The layout is that of
/// dev.exegete.llvm.Simulation.
void writeLowered(const MCSubtargetInfo &Subtarget, const mca::Instruction &Inst, Reply &Out) {
  const MCSchedModel &Model = Subtarget.getSchedModel();
  const MCSchedClassDesc *Class = Model.getSchedClassDesc(Inst.getDesc().SchedClassID);
  Out.number(Inst.getNumMicroOps());
  Out.number(Class->NumWriteProcResEntries);
  for (const MCWriteProcResEntry &Use :
       make_range(Subtarget.getWriteProcResBegin(Class), Subtarget.getWriteProcResEnd(Class))) {
    const MCProcResourceDesc *Resource = Model.getProcResource(Use.ProcResourceIdx);
    Out.text(Resource->Name);
    Out.number(Resource->NumUnits);
    Out.number(Use.ReleaseAtCycle);
  }
  Out.number(Inst.getUses().size());
  for (const mca::ReadState &Read : Inst.getUses()) {
    Out.number(Read.getRegisterID());
    Out.number(Read.getDescriptor().UseIndex);
    Out.number(Read.isIndependentFromDef());
  }
  Out.number(Inst.getDefs().size());
  for (const mca::WriteState &Write : Inst.getDefs()) {
    Out.number(Write.getRegisterID());
    Out.number(Write.getLatency());
    Out.number(Write.getWriteResourceID());
  }
  Out.number(Class->NumReadAdvanceEntries);
  for (const MCReadAdvanceEntry &Advance : Subtarget.getReadAdvanceEntries(*Class)) {
    Out.number(Advance.UseIdx);
    Out.number(Advance.WriteResourceID);
    Out.number(Advance.Cycles);
  }
}

} // namespace

void simulate(Machine &M, Request &In, Reply &Out) {
  std::vector<unsigned> Lengths(In.number());
  for (unsigned &Passes : Lengths)
    Passes = In.number();
  unsigned CallLatency = In.number();
  std::vector<MCInst> Insts(In.number());
  for (MCInst &Inst : Insts)
    Inst = In.inst();
  std::unique_ptr<SuppliedModel> Model(In.number() ? new SuppliedModel(In, *M.Opcodes) : nullptr);
  std::unique_ptr<MCSubtargetInfo> Supplied(Model ? Model->subtarget(*M.Subtarget) : nullptr);
  const MCSubtargetInfo &Subtarget = Model ? *Supplied : *M.Subtarget;

  Lowering Lower(*M.Target, Subtarget, *M.Opcodes, *M.Registers, CallLatency);
  std::vector<std::unique_ptr<mca::Instruction>> Sequence;
  for (const MCInst &Inst : Insts) {
    auto Built = Model ? Lower.next(Inst, *Model, In) : Lower.next(Inst);
    if (!Built)
      return Out.refuse(M.Opcodes->getName(Inst.getOpcode()) + ": " + toString(Built.takeError()));
    Sequence.push_back(std::move(*Built));
  }
  for (unsigned Passes : Lengths) {
    Expected<unsigned> Cycles = cycles(M, Subtarget, Sequence, Passes);
    if (!Cycles)
      return Out.refuse(toString(Cycles.takeError()));
    Out.number(*Cycles);
  }
  Out.number(Subtarget.getSchedModel().IssueWidth);
  Out.number(!Subtarget.getSchedModel().isOutOfOrder());
  for (const std::unique_ptr<mca::Instruction> &Inst : Sequence)
    writeLowered(Subtarget, *Inst, Out);
}

void amended(Machine &M, Request &In, Reply &Out) {
  const MCSchedModel &Base = M.Subtarget->getSchedModel();
  SuppliedModel Model(In, *M.Opcodes, Base);
  std::unique_ptr<MCSubtargetInfo> Subtarget(Model.subtarget(*M.Subtarget));
  Lowering Lower(*M.Target, *Subtarget, *M.Opcodes, *M.Registers, In.number());
  if (!In.number())
    Lower.unhook();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    std::vector<MCInst> Insts(In.number());
    for (MCInst &Inst : Insts)
      Inst = In.inst();
    std::vector<std::unique_ptr<mca::Instruction>> Sequence;
    for (const MCInst &Inst : Insts) {
      const MCSchedClassDesc *Like = Base.getSchedClassDesc(In.number());
      unsigned Class = Model.classNumber(In.text(), *Like);
      Model.ClassOf = [Class](const MCInst &) { return Class; };
      auto Built = Lower.next(Inst);
      if (!Built)
        return Out.refuse(M.Opcodes->getName(Inst.getOpcode()) + ": " +
                          toString(Built.takeError()));
      Sequence.push_back(std::move(*Built));
    }
    for (int64_t Lengths = In.number(); Lengths > 0; --Lengths) {
      Expected<unsigned> Cycles = cycles(M, *Subtarget, Sequence, In.number());
      if (!Cycles)
        return Out.refuse(toString(Cycles.takeError()));
      Out.number(*Cycles);
    }
  }
}

void sharing(Machine &M, Request &, Reply &Out) {
  for (const SubtargetSubTypeKV &Processor : M.Subtarget->getAllProcessorDescriptions())
    if (Processor.SchedModel == &M.Subtarget->getSchedModel()) {
      Out.number(true);
      Out.text(Processor.Key);
    }
  Out.number(false);
}

} // namespace bridge
