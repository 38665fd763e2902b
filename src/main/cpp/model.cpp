#include "model.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace bridge {
namespace {

/// LLVM indexes its tables with 16 bits, and keeps pointers to them, so they never move.
constexpr size_t TableRows = UINT16_MAX;
constexpr size_t RowsOfAClass = 256;

struct Subtarget final : MCSubtargetInfo {
  template <typename... Arguments>
  Subtarget(SuppliedModel &Model, Arguments... Rest) : MCSubtargetInfo(Rest...), Model(Model) {}

  unsigned resolveVariantSchedClass(unsigned, const MCInst *Inst, const MCInstrInfo *,
                                    unsigned) const override {
    return Model.ClassOf(*Inst);
  }

  SuppliedModel &Model;
};

mca::InstrumentManager *manager(const Target &Target, const MCSubtargetInfo &Subtarget,
                                const MCInstrInfo &Opcodes) {
  mca::InstrumentManager *Own = Target.createInstrumentManager(Subtarget, Opcodes);
  return Own ? Own : new mca::InstrumentManager(Subtarget, Opcodes);
}

} // namespace

SuppliedModel::SuppliedModel(Request &In, const MCInstrInfo &Opcodes) {
  Model.IssueWidth = In.number();
  Model.MicroOpBufferSize = Extra.ReorderBufferSize = In.number();
  Model.LoadLatency = In.number();
  Extra.MaxRetirePerCycle = In.number();
  Extra.LoadQueueID = In.number();
  Extra.StoreQueueID = In.number();
  Extra.RegisterFiles = &NoFile;
  Extra.NumRegisterFiles = 1;
  Model.ExtraProcessorInfo = &Extra;
  Resources.push_back({"InvalidUnit", 0, 0, 0, nullptr});
  for (int64_t Left = In.number(); Left > 0; --Left) {
    const char *Name = Names.emplace_back(In.text().str()).c_str();
    unsigned Units = In.number();
    int Buffer = In.number();
    std::vector<unsigned> &Group = Members.emplace_back(In.number());
    for (unsigned &Member : Group)
      Member = In.number();
    Resources.push_back({Name, Units, 0, Buffer, Group.empty() ? nullptr : Group.data()});
  }
  startTables(Opcodes);
}

SuppliedModel::SuppliedModel(Request &In, const MCInstrInfo &Opcodes, const MCSchedModel &Base)
    : Model(Base),
      Resources(Base.ProcResourceTable, Base.ProcResourceTable + Base.getNumProcResourceKinds()) {
  Model.IssueWidth = In.number();
  Resources.resize(1 + In.number(), {"", 0, 0, -1, nullptr});
  for (MCProcResourceDesc &Resource : drop_begin(Resources)) {
    Resource.NumUnits = In.number();
    std::vector<unsigned> &Group = Members.emplace_back(In.number());
    for (unsigned &Member : Group)
      Member = In.number();
    Resource.SubUnitsIdxBegin = Group.empty() ? nullptr : Group.data();
  }
  startTables(Opcodes);
}

void SuppliedModel::startTables(const MCInstrInfo &Opcodes) {
  unsigned Highest = 0;
  for (unsigned Id = 0; Id < Opcodes.getNumOpcodes(); ++Id)
    Highest = std::max(Highest, Opcodes.get(Id).getSchedClass());
  MCSchedClassDesc Variant{};
  Variant.NumMicroOps = MCSchedClassDesc::VariantNumMicroOps;
  Classes.reserve(TableRows);
  Classes.assign(Highest + 1, Variant);
  Classes[0].NumMicroOps = MCSchedClassDesc::InvalidNumMicroOps;
  Uses.reserve(TableRows);
  Latencies.reserve(TableRows);
  Advances.reserve(TableRows);

  Model.ProcResourceTable = Resources.data();
  Model.NumProcResourceKinds = Resources.size();
  Model.SchedClassTable = Classes.data();
  Model.NumSchedClasses = Classes.size();
}

unsigned SuppliedModel::classNumber(StringRef Description) {
  unsigned &Number = Known[Description];
  if (Number || Description.empty() ||
      std::max({Classes.size(), Uses.size(), Latencies.size(), Advances.size()}) >
          TableRows - RowsOfAClass)
    return Number;
  Request In(Description);
  MCSchedClassDesc &Class = Classes.emplace_back();
#if LLVM_VERSION_MAJOR < 22 && (!defined(NDEBUG) || defined(LLVM_ENABLE_DUMP))
  Class.Name = "";
#endif
  Class.NumMicroOps = In.number();
  Class.WriteProcResIdx = Uses.size();
  Class.NumWriteProcResEntries = In.number();
  for (unsigned Use = 0; Use < Class.NumWriteProcResEntries; ++Use)
    Uses.push_back({uint16_t(In.number()), uint16_t(In.number()), 0});
  Class.WriteLatencyIdx = Latencies.size();
  Class.NumWriteLatencyEntries = In.number();
  for (unsigned Write = 0; Write < Class.NumWriteLatencyEntries; ++Write)
    Latencies.push_back({int16_t(In.number()), uint16_t(In.number())});
  Class.ReadAdvanceIdx = Advances.size();
  Class.NumReadAdvanceEntries = In.number();
  for (unsigned Read = 0; Read < Class.NumReadAdvanceEntries; ++Read)
    Advances.push_back({unsigned(In.number()), unsigned(In.number()), int(In.number())});
  Model.NumSchedClasses = Classes.size();
  return Number = Classes.size() - 1;
}

