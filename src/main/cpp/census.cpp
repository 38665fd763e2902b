// Counts the opcodes in a part of a binary's code.
#include "machine.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace bridge {

void census(Machine &M, Request &In, Reply &Out) {
  auto File = object::ObjectFile::createObjectFile(In.text());
  if (!File)
    return Out.refuse(toString(File.takeError()));
  if (File->getBinary()->getArch() != M.Triple.getArch())
    return Out.refuse("its code is for " + Triple::getArchTypeName(File->getBinary()->getArch()));
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  if (!Decoder)
    return Out.refuse("LLVM has no disassembler for " + M.Triple.str());

  uint64_t From = In.number(), Until = In.number(), Passed = 0;
  std::vector<unsigned> Counts(M.Opcodes->getNumOpcodes());
  for (const object::SectionRef &Section : File->getBinary()->sections()) {
    if (!Section.isText())
      continue;
    Expected<StringRef> Code = Section.getContents();
    if (!Code)
      return Out.refuse(toString(Code.takeError()));
    while (From < std::min(Until, Passed + Code->size())) {
      MCInst Inst;
      uint64_t Size = 0;
      ArrayRef<uint8_t> Rest(Code->bytes_begin() + (From - Passed), Code->bytes_end());
      if (Decoder->getInstruction(Inst, Size, Rest, 0, nulls()) != MCDisassembler::Fail)
        ++Counts[Inst.getOpcode()];
      From += std::clamp<uint64_t>(Size, 1, Rest.size());
    }
    Passed += Code->size();
    if (From >= Until)
      break;
  }
  Out.number(From);
  Out.numbers(Counts);
}

} // namespace bridge
