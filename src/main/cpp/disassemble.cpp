// Disassembles many pieces of code in one request, as text only.
#include "machine.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"

using namespace llvm;

namespace bridge {

void disassemble(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  std::unique_ptr<MCInstPrinter> InDialect(
      M.Target->createMCInstPrinter(M.Triple, In.number(), *M.AsmInfo, *M.Opcodes, *M.Registers));
  MCInstPrinter &Printer = InDialect ? *InDialect : *M.Printer;
  for (int64_t Left = In.number(); Left > 0; --Left) {
    StringRef Code = In.text();
    ArrayRef<uint8_t> Bytes(Code.bytes_begin(), Code.size());
    std::string Lines;
    while (Decoder && !Bytes.empty()) {
      MCInst Inst;
      uint64_t Size = 0;
      if (Decoder->getInstruction(Inst, Size, Bytes, 0, nulls()) == MCDisassembler::Fail || !Size)
        break;
      SmallString<64> Line;
      raw_svector_ostream Stream(Line);
      Printer.printInst(&Inst, 0, "", *M.Subtarget, Stream);
      Lines.append(Lines.empty() ? "" : "\n").append(Line.str().trim());
      Bytes = Bytes.drop_front(Size);
    }
    Out.text(Lines);
    Out.number(Bytes.empty());
  }
}

} // namespace bridge
