// Reads ELF, COFF and Mach-O files and the archives that hold them, and demangles names.
#include "machine.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/COFF.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/MachO.h"
#include "llvm/Object/MachOUniversal.h"
#include "llvm/Support/Win64EH.h"
#include <set>

using namespace llvm;
using namespace llvm::object;

namespace bridge {
namespace {

// In the order of dev.exegete.llvm.ObjectTables.Format and ObjectTables.Symbol.Kind.
enum Format { ElfFile, CoffFile, MachOFile };
enum Kind { Code, Resolver, Label, Other };

template <typename T> T orElse(Expected<T> Value, T Otherwise) {
  return expectedToOptional(std::move(Value)).value_or(Otherwise);
}

/// The names of dev.exegete.llvm.Magic.
StringRef magic(StringRef Bytes) {
  switch (identify_magic(Bytes)) {
  case file_magic::elf:
  case file_magic::elf_relocatable:
  case file_magic::elf_executable:
  case file_magic::elf_shared_object:
  case file_magic::macho_object:
  case file_magic::macho_executable:
  case file_magic::macho_preload_executable:
  case file_magic::macho_dynamically_linked_shared_lib:
  case file_magic::macho_dynamic_linker:
  case file_magic::macho_bundle:
  case file_magic::macho_kext_bundle:
  case file_magic::coff_object:
  case file_magic::pecoff_executable:
    return "OBJECT";
  case file_magic::archive:
    return "ARCHIVE";
  case file_magic::macho_universal_binary:
    return "UNIVERSAL";
  case file_magic::bitcode:
    return "BITCODE";
  case file_magic::coff_cl_gl_object:
    return "LTCG_OBJECT";
  case file_magic::elf_core:
  case file_magic::macho_core:
  case file_magic::minidump:
    return "CORE";
  case file_magic::pdb:
    return "PDB";
  case file_magic::macho_dsym_companion:
    return "DSYM";
  case file_magic::coff_import_library:
  case file_magic::macho_dynamically_linked_shared_lib_stub:
    return "STUBS";
  case file_magic::wasm_object:
    return "WASM";
  case file_magic::xcoff_object_32:
  case file_magic::xcoff_object_64:
  case file_magic::goff_object:
    return "IBM_OBJECT";
  case file_magic::cuda_fatbinary:
  case file_magic::offload_binary:
  case file_magic::offload_bundle_compressed:
  case file_magic::dxcontainer_object:
  case file_magic::spirv_object:
    return "GPU_CODE";
  case file_magic::clang_ast:
    return "PRECOMPILED_HEADER";
  default:
    return "UNKNOWN";
  }
}

/// Writes each file that a file holds, or that file itself. `Start` is where `Path` is in memory.
Error writeMembers(MemoryBufferRef Part, StringRef Name, StringRef Path, const char *Start,
                   Reply &Out) {
  StringRef Is = magic(Part.getBuffer());
  bool Whole = Part.getBufferStart() == Start;
  if (Is == "UNIVERSAL" && Whole) {
    auto File = MachOUniversalBinary::create(Part);
    if (!File)
      return File.takeError();
    for (const auto &Slice : (*File)->objects()) {
      StringRef Bytes = Part.getBuffer().substr(Slice.getOffset(), Slice.getSize());
      if (Error Failure = writeMembers({Bytes, Path}, Name, Path, Start, Out))
        return Failure;
    }
    return Error::success();
  }
  if (Is == "ARCHIVE" && Name.empty()) {
    auto File = Archive::create(Part);
    if (!File)
      return File.takeError();
    Error Next = Error::success();
    for (const Archive::Child &Child : (*File)->children(Next)) {
      auto Bytes = Child.getMemoryBufferRef();
      bool Thin = (*File)->isThin();
      std::string Own = Thin ? orElse(Child.getFullName(), std::string()) : Path.str();
      if (!Bytes)
        return joinErrors(std::move(Next), createFileError(Own, Bytes.takeError()));
      StringRef Called = orElse(Child.getName(), StringRef());
      if (Error Failure = writeMembers(*Bytes, Called.empty() ? "?" : Called, Own,
                                       Thin ? Bytes->getBufferStart() : Start, Out))
        return joinErrors(std::move(Next), std::move(Failure));
    }
    return Next;
  }
  Out.number(true);
  Out.text(Name);
  Out.text(Path);
  Out.number(Part.getBufferStart() - Start);
  Out.number(Part.getBufferSize());
  Out.text(Is);
  return Error::success();
}

int64_t home(const ObjectFile &File, const SymbolRef &Symbol) {
  auto Section = orElse(Symbol.getSection(), File.section_end());
  return Section == File.section_end() ? -1 : Section->getIndex();
}

/// In the terms of its section's address.
uint64_t place(const ObjectFile &File, const SymbolRef &Symbol) {
  return orElse(File.isELF() ? Symbol.getValue() : Symbol.getAddress(), uint64_t{0});
}

bool isLoaded(const ObjectFile &File, const SectionRef &Section) {
  if (auto *Windows = dyn_cast<COFFObjectFile>(&File))
    return !(Windows->getCOFFSection(Section)->Characteristics &
             (COFF::IMAGE_SCN_MEM_DISCARDABLE | COFF::IMAGE_SCN_LNK_REMOVE));
  return File.isELF() ? ELFSectionRef(Section).getFlags() & ELF::SHF_ALLOC
                      : !Section.isDebugSection();
}

bool isWritable(const ObjectFile &File, const SectionRef &Section) {
  if (auto *Windows = dyn_cast<COFFObjectFile>(&File))
    return Windows->getCOFFSection(Section)->Characteristics & COFF::IMAGE_SCN_MEM_WRITE;
  if (auto *Apple = dyn_cast<MachOObjectFile>(&File))
    return Apple->getSectionFinalSegmentName(Section.getRawDataRefImpl()) != "__TEXT";
  return ELFSectionRef(Section).getFlags() & ELF::SHF_WRITE;
}

int64_t fileOffset(const ObjectFile &File, const SectionRef &Section) {
  if (Section.isVirtual())
    return -1;
  if (auto *Windows = dyn_cast<COFFObjectFile>(&File))
    return Windows->getCOFFSection(Section)->PointerToRawData;
  if (auto *Apple = dyn_cast<MachOObjectFile>(&File))
    return Apple->is64Bit() ? Apple->getSection64(Section.getRawDataRefImpl()).offset
                            : Apple->getSection(Section.getRawDataRefImpl()).offset;
  return ELFSectionRef(Section).getOffset();
}

Kind kind(const ObjectFile &File, const SymbolRef &Symbol) {
  if (File.isELF()) {
    uint8_t Type = ELFSymbolRef(Symbol).getELFType();
    if (Type == ELF::STT_FUNC || Type == ELF::STT_GNU_IFUNC)
      return Type == ELF::STT_FUNC ? Code : Resolver;
    return Type == ELF::STT_NOTYPE ? Label : Other;
  }
  SymbolRef::Type Type = orElse(Symbol.getType(), SymbolRef::ST_Debug);
  if (Type == SymbolRef::ST_Function)
    return Code;
  return Type == SymbolRef::ST_Debug || Type == SymbolRef::ST_File ? Other : Label;
}

void writeSymbol(StringRef Name, int64_t Section, uint64_t Place, uint64_t Size, Kind Is,
                 uint32_t Flags, Reply &Out) {
  Out.number(true);
  Out.text(Name);
  Out.number(Section);
  Out.number(Place);
  Out.number(Size);
  Out.number(Is);
  Out.number(Flags & SymbolRef::SF_Global);
  Out.number(Flags & SymbolRef::SF_Thumb);
}

template <typename Range> void writeSymbols(const ObjectFile &File, Range Symbols, Reply &Out) {
  for (const SymbolRef &Symbol : Symbols)
    writeSymbol(orElse(Symbol.getName(), StringRef()), home(File, Symbol), place(File, Symbol),
                File.isELF() ? ELFSymbolRef(Symbol).getSize() : 0, kind(File, Symbol),
                orElse(Symbol.getFlags(), uint32_t{0}), Out);
}

void writeStart(const ObjectFile &File, StringRef Name, uint64_t Address, Reply &Out) {
  for (const SectionRef &Section : File.sections())
    if (Section.isText() && Address - Section.getAddress() < Section.getSize())
      writeSymbol(Name, Section.getIndex(), Address, 0, Code, 0, Out);
}

void writeStarts(const MachOObjectFile &File, Reply &Out) {
  for (const MachOObjectFile::LoadCommandInfo &Command : File.load_commands())
    if (Command.C.cmd == MachO::LC_SEGMENT_64) {
      MachO::segment_command_64 Segment = File.getSegment64LoadCommand(Command);
      if (Segment.fileoff == 0 && Segment.filesize > 0)
        for (uint64_t Offset : File.getFunctionStarts())
          writeStart(File, "", Segment.vmaddr + Offset, Out);
    }
}

/// The exports, and both ends of what the unwind table describes, since it leaves out leaf
/// functions. A chained entry goes on with the function of another.
void writeStarts(const COFFObjectFile &File, Reply &Out) {
  for (const ExportDirectoryEntryRef &Export : File.export_directories()) {
    StringRef Name;
    uint32_t Place = 0;
    if (!errorToBool(joinErrors(Export.getSymbolName(Name), Export.getExportRVA(Place))))
      writeStart(File, Name, File.getImageBase() + Place, Out);
  }
  const data_directory *Table = File.getDataDirectory(COFF::EXCEPTION_TABLE);
  ArrayRef<uint8_t> Bytes, Info;
  if (!Table || File.getArch() != Triple::x86_64 ||
      errorToBool(File.getRvaAndSizeAsBytes(Table->RelativeVirtualAddress, Table->Size, Bytes)))
    return;
  std::set<uint32_t> Starts;
  for (const auto &Entry :
       ArrayRef(reinterpret_cast<const Win64EH::RuntimeFunction *>(Bytes.data()),
                Bytes.size() / sizeof(Win64EH::RuntimeFunction))) {
    if (!errorToBool(File.getRvaAndSizeAsBytes(Entry.UnwindInfoOffset, 1, Info)) &&
        Info[0] >> 3 & Win64EH::UNW_ChainInfo)
      Starts.erase(Entry.StartAddress);
    else
      Starts.insert(Entry.StartAddress);
    Starts.insert(Entry.EndAddress);
  }
  for (uint32_t Place : Starts)
    writeStart(File, "", File.getImageBase() + Place, Out);
}

void writeRelocations(const ObjectFile &File, Reply &Out) {
  auto *Apple = dyn_cast<MachOObjectFile>(&File);
  for (const SectionRef &Table : File.sections()) {
    auto Section = orElse(Table.getRelocatedSection(), File.section_end());
    if (Section == File.section_end() || !isLoaded(File, *Section))
      continue;
    for (const RelocationRef &Relocation : Table.relocations()) {
      symbol_iterator Symbol = Relocation.getSymbol();
      bool Named = Symbol != File.symbol_end();
      int64_t Home = Named ? home(File, *Symbol) : -1;
      if (Apple && !Named) {
        section_iterator Within = Apple->getRelocationSection(Relocation.getRawDataRefImpl());
        Home = Within == File.section_end() ? -1 : Within->getIndex();
      }
      SmallString<32> Type;
      Relocation.getTypeName(Type);
      Out.number(true);
      Out.number(Section->getIndex());
      Out.number(Relocation.getOffset());
      Out.text(Type);
      Out.number(File.isELF() ? orElse(ELFRelocationRef(Relocation).getAddend(), int64_t{0}) : 0);
      Out.text(Named ? orElse(Symbol->getName(), StringRef()) : "");
      Out.number(Home);
      Out.number(Named ? place(File, *Symbol) : 0);
    }
  }
}

/// The entries of the global offset table that the dynamic linker fills in.
void writeSlots(const ELFObjectFileBase &File, Reply &Out) {
  std::vector<SectionRef> Tables;
  for (const SectionRef &Section : File.sections())
    if (orElse(Section.getName(), StringRef()).starts_with(".got"))
      Tables.push_back(Section);
  uint32_t Relative = getELFRelativeRelocationType(File.getEMachine());
  for (const ELFSectionRef Section : File.sections()) {
    if (Section.getType() != ELF::SHT_RELA || !(Section.getFlags() & ELF::SHF_ALLOC))
      continue;
    for (const ELFRelocationRef Relocation : Section.relocations()) {
      auto Holds = [&](const SectionRef &Table) {
        return Relocation.getOffset() - Table.getAddress() < Table.getSize();
      };
      if (none_of(Tables, Holds))
        continue;
      symbol_iterator Symbol = Relocation.getSymbol();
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
}

void writeTables(const ObjectFile &File, Reply &Out) {
  auto *Unix = dyn_cast<ELFObjectFileBase>(&File);
  auto *Windows = dyn_cast<COFFObjectFile>(&File);
  Out.number(Unix ? ElfFile : Windows ? CoffFile : MachOFile);
  Out.text(Triple::getArchTypeName(File.getArch()));
  Out.text(File.makeTriple().getArchName());
  Out.number(File.isLittleEndian());
  Out.number(File.getBytesInAddress());
  Out.number(File.isRelocatableObject());
  for (const SectionRef &Section : File.sections()) {
    if (!isLoaded(File, Section))
      continue;
    Out.number(true);
    Out.number(Section.getIndex());
    Out.text(orElse(Section.getName(), StringRef()));
    Out.number(Section.getAddress());
    Out.number(fileOffset(File, Section));
    Out.number(Section.getSize());
    Out.number(Section.isText());
    Out.number(isWritable(File, Section));
  }
  Out.number(false);
  writeSymbols(File, File.symbols(), Out);
  if (Unix)
    writeSymbols(File, Unix->getDynamicSymbolIterators(), Out);
  else if (Windows)
    writeStarts(*Windows, Out);
  else
    writeStarts(cast<MachOObjectFile>(File), Out);
  Out.number(false);
  if (File.isRelocatableObject())
    writeRelocations(File, Out);
  Out.number(false);
  if (Unix)
    writeSlots(*Unix, Out);
  Out.number(false);
}

} // namespace

void identify(Machine &, Request &In, Reply &Out) { Out.text(magic(In.text())); }

void members(Machine &, Request &In, Reply &Out) {
  StringRef Path = In.text();
  auto File = MemoryBuffer::getFile(Path, false, false);
  if (!File)
    return Out.refuse(File.getError().message());
  if (Error Failure = writeMembers(**File, "", Path, (*File)->getBufferStart(), Out))
    return Out.refuse(toString(std::move(Failure)));
  Out.number(false);
}

void binary(Machine &, Request &In, Reply &Out) {
  StringRef Path = In.text();
  uint64_t Offset = In.number(), Size = In.number();
  auto Bytes = MemoryBuffer::getFileSlice(Path, Size, Offset);
  if (!Bytes)
    return Out.refuse(Bytes.getError().message());
  if (magic((*Bytes)->getBuffer()) != "OBJECT")
    return Out.refuse("it is not an ELF, COFF or Mach-O file");
  auto File = ObjectFile::createObjectFile(**Bytes);
  if (!File)
    return Out.refuse(toString(File.takeError()));
  writeTables(**File, Out);
}

void demangled(Machine &, Request &In, Reply &Out) {
  for (int64_t Left = In.number(); Left > 0; --Left)
    Out.text(demangle(In.text()));
}

} // namespace bridge
