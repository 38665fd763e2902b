// A library for llvm-mca to preload. Its option names a socket, from which the model, the class of
// each instruction and the changes to each sequence come; see dev.exegete.llvm.McaServer.
#include "model.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/MCA/CustomBehaviour.h"
#include "llvm/Support/Casting.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include <cstdio>
#include <sys/socket.h>
#include <sys/un.h>

using namespace llvm;
using namespace bridge;

namespace {

#if LLVM_VERSION_MAJOR >= 22
using TripleName = Triple;
#else
using TripleName = std::string;
#endif

/// In the order of dev.exegete.llvm.McaServer.Question.
enum Question { TheModel, TheClass, TheSequence };

FILE *Peer;
Target Stock;
std::unique_ptr<MCInstrInfo> Opcodes;
std::unique_ptr<MCRegisterInfo> Registers;
std::unique_ptr<SuppliedModel> Model;
std::vector<MCInst> Region;

[[noreturn]] void fail(const Twine &Why) {
  errs() << "exegete: " << Why << "\n";
  sys::Process::Exit(3, true);
}

/// An operand that names a symbol goes as a number that stands for that symbol.
std::string ask(Question Kind, ArrayRef<MCInst> Insts) {
  Reply Body, Frame;
  Body.number(Kind);
  Body.number(Insts.size());
  for (MCInst Inst : Insts) {
    for (MCOperand &Operand : Inst) {
      const MCExpr *Symbolic = Operand.isExpr() ? Operand.getExpr() : nullptr;
      int64_t Offset = 0;
      if (auto *Sum = dyn_cast_or_null<MCBinaryExpr>(Symbolic))
        if (Sum->getOpcode() == MCBinaryExpr::Add && Sum->getRHS()->evaluateAsAbsolute(Offset))
          Symbolic = Sum->getLHS();
      if (auto *Named = dyn_cast_or_null<MCSymbolRefExpr>(Symbolic))
        Operand =
            MCOperand::createImm((xxh3_64bits(Named->getSymbol().getName()) >> 46 << 12) + Offset);
    }
    Body.inst(Inst);
  }
  Frame.text(Body.Bytes);
  char Size[8];
  if (send(fileno(Peer), Frame.Bytes.data(), Frame.Bytes.size(), MSG_NOSIGNAL) < 0 ||
      fread(Size, sizeof Size, 1, Peer) != 1)
    fail("the model is no longer served");
  std::string Answer(Request({Size, sizeof Size}).number(), 0);
  if (fread(Answer.data(), 1, Answer.size(), Peer) != Answer.size())
    fail("the model is no longer served");
  return Answer;
}

struct Recorder final : mca::InstrPostProcess {
  using InstrPostProcess::InstrPostProcess;
#if LLVM_VERSION_MAJOR >= 22
  void postProcessInstruction(mca::Instruction &, const MCInst &Inst) override{
#else
  void postProcessInstruction(std::unique_ptr<mca::Instruction> &, const MCInst &Inst) override {
#endif
      Region.push_back(Inst);
} void resetState() override {
  Region.clear();
}
}; // namespace

/// No hook sees the tool's instruments, so one shows in latencies that are not those of the class.
std::optional<unsigned> forcedLatency(const MCSubtargetInfo &Subtarget,
                                      const mca::Instruction &Lowered, const MCInst &Inst) {
  Lowering Plain(Stock, Subtarget, *Opcodes, *Registers, Lowered.getLatency());
  auto Usual = Plain.next(Inst);
  if (!Usual)
    fail(toString(Usual.takeError()));
  const auto &Writes = (*Usual)->getDesc().Writes;
  bool Same = (*Usual)->getLatency() == Lowered.getLatency() &&
              std::equal(Writes.begin(), Writes.end(), Lowered.getDesc().Writes.begin(),
                         [](auto &One, auto &Other) { return One.Latency == Other.Latency; });
  return Same ? std::nullopt : std::optional(Lowered.getLatency());
}

/// This hook is the first to see a whole region, so it lowers that again.
struct Relowering final : mca::CustomBehaviour {
  Relowering(const MCSubtargetInfo &Subtarget, const mca::SourceMgr &Source)
      : CustomBehaviour(Subtarget, Source, *Opcodes) {
    std::string Answer = ask(TheSequence, Region);
    Request In(Answer);
    for (size_t Place = 0; Place < Region.size(); ++Place) {
      auto &Old = const_cast<std::unique_ptr<mca::Instruction> &>(Source.getInstructions()[Place]);
      if (Opcodes->get(Region[Place].getOpcode()).isCall())
        Lowerings.emplace_back(Stock, Subtarget, *Opcodes, *Registers, Old->getLatency());
      else if (Lowerings.empty())
        Lowerings.emplace_back(Stock, Subtarget, *Opcodes, *Registers, 0);
      Lowerings.back().force(forcedLatency(Subtarget, *Old, Region[Place]));
      auto Built = Lowerings.back().next(Region[Place], *Model, In);
      if (!Built)
        fail(toString(Built.takeError()));
      Old = std::move(*Built);
    }
  }

