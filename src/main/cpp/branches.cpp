// Finds the branches in code, and the instructions that may decide where a computed jump leads.
#include "machine.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include <set>

using namespace llvm;

namespace bridge {
namespace {

// In the order of dev.exegete.llvm.Branch.Kind and Branch.Via.
enum Kind { Conditional, Jump, Call, End };
enum Via { Distance, Slot, Computed, Nothing, Unreadable };

struct Scanner {
  const Machine &M;
  const MCDisassembler &Decoder;
  const MCInstrAnalysis &Analysis;
  StringRef Code;
  Reply &Out;

  bool decode(uint64_t At, MCInst &Inst, uint64_t &Size) const {
    ArrayRef<uint8_t> Rest(Code.bytes_begin() + At, Code.bytes_end());
    bool Known = Decoder.getInstruction(Inst, Size, Rest, 0, nulls()) != MCDisassembler::Fail;
    if (!Known && Size == 0)
      Size = Decoder.suggestBytesToSkip(Rest, At);
    Size = std::clamp<uint64_t>(Size, 1, Rest.size());
    return Known;
  }

  std::optional<uint64_t> address(const MCInst &Inst, uint64_t At, uint64_t Size) const {
    return Analysis.evaluateMemoryOperandAddress(Inst, M.Subtarget.get(), At, Size);
  }

  void writeBranch(Kind Is, uint64_t At, uint64_t Size, Via By, uint64_t Target) const {
    for (uint64_t Each : {uint64_t{true}, uint64_t{Is}, At, Size, uint64_t{By}, Target})
      Out.number(Each);
  }

  /// On 32-bit Arm any instruction may have a condition, and many may write the program counter.
  bool isArm() const { return M.Triple.isARM() || M.Triple.isThumb(); }

  /// Whether a branch may fall through, where LLVM's analysis does not say that.
  bool isPredicated(const MCInst &Inst) const {
    const MCInstrDesc &Opcode = M.Opcodes->get(Inst.getOpcode());
    if (M.Triple.isSystemZ())
      return Opcode.isBranch() && !Opcode.isBarrier();
    unsigned Flags = Opcode.findFirstPredOperandIdx() + 1;
    return isArm() && Flags > 0 && Flags < Inst.getNumOperands() &&
           Inst.getOperand(Flags).isReg() && Inst.getOperand(Flags).getReg();
  }

  /// SystemZ has no analysis of branches, so the operand is read, as decoded at address 0.
  bool leadsTo(const MCInst &Inst, uint64_t At, uint64_t Size, uint64_t &Target) const {
    if (!M.Triple.isSystemZ())
      return (Analysis.isBranch(Inst) || Analysis.isCall(Inst)) &&
             Analysis.evaluateBranch(Inst, At, Size, Target);
    for (auto [Info, Operand] : zip(M.Opcodes->get(Inst.getOpcode()).operands(), Inst))
      if (Info.OperandType == MCOI::OPERAND_PCREL && Operand.isImm()) {
        Target = At + Operand.getImm();
        return true;
      }
    return false;
  }

  /// Arm's `bx lr`, MIPS's `jr $ra` and SystemZ's `br %r14` are decoded as any jump to a register.
  bool jumpsToCaller(const MCInst &Inst) const {
    return (isArm() || M.Triple.isSystemZ() || M.Triple.isMIPS()) && Inst.getNumOperands() > 0 &&
           Inst.getOperand(0).isReg() &&
           Inst.getOperand(0).getReg() == M.Registers->getRARegister();
  }

  /// The instruction in a delay slot runs whichever way the branch goes, and so is a part of it.
  uint64_t withSlot(const MCInstrDesc &Opcode, uint64_t At, uint64_t Size) const {
    MCInst Next;
    uint64_t Slot = 0;
    bool Has = Opcode.hasDelaySlot() && At + Size < Code.size() && decode(At + Size, Next, Slot);
    return Has ? Size + Slot : Size;
  }

