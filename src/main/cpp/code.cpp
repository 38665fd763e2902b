// Turns instructions and assembly text into bytes, and bytes back into instructions.
#include "machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/SourceMgr.h"
#include <sys/resource.h>
#include <sys/time.h>

using namespace llvm;

namespace bridge {
namespace {

std::string print(Machine &M, const MCInst &Inst) {
  std::string Text;
  raw_string_ostream Stream(Text);
  M.Printer->printInst(&Inst, 0, "", *M.Subtarget, Stream);
  return Text;
}

/// Empty if LLVM refuses the instruction.
SmallString<16> bytesOf(Machine &M, const MCInst &Inst) {
  SmallString<16> Bytes;
  SmallVector<MCFixup> Fixups;
  M.Complaint.clear();
  M.Emitter->encodeInstruction(Inst, Bytes, Fixups, *M.Subtarget);
  if (!M.Complaint.empty())
    Bytes.clear();
  return Bytes;
}

/// While one of these lives no file can be opened, however a macro spells .include or .incbin.
class NoFiles {
public:
  explicit NoFiles(bool Wanted) {
    getrlimit(RLIMIT_NOFILE, &Before);
    rlimit During{Wanted ? 0 : Before.rlim_cur, Before.rlim_max};
    setrlimit(RLIMIT_NOFILE, &During);
  }
  ~NoFiles() { setrlimit(RLIMIT_NOFILE, &Before); }

private:
  rlimit Before;
};

/// While one of these lives, the process ends once it has worked for so long. Zero is no limit.
class WorkLimit {
public:
  explicit WorkLimit(int64_t Millis) { set(Millis); }
  ~WorkLimit() { set(0); }

private:
  static void set(int64_t Millis) {
    itimerval Timer{{0, 0}, {Millis / 1000, Millis % 1000 * 1000}};
    setitimer(ITIMER_PROF, &Timer, nullptr);
  }
};

/// The first error, and the line of the main file that led to it.
struct FirstError {
  std::string Message;
  int Line = 0;

  void add(const SMDiagnostic &Problem) {
    if (Message.empty() && Problem.getKind() == SourceMgr::DK_Error)
      Message = Problem.getMessage().str();
    // An error inside a macro or .rept is followed by notes that lead back to the main file.
    if (!Message.empty() && Line == 0 && Problem.getFilename() == "main")
      Line = Problem.getLineNo();
  }
};

void writeRelocations(const object::ObjectFile &Object, Reply &Out) {
  for (const object::SectionRef &Table : Object.sections())
    for (const object::RelocationRef &Relocation : Table.relocations()) {
      Out.number(true);
      Out.number(cantFail(Table.getRelocatedSection())->getIndex());
      Out.number(Relocation.getOffset());
      Out.number(Relocation.getType());
      Out.number(expectedToOptional(object::ELFRelocationRef(Relocation).getAddend()).value_or(0));
      object::symbol_iterator Symbol = Relocation.getSymbol();
      bool Named = Symbol != Object.symbol_end();
      auto Home = Named ? cantFail(Symbol->getSection()) : Object.section_end();
      Out.text(Named ? cantFail(Symbol->getName()) : "");
      Out.number(Home == Object.section_end() ? -1 : Home->getIndex());
      Out.number(Named ? cantFail(Symbol->getValue()) : 0);
    }
  Out.number(false);
}

void writeObject(StringRef Bytes, Reply &Out) {
  auto Object = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(Bytes, "")));
  for (const object::ELFSectionRef Section : Object->sections()) {
    if (!(Section.getFlags() & ELF::SHF_ALLOC))
      continue;
    Out.number(true);
    Out.number(Section.getIndex());
    Out.text(cantFail(Section.getName()));
    Out.number(Section.isText());
    Out.number(Section.getSize());
    Out.text(Section.isVirtual() ? "" : cantFail(Section.getContents()));
  }
  Out.number(false);
  writeRelocations(*Object, Out);
}

} // namespace

void encode(Machine &M, Request &In, Reply &Out) {
  for (int64_t Left = In.number(); Left > 0; --Left) {
    MCInst Inst = In.inst();
    SmallString<16> Bytes = bytesOf(M, Inst);
    Out.text(Bytes);
    Out.text(Bytes.empty() ? M.Complaint : print(M, Inst));
  }
}

