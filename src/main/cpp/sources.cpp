// Gives the source lines of addresses, from a file's debug information. LLVM also looks for a
// separate debug file on this machine, by build id and by debuglink.
#include "machine.h"
#include "llvm/DebugInfo/Symbolize/SymbolizableModule.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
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

/// What has been parsed is kept until a request comes for another reading of a file.
symbolize::LLVMSymbolizer &symbolizer(int64_t Reading) {
  static std::unique_ptr<symbolize::LLVMSymbolizer> Kept;
  static int64_t KeptReading;
  if (!Kept || KeptReading != Reading) {
    symbolize::LLVMSymbolizer::Options Options;
    Options.UseSymbolTable = false;
    Options.PathStyle = DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;
    Kept = std::make_unique<symbolize::LLVMSymbolizer>(Options);
    KeptReading = Reading;
  }
  return *Kept;
}

StringRef known(StringRef Name) { return Name == DILineInfo::BadString ? "" : Name; }

} // namespace

void sources(Machine &, Request &In, Reply &Out) {
  Silence Quiet;
  std::string File = In.text().str();
  symbolize::LLVMSymbolizer &Symbolizer = symbolizer(In.number());
  uint64_t Section = In.number();
  for (int64_t Left = In.number(); Left > 0; --Left) {
    auto Frames = Symbolizer.symbolizeInlinedCode(File, {uint64_t(In.number()), Section});
    if (!Frames)
      return Out.refuse(toString(Frames.takeError()));
    Out.number(Frames->getNumberOfFrames());
    for (uint32_t Depth = 0; Depth < Frames->getNumberOfFrames(); ++Depth) {
      const DILineInfo &Frame = Frames->getFrame(Depth);
      Out.text(known(Frame.FunctionName));
      Out.text(known(Frame.FileName));
      Out.number(Frame.Line);
    }
  }
}

} // namespace bridge