  /// Says whether it is a computed jump.
  bool writeBranch(const MCInst &Inst, uint64_t At, uint64_t Own, uint64_t Size) const {
    bool Calls = Analysis.isCall(Inst);
    uint64_t Target = 0;
    if (leadsTo(Inst, At, Own, Target)) {
      Kind Is = Analysis.isConditionalBranch(Inst) || isPredicated(Inst) ? Conditional : Jump;
      writeBranch(Calls ? Call : Is, At, Size, Distance, Target);
    } else if (!Calls && isPredicated(Inst)) {
      writeBranch(Conditional, At, Size, Nothing, 0);
    } else if (!Calls && (!Analysis.isIndirectBranch(Inst) || jumpsToCaller(Inst))) {
      writeBranch(End, At, Size, Nothing, 0);
    } else {
      std::optional<uint64_t> Pointer = address(Inst, At, Own);
      writeBranch(Calls ? Call : End, At, Size, Pointer ? Slot : Computed, Pointer.value_or(0));
      return !Calls && !Pointer;
    }
    return false;
  }

  /// A register is known by its first unit, which EAX shares with RAX and AL.
  void writeRegisters(ArrayRef<MCOperand> Operands, ArrayRef<MCPhysReg> Implicit) const {
    SmallVector<unsigned> Units;
    auto Add = [&](MCRegister Register) {
      if (Register && !M.Registers->regunits(Register).empty())
        Units.push_back(static_cast<unsigned>(*M.Registers->regunits(Register).begin()));
    };
    for (const MCOperand &Operand : Operands)
      if (Operand.isReg())
        Add(Operand.getReg());
    for_each(Implicit, Add);
    Out.numbers(Units);
  }

  void writeOperands(uint64_t At) const {
    MCInst Inst;
    uint64_t Size = 0;
    if (!decode(At, Inst, Size))
      return;
    const MCInstrDesc &Opcode = M.Opcodes->get(Inst.getOpcode());
    ArrayRef<MCOperand> Operands(Inst.begin(), Inst.end());
    size_t Results = std::min<size_t>(Opcode.getNumDefs(), Operands.size());
    std::optional<uint64_t> Address = address(Inst, At, Size);
    Out.number(true);
    Out.number(At);
    Out.number(Size);
    Out.inst(Inst);
    Out.number(Opcode.mayLoad());
    writeRegisters(Operands.drop_front(Results), Opcode.implicit_uses());
    writeRegisters(Operands.take_front(Results), Opcode.implicit_defs());
    Out.number(Address.has_value());
    if (Address)
      Out.number(*Address);
  }

  void scan(size_t Approach) const {
    std::vector<uint64_t> Starts, AddressTakers;
    std::set<uint64_t> Described;
    for (uint64_t At = 0, Size = 0; At < Code.size(); At += Size) {
      MCInst Inst;
      Starts.push_back(At);
      if (!decode(At, Inst, Size)) {
        writeBranch(End, At, Size, Unreadable, 0);
        continue;
      }
      const MCInstrDesc &Opcode = M.Opcodes->get(Inst.getOpcode());
      if (Analysis.isBranch(Inst) || Analysis.isCall(Inst) || Analysis.isReturn(Inst) ||
          Opcode.isTrap() || (isArm() && Opcode.mayAffectControlFlow(Inst, *M.Registers))) {
        if (writeBranch(Inst, At, Size, withSlot(Opcode, At, Size)))
          Described.insert(Starts.end() - std::min(Approach, Starts.size()), Starts.end());
      } else if (!Opcode.mayLoad() && !Opcode.mayStore() && address(Inst, At, Size)) {
        AddressTakers.push_back(At);
      }
    }
    Out.number(false);

    std::string Bits;
    if (!Described.empty()) {
      Described.insert(AddressTakers.begin(), AddressTakers.end());
      Bits.resize(Code.size() / 8 + 1);
      for (uint64_t At : Starts)
        Bits[At / 8] |= 1 << At % 8;
    }
    Out.text(Bits);
    for (uint64_t At : Described)
      writeOperands(At);
    Out.number(false);
  }
};

} // namespace

void branches(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  std::unique_ptr<MCInstrAnalysis> Analysis(M.Target->createMCInstrAnalysis(M.Opcodes.get()));
  if (!Analysis)
    Analysis = std::make_unique<MCInstrAnalysis>(M.Opcodes.get());
  if (!Decoder)
    return Out.refuse("LLVM cannot follow branches for " + M.Triple.str());
  size_t Approach = In.number();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    // Arm's disassembler remembers an IT block that a piece ends in.
    Decoder.reset(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
    Scanner{M, *Decoder, *Analysis, In.text(), Out}.scan(Approach);
  }
}

} // namespace bridge