/// Prints only what the disassembler gives, so operands that are out of range cannot hurt.
void roundTrip(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  for (int64_t Left = In.number(); Left > 0; --Left) {
    SmallString<16> Bytes = bytesOf(M, In.inst());
    MCInst Inst;
    uint64_t Size = 0;
    bool Whole = Decoder && !Bytes.empty() &&
                 Decoder->getInstruction(Inst, Size, arrayRefFromStringRef(Bytes), 0, nulls()) ==
                     MCDisassembler::Success &&
                 Size == Bytes.size();
    Out.text(Whole ? Bytes.str() : "");
    if (Whole) {
      Out.inst(Inst);
      Out.text(print(M, Inst));
    }
  }
}

void decode(Machine &M, Request &In, Reply &Out) {
  std::unique_ptr<MCDisassembler> Decoder(M.Target->createMCDisassembler(*M.Subtarget, *M.Context));
  if (!Decoder)
    return Out.refuse("LLVM has no disassembler for " + M.Triple.str());
  StringRef Text = In.text();
  ArrayRef<uint8_t> Bytes(Text.bytes_begin(), Text.size());
  while (!Bytes.empty()) {
    MCInst Inst;
    uint64_t Size = 0;
    if (Decoder->getInstruction(Inst, Size, Bytes, 0, nulls()) == MCDisassembler::Fail || !Size)
      break;
    Out.number(Size);
    Out.inst(Inst);
    Out.text(print(M, Inst));
    Bytes = Bytes.drop_front(Size);
  }
  Out.number(0);
}

void assemble(Machine &M, Request &In, Reply &Out) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(In.text(), "main"), SMLoc());
  unsigned Dialect = In.number();
  StringRef IncludeFolder = In.text();
  uint64_t MaxObjectBytes = In.number();
  bool AsFile = In.number();
  WorkLimit Limit(In.number());
  Sources.setIncludeDirs({IncludeFolder.str()});

  FirstError Error;
  Sources.setDiagHandler(
      [](const SMDiagnostic &Problem, void *To) { static_cast<FirstError *>(To)->add(Problem); },
      &Error);
  MCContext Context(M.Triple, M.AsmInfo.get(), M.Registers.get(), M.Subtarget.get(), &Sources,
                    &M.Options);
  Context.setDiagnosticHandler([&](const SMDiagnostic &Problem, bool, const SourceMgr &,
                                   std::vector<const MDNode *> &) { Error.add(Problem); });
  std::unique_ptr<MCObjectFileInfo> Layout(M.Target->createMCObjectFileInfo(Context, false));
  Context.setObjectFileInfo(Layout.get());

  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  std::unique_ptr<MCAsmBackend> Backend(
      M.Target->createMCAsmBackend(*M.Subtarget, *M.Registers, M.Options));
  auto Writer = Backend->createObjectWriter(Stream);
  std::unique_ptr<MCStreamer> Streamer(M.Target->createMCObjectStreamer(
      M.Triple, Context, std::move(Backend), std::move(Writer),
      std::unique_ptr<MCCodeEmitter>(M.Target->createMCCodeEmitter(*M.Opcodes, Context)),
      *M.Subtarget));
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(Sources, Context, *Streamer, *M.AsmInfo));
  Parser->setAssemblerDialect(Dialect);
  std::unique_ptr<MCTargetAsmParser> TargetParser(
      M.Target->createMCAsmParser(*M.Subtarget, *Parser, *M.Opcodes, M.Options));
  Parser->setTargetParser(*TargetParser);

  bool Failed;
  {
    NoFiles Guard(IncludeFolder.empty());
    Failed = Parser->Run(false) || !Error.Message.empty();
  }
  if (!Failed && Object.size() > MaxObjectBytes) {
    Failed = true;
    Error.Message =
        "the assembled code and data take more than " + std::to_string(MaxObjectBytes) + " bytes";
  }
  Out.number(Failed);
  if (Failed) {
    Out.number(Error.Line);
    Out.text(Error.Message);
  } else if (AsFile) {
    Out.text(Object);
  } else {
    writeObject(Object, Out);
  }
}

} // namespace bridge