  /// A call keeps the latency that the tool's own option gave it.
  std::deque<Lowering> Lowerings;
};

/// Runs while llvm-mca reads its options, which is after it has registered the targets.
void install(const std::string &Socket) {
  sockaddr_un Address{};
  Address.sun_family = AF_UNIX;
  Socket.copy(Address.sun_path, sizeof Address.sun_path - 1);
  int Descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(Descriptor, reinterpret_cast<sockaddr *>(&Address), sizeof Address) != 0)
    fail("cannot reach " + Socket);
  Peer = fdopen(Descriptor, "r");

  std::string Answer = ask(TheModel, {}), Error;
  Request In(Answer);
  TripleName Name(In.text().str());
  auto *Chosen = const_cast<Target *>(TargetRegistry::lookupTarget(Name, Error));
  if (!Chosen)
    fail(Error);
  for (const Target &Other : TargetRegistry::targets())
    if (&Other != Chosen)
      TargetRegistry::RegisterMCSubtargetInfo(
          const_cast<Target &>(Other),
          [](const Triple &Asked, StringRef, StringRef) -> MCSubtargetInfo * {
            errs() << "exegete: the model is not one of " << Asked.getArchName() << "\n";
            sys::Process::Exit(2, true);
          });
  bool IsTheBase = In.number();
  if (IsTheBase)
    return;

  Stock = *Chosen;
  Opcodes.reset(Stock.createMCInstrInfo());
  Registers.reset(Stock.createMCRegInfo(Name));
  Model = std::make_unique<SuppliedModel>(In, *Opcodes);
  Model->ClassOf = [](const MCInst &Inst) { return Model->classNumber(ask(TheClass, Inst)); };

  TargetRegistry::RegisterMCSubtargetInfo(
      *Chosen, [](const Triple &Asked, StringRef Cpu, StringRef Features) {
        std::unique_ptr<MCSubtargetInfo> Base(
            Stock.createMCSubtargetInfo(TripleName(Asked.str()), Cpu, Features));
        return Model->subtarget(*Base);
      });
  TargetRegistry::RegisterInstrPostProcess(
      *Chosen,
      [](const MCSubtargetInfo &Subtarget, const MCInstrInfo &Info) -> mca::InstrPostProcess * {
        return new Recorder(Subtarget, Info);
      });
  TargetRegistry::RegisterCustomBehaviour(*Chosen,
                                          [](const MCSubtargetInfo &Subtarget,
                                             const mca::SourceMgr &Source,
                                             const MCInstrInfo &) -> mca::CustomBehaviour * {
                                            return new Relowering(Subtarget, Source);
                                          });
}

cl::opt<std::string> Socket("exegete-socket", cl::Hidden,
                            cl::callback([](const std::string &Name) { install(Name); }));

} // namespace
