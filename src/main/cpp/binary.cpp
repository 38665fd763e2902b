// Reads ELF files, and demangles names.
#include "machine.h"
#include "llvm/Demangle/Demangle.h"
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

/// The entries of the global offset table that the dynamic linker fills in.
void writeSlots(const object::ELFObjectFileBase &File, Reply &Out) {
  std::vector<object::SectionRef> Tables;
  for (const object::SectionRef &Section : File.sections())
    if (orElse(Section.getName(), StringRef()).starts_with(".got"))
      Tables.push_back(Section);
  uint32_t Relative = object::getELFRelativeRelocationType(File.getEMachine());
  for (const object::ELFSectionRef Section : File.sections()) {
    if (Section.getType() != ELF::SHT_RELA || !(Section.getFlags() & ELF::SHF_ALLOC))
      continue;
    for (const object::ELFRelocationRef Relocation : Section.relocations()) {
      auto Holds = [&](const object::SectionRef &Table) {
        return Relocation.getOffset() - Table.getAddress() < Table.getSize();
      };
      if (none_of(Tables, Holds))
        continue;
      object::symbol_iterator Symbol = Relocation.getSymbol();
      bool Named = Symbol != File.symbol_end();
      if (!Named && Relocation.getType() != Relative)
        continue;
      Out.number(true);
      Out.number(Relocation.getOffset());
      Out.number((Named ? orElse(Symbol->getValue(), uint64_t{0}) : 0) +
                 orElse(Relocation.getAddend(), int64_t{0}));
      Out.text(Named && home(File, *Symbol) < 0 ? orElse(Symbol->getName(), StringRef("?")) : "");
    }
  }
  Out.number(false);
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
    if (!File->isRelocatableObject() || Section == File->section_end() ||
        !(object::ELFSectionRef(*Section).getFlags() & ELF::SHF_ALLOC))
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
  writeSlots(*File, Out);
}

void demangled(Machine &, Request &In, Reply &Out) {
  for (int64_t Left = In.number(); Left > 0; --Left)
    Out.text(demangle(In.text()));
}

} // namespace bridge
