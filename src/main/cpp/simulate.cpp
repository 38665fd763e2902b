// Runs a sequence of instructions through LLVM's MCA pipeline simulator.
#include "machine.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MCA/Context.h"
#include "llvm/MCA/CustomBehaviour.h"
#include "llvm/MCA/InstrBuilder.h"
#include "llvm/MCA/Pipeline.h"
#include "llvm/MCA/SourceMgr.h"

using namespace llvm;

namespace bridge {

void simulate(Machine &M, Request &In, Reply &Out) {
  const MCSubtargetInfo &Subtarget = *M.Subtarget;
  const MCSchedModel &Model = Subtarget.getSchedModel();
  unsigned Passes = In.number();
  unsigned CallLatency = In.number();

  std::unique_ptr<MCInstrAnalysis> Analysis(M.Target->createMCInstrAnalysis(M.Opcodes.get()));
  mca::InstrumentManager Instruments(Subtarget, *M.Opcodes);
  mca::InstrBuilder Builder(Subtarget, *M.Opcodes, *M.Registers, Analysis.get(), Instruments,
                            CallLatency);
  std::vector<std::unique_ptr<mca::Instruction>> Sequence;
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCInst Inst = In.inst();
    auto Built = Builder.createInstruction(Inst, {});
    if (!Built)
      return Out.refuse(M.Opcodes->getName(Inst.getOpcode()) + ": " + toString(Built.takeError()));
    Sequence.push_back(std::move(*Built));
  }

  mca::CircularSourceMgr Source(Sequence, Passes);
  mca::CustomBehaviour Behaviour(Subtarget, Source, *M.Opcodes);
  mca::Context Simulator(*M.Registers, Subtarget);
  // Zero takes each size from the model; loads are assumed not to alias stores.
  mca::PipelineOptions Options(0, 0, Model.IssueWidth, 0, 0, 0, true);
  auto Pipeline = Simulator.createDefaultPipeline(Options, Source, Behaviour);
  Expected<unsigned> Cycles = Pipeline->run();
  if (!Cycles)
    return Out.refuse(toString(Cycles.takeError()));
  Out.number(*Cycles);
}

} // namespace bridge
