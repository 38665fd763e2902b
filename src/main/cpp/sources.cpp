// Gives the source lines of addresses, from a file's debug information. For a linked file LLVM also
// looks for a separate debug file on this machine, by build id and by debuglink.
#include "machine.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/Symbolize/SymbolizableModule.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace bridge {
namespace {

/// LLVM warns of each flaw in debug information, which could fill the pipe behind stderr.
class Silence {
public:
  Silence() : Saved(dup(STDERR_FILENO)) {
    int Null = ::open("/dev/null", O_WRONLY);
    dup2(Null, STDERR_FILENO);
    close(Null);
  }
  ~Silence() {
    dup2(Saved, STDERR_FILENO);
    close(Saved);
  }

private:
  int Saved;
};

/// Every section of an ELF or COFF object starts at 0, and LLVM finds functions by address alone.
/// So each is taken to be loaded at its offset in the file.
struct Spread : LoadedObjectInfoHelper<Spread> {
  uint64_t getSectionLoadAddress(const object::SectionRef &Section) const override {
    const object::ObjectFile &File = *Section.getObject();
    StringRef Code = Section.isText() && !File.isMachO()
                         ? expectedToOptional(Section.getContents()).value_or("")
                         : "";
    return Code.empty() ? 0 : Code.data() - File.getData().data();
  }
};

/// What has been parsed of one file.
class Reading {
public:
  Reading(int64_t Number, StringRef Path, uint64_t Offset, uint64_t Size)
      : Number(Number), Path(Path), Offset(Offset), Size(Size), Linked(options()) {}

  Expected<DIInliningInfo> frames(object::SectionedAddress Place) {
    if (Place.SectionIndex == object::SectionedAddress::UndefSection)
      return Linked.symbolizeInlinedCode(Path, Place);
    if (!Unlinked)
      if (Error Failure = openObject())
        return Failure;
    Place.Address += LoadAddresses.lookup(Place.SectionIndex);
    return Unlinked->getInliningInfoForAddress(Place, {Paths, DINameKind::LinkageName});
  }

  const int64_t Number;

private:
  static constexpr auto Paths = DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;

  static symbolize::LLVMSymbolizer::Options options() {
    symbolize::LLVMSymbolizer::Options Options;
    Options.UseSymbolTable = Options.Demangle = false;
    Options.PathStyle = Paths;
    return Options;
  }

  Error openObject() {
    auto Opened = errorOrToExpected(WritableMemoryBuffer::getFileSlice(Path, Size, Offset));
    if (Error Failure = std::move(Opened).moveInto(Copy))
      return Failure;
    if (Error Failure = object::ObjectFile::createObjectFile(*Copy).moveInto(Object))
      return Failure;
    for (const object::SectionRef &Section : Object->sections()) {
      LoadAddresses[Section.getIndex()] = Layout.getSectionLoadAddress(Section);
      // LLVM does not relocate this index, and does without one that it cannot read.
      if (expectedToOptional(Section.getName()) == ".debug_aranges" && !Section.isVirtual()) {
        StringRef Index = expectedToOptional(Section.getContents()).value_or("");
        std::fill_n(const_cast<char *>(Index.data()), Index.size(), 0);
      }
    }
    // Mach-O's sections have addresses of their own, which its debug information holds.
    Unlinked = DWARFContext::create(*Object, DWARFContext::ProcessDebugRelocations::Process,
                                    Object->isMachO() ? nullptr : &Layout);
    return Error::success();
  }

  std::string Path;
  uint64_t Offset, Size;
  symbolize::LLVMSymbolizer Linked;
  /// Private to this process: nothing is written to the file.
  std::unique_ptr<WritableMemoryBuffer> Copy;
  std::unique_ptr<object::ObjectFile> Object;
  Spread Layout;
  DenseMap<uint64_t, uint64_t> LoadAddresses;
  std::unique_ptr<DWARFContext> Unlinked;
};

StringRef known(StringRef Name) { return Name == DILineInfo::BadString ? "" : Name; }

} // namespace

void sources(Machine &, Request &In, Reply &Out) {
  Silence Quiet;
  static std::unique_ptr<Reading> Last;
  StringRef Path = In.text();
  uint64_t Offset = In.number(), Size = In.number();
  int64_t Number = In.number();
  if (!Last || Last->Number != Number)
    Last = std::make_unique<Reading>(Number, Path, Offset, Size);
  uint64_t Section = In.number();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    auto Frames = Last->frames({uint64_t(In.number()), Section});
    if (!Frames)
      return Out.refuse(toString(Frames.takeError()));
    Out.number(Frames->getNumberOfFrames());
    for (uint32_t Depth = 0; Depth < Frames->getNumberOfFrames(); ++Depth) {
      const DILineInfo &Frame = Frames->getFrame(Depth);
      Out.text(demangle(known(Frame.FunctionName)));
      Out.text(known(Frame.FileName));
      Out.number(Frame.Line);
    }
  }
}

} // namespace bridge
