// Serves requests from stdin until it closes. LLVM ends the process on input that it dislikes, so
// the bridge is a process of its own, which the Java side starts again.
#include "machine.h"
#include "llvm/Support/TargetSelect.h"
#include <csignal>
#include <cstdio>
#include <sys/resource.h>
#include <unistd.h>

using namespace bridge;

namespace {

// In the order of dev.exegete.llvm.Bridge.Call.
void (*const Handlers[])(Machine &, Request &, Reply &) = {
    host,      open,      describe,    mnemonics, schedule, encode,   decode,  assemble, simulate,
    resources, roundTrip, disassemble, cpus,      census,   pipeline, binary,  branches, demangled,
    sources,   unwind,    classTables, settings,  idioms,   amended,  sharing, identify, members};

constexpr unsigned SecondsPerRequest = 5;
constexpr rlim_t HeapBytes = rlim_t{768} << 20;

void limit(int Resource, rlim_t Value) {
  rlimit Limit{Value, Value};
  setrlimit(Resource, &Limit);
}

} // namespace

int main() {
  // Directives such as .print write to stdout, so replies leave through a copy of it.
  FILE *Out = fdopen(dup(STDOUT_FILENO), "w");
  if (!Out || !freopen("/dev/null", "w", stdout))
    return 1;
  // Ctrl-C and the like reach the whole process group. They are the parent's to handle, and no
  // fault of a request.
  for (int Signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1})
    signal(Signal, SIG_IGN);
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_DATA, HeapBytes);

  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  llvm::InitializeAllDisassemblers();
  llvm::InitializeAllTargetMCAs();

  Machine Open;
  std::string Bytes;
  char Head[16];
  while (fread(Head, sizeof Head, 1, stdin) == 1) {
    Request Header({Head, sizeof Head});
    size_t Call = Header.number();
    Bytes.resize(Header.number());
    if (Call >= std::size(Handlers) || fread(Bytes.data(), 1, Bytes.size(), stdin) != Bytes.size())
      return 1;

    Request In(Bytes);
    Reply Body;
    alarm(SecondsPerRequest);
    Handlers[Call](Open, In, Body);
    alarm(0);

    Reply Frame;
    Frame.number(Body.Refused);
    Frame.text(Body.Bytes);
    if (fwrite(Frame.Bytes.data(), Frame.Bytes.size(), 1, Out) != 1 || fflush(Out) != 0)
      return 1;
  }
  _exit(0); // LLVM's static destructors take longer than a short run's work.
}