unsigned SuppliedModel::classNumber(StringRef Description, const MCSchedClassDesc &Like) {
  unsigned Number = classNumber(Description);
  Classes[Number].BeginGroup = Like.BeginGroup;
  Classes[Number].EndGroup = Like.EndGroup;
  Classes[Number].RetireOOO = Like.RetireOOO;
  return Number;
}

MCSubtargetInfo *SuppliedModel::subtarget(const MCSubtargetInfo &Base) {
  // The target's tests for idioms go by the processor's number.
  Model.ProcID = Base.getSchedModel().ProcID;
  SubtargetSubTypeKV &Processor = Processors.emplace_back(Base.getAllProcessorDescriptions()[0]);
  Processor.Key = Names.emplace_back(Base.getCPU().empty() ? "generic" : Base.getCPU()).c_str();
  Processor.SchedModel = &Model;
  auto *Made =
      new Subtarget(*this, Base.getTargetTriple(), Processor.Key, Processor.Key, "",
                    ArrayRef<StringRef>(), Base.getAllProcessorFeatures(), ArrayRef(Processor),
                    Uses.data(), Latencies.data(), Advances.data(), nullptr, nullptr, nullptr);
  Made->setFeatureBits(Base.getFeatureBits());
  return Made;
}

Lowering::Lowering(const Target &Target, const MCSubtargetInfo &Subtarget,
                   const MCInstrInfo &Opcodes, const MCRegisterInfo &Registers,
                   unsigned CallLatency)
    : Analysis(Target.createMCInstrAnalysis(&Opcodes)),
      Manager(manager(Target, Subtarget, Opcodes)),
      PostProcess(Target.createInstrPostProcess(Subtarget, Opcodes)),
      Builder(Subtarget, Opcodes, Registers, Analysis.get(), *Manager, CallLatency) {}

void Lowering::force(std::optional<unsigned> Latency) {
  Instruments.erase("LATENCY");
  if (Latency)
    if (mca::UniqueInstrument Made = Manager->createInstrument("LATENCY", std::to_string(*Latency)))
      Instruments["LATENCY"] = std::move(Made);
}

Expected<std::unique_ptr<mca::Instruction>> Lowering::next(const MCInst &Inst) {
  for (mca::UniqueInstrument &Begun : Manager->createInstruments(Inst)) {
    std::string Kind = Begun->getDesc().str();
    Instruments[Kind] = std::move(Begun);
  }
  SmallVector<mca::Instrument *> Active;
  for (auto &Each : Instruments)
    Active.push_back(Each.second.get());
  auto Built = Builder.createInstruction(Inst, Active);
  if (Built && PostProcess)
#if LLVM_VERSION_MAJOR >= 22
    PostProcess->postProcessInstruction(**Built, Inst);
#else
    PostProcess->postProcessInstruction(*Built, Inst);
#endif
  return Built;
}

Expected<std::unique_ptr<mca::Instruction>> Lowering::next(const MCInst &Inst, SuppliedModel &Model,
                                                           Request &In) {
  unsigned Class = Model.classNumber(In.text());
  SaveAndRestore<decltype(Model.ClassOf)> Chosen(Model.ClassOf,
                                                 [Class](const MCInst &) { return Class; });
  auto Built = next(Inst);
  if (!Built)
    return Built;
  mca::Instruction &Lowered = **Built;
  bool Independent = In.number();
  for (mca::ReadState &Read : Lowered.getUses())
    if (Independent && !Read.isImplicitRead())
      Read.setIndependentFromDef();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCPhysReg Dropped = In.number();
    erase_if(Lowered.getDefs(),
             [&](const mca::WriteState &Write) { return Write.getRegisterID() == Dropped; });
  }
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCPhysReg Register = In.number();
    Reads.push_back({-1, unsigned(In.number()), Register, Class});
    Lowered.getUses().emplace_back(Reads.back(), Register);
  }
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCPhysReg Register = In.number();
    Writes.push_back({-1, unsigned(In.number()), Register, 0, false});
    Lowered.getDefs().emplace_back(Writes.back(), Register);
  }
  return Built;
}

} // namespace bridge
