// Reads ELF files, finds the branches in code, and demangles names.
#include "machine.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace bridge {
namespace {

template <typename T> T orElse(Expected<T> Value, T Otherwise) {
  return expectedToOptional(std::move(Value)).value_or(Otherwise);
}

int64_t home(const object::ObjectFile &File, const object::SymbolRef &Symbol) {
  auto Section = orElse(Symbol.getSection(), File.section_end());
  return Section == File.section_end() ? -1 : Section->getIndex();
}

void writeSymbols(const object::ELFObjectFileBase &File,
                  object::ELFObjectFileBase::elf_symbol_iterator_range Symbols, Reply &Out) {
  for (const object::ELFSymbolRef &Symbol : Symbols) {
    Out.number(true);
    Out.text(orElse(Symbol.getName(), StringRef()));
    Out.number(home(File, Symbol));
    Out.number(orElse(Symbol.getValue(), uint64_t{0}));
    Out.number(Symbol.getSize());
    Out.number(Symbol.getELFType());
  }
}

} // namespace

void binary(Machine &, Request &In, Reply &Out) {
  auto Opened = object::ObjectFile::createObjectFile(In.text());
  if (!Opened)
    return Out.refuse(toString(Opened.takeError()));
  auto *File = dyn_cast<object::ELFObjectFileBase>(Opened->getBinary());
  if (!File)
    return Out.refuse("it is not an ELF file");
  Out.text(Triple::getArchTypeName(File->getArch()));
  Out.number(File->isRelocatableObject());
  for (const object::ELFSectionRef Section : File->sections()) {
    if (!(Section.getFlags() & ELF::SHF_ALLOC))
      continue;
    Out.number(true);
    Out.number(Section.getIndex());
    Out.text(orElse(Section.getName(), StringRef()));
    Out.number(Section.getAddress());
    Out.number(Section.isVirtual() ? -1 : Section.getOffset());
    Out.number(Section.getSize());
    Out.number(Section.isText());
    Out.number(Section.getFlags() & ELF::SHF_WRITE);
  }
  Out.number(false);
  writeSymbols(*File, File->symbols(), Out);
  writeSymbols(*File, File->getDynamicSymbolIterators(), Out);
  Out.number(false);
  for (const object::SectionRef &Table : File->sections()) {
    auto Section = orElse(Table.getRelocatedSection(), File->section_end());
    if (!File->isRelocatableObject() || Section == File->section_end() || !Section->isText())
      continue;
    for (const object::RelocationRef &Relocation : Table.relocations()) {
      object::symbol_iterator Symbol = Relocation.getSymbol();
      bool Named = Symbol != File->symbol_end();
      Out.number(true);
      Out.number(Section->getIndex());
      Out.number(Relocation.getOffset());
      Out.number(Relocation.getType());
      Out.number(orElse(object::ELFRelocationRef(Relocation).getAddend(), int64_t{0}));
      Out.text(Named ? orElse(Symbol->getName(), StringRef()) : "");
      Out.number(Named ? home(*File, *Symbol) : -1);
      Out.number(Named ? orElse(Symbol->getValue(), uint64_t{0}) : 0);
    }
  }
  Out.number(false);
}

void branches(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  std::unique_ptr<MCInstrAnalysis> Analysis(M.Target->createMCInstrAnalysis(M.Opcodes.get()));
  if (!Decoder || !Analysis)
    return Out.refuse("LLVM cannot follow branches for " + M.Triple.str());
  for (int64_t Left = In.number(); Left > 0; --Left) {
    StringRef Code = In.text();
    for (uint64_t At = 0, Size = 0; At < Code.size(); At += Size) {
      MCInst Inst;
      ArrayRef<uint8_t> Rest(Code.bytes_begin() + At, Code.bytes_end());
      bool Known = Decoder->getInstruction(Inst, Size, Rest, At, nulls()) != MCDisassembler::Fail;
      Size = std::clamp<uint64_t>(Size, 1, Rest.size());
      const MCInstrDesc &Opcode = M.Opcodes->get(Inst.getOpcode());
      if (Known && !Analysis->isBranch(Inst) && !Analysis->isCall(Inst) &&
          !Analysis->isReturn(Inst) && !Opcode.isTrap())
        continue;
      uint64_t Target = 0;
      bool Direct = Known && Analysis->evaluateBranch(Inst, At, Size, Target);
      Out.number(true);
      // In the order of dev.exegete.llvm.Branch.Kind.
      Out.number(Known && Analysis->isCall(Inst)       ? 2
                 : !Direct                             ? 3
                 : Analysis->isConditionalBranch(Inst) ? 0
                                                       : 1);
      Out.number(At);
      Out.number(Size);
      Out.number(Target);
    }
    Out.number(false);
  }
}

void demangled(Machine &, Request &In, Reply &Out) {
  for (int64_t Left = In.number(); Left > 0; --Left)
    Out.text(demangle(In.text()));
}

} // namespace bridge
