package dev.exegete.profile.copies;

import dev.exegete.isa.Generation;
import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ThreadCode;
import dev.exegete.isa.aarch64.A64Target;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.linux.ProcessStatus;
import dev.exegete.linux.Tracee;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.profile.sampling.ProgramSampler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Runs on the emulated Arm machine, for {@code bench/arm-profile.sh}: what needs a real kernel and cannot be seen in a report. It uses
 * no test library, since each class that it loads costs emulated time. Its arguments are the bridge and {@code arm-subject}.
 */
final class ArmCheck {
    private static final Path STOP = Path.of("/tmp/stop");

    private ArmCheck() {}

    static void main(String[] arguments) throws Exception {
        try (Llvm llvm =
                Llvm.open(Path.of(arguments[0]), new Subtarget("aarch64-linux-gnu", "neoverse-v1", List.of()))) {
            ProgramCode code =
                    A64Target.of(llvm, Generation.USUAL).programCode().orElseThrow();
            forks(code.threads(), arguments[1]);
            experiments(llvm, code, arguments[1]);
        }
    }

    private static void check(String what, boolean holds) {
        System.out.println((holds ? "ok    " : "WRONG ") + what);
    }

    private static void forks(ThreadCode threads, String program) throws Exception {
        Process subject = new ProcessBuilder("sh", "-c", "\"$0\" vectors " + STOP + "; exit", program).start();
        while (subject.children().findAny().isEmpty()) {
            Thread.sleep(20);
        }
        Thread.sleep(100);
        int pid = (int) subject.children().findAny().orElseThrow().pid();
        try (Copies all = new Copies()) {
            Forking forking = new Forking(threads, all);
            for (int made = 0; made < 20; made++) {
                untilDone(() -> {
                    Optional<Copy> copy = forking.copy(forking.plan(pid), () -> {});
                    if (copy.isPresent()) {
                        copy.get().close();
                    }
                    return copy.isPresent();
                });
            }
        }
        check("registers, flags and SVE's state last through 20 forks amid signals", subject.isAlive());
        for (int stops = 0; stops < 4; stops++) {
            int taken = stops;
            untilDone(() -> abandon(threads, pid, taken));
        }
        check("no signal stays blocked", Long.parseLong(ProcessStatus.of(pid).text("SigBlk"), 16) == 0);
        Files.writeString(STOP, "");
        check("a thread whose tracer ends at any step of a fork finds its own way back", subject.waitFor() == 7);
    }

    /** Each try is made on a thread of its own, which then ends. */
    private static void untilDone(Callable<Boolean> tracer) throws Exception {
        FutureTask<Boolean> task;
        do {
            task = new FutureTask<>(tracer);
            Thread.ofPlatform().start(task).join();
            Thread.sleep(15);
        } while (!task.get());
    }

    private static boolean abandon(ThreadCode threads, int pid, int stops) throws IOException {
        Tracee thread = Tracee.interrupt(pid);
        if (thread.await() != Tracee.Stop.PAUSED || threads.isInCall(thread.registers(), thread)) {
            return false;
        }
        long[] registers = thread.registers();
        List<ThreadCode.RegisterSet> others = threads.others(thread).orElseThrow();
        try (ProcessMemory memory = new ProcessMemory(pid)) {
            long room = Room.of(memory, Mapping.of(pid), threads.forkBytes(others));
            ThreadCode.Fork fork = threads.fork(room, registers, others, thread.blocked(), 0);
            thread.followClones(false);
            memory.write(room, fork.code());
            thread.set(threads.at(registers, fork.entry()));
            thread.block(-1);
        }
        for (int stop = 0; stop < stops; stop++) {
            thread.toNextCall();
        }
        return true;
    }

    /** Each instruction takes one step of this machine's clock. So a loop's "cycles" are its instructions, and a replay saves nothing. */
    private static void experiments(Llvm llvm, ProgramCode code, String program) {
        try (Experiments experiments = new Experiments(code, ProgramSampler.PERIOD_NANOS);
                ProgramSampler sampler = new ProgramSampler(llvm, code.sampled(), experiments)) {
            sampler.run(List.of(program, "known", "/tmp/unused"));
            Findings findings = experiments.finish(Duration.ofSeconds(20));
            findings.notes().forEach(System.out::println);
            for (String function : List.of("leaf", "nest", "calls", "lanes")) {
                Optional<LoopEvidence> found = findings.loops().entrySet().stream()
                        .filter(each -> each.getKey().found().function().name().equals(function))
                        .map(Map.Entry::getValue)
                        .findFirst();
                check(function + " is counted", found.isPresent());
                found.ifPresent(evidence -> examine(function, evidence));
            }
        }
    }

    private static void examine(String function, LoopEvidence evidence) {
        check(function + " is replayed", evidence.cacheCycles() != null);
        check(function + " has no cause", evidence.misses() == null && evidence.mispredictions() == null);
        if (function.equals("leaf") || function.equals("lanes")) {
            double instructions = evidence.executions().values().stream()
                    .mapToDouble(Double::doubleValue)
                    .sum();
            double steps = evidence.cycles().cycles();
            check(
                    String.format(
                            Locale.ROOT,
                            "%s takes %.2f steps of the clock for %.2f instructions",
                            function,
                            steps,
                            instructions),
                    Math.abs(steps / instructions - 1) < 0.1);
            Double replayed = evidence.replayed();
            if (function.equals("lanes")) {
                // A replay adds two instructions that count.
                check(
                        "lanes takes " + replayed + " in a replay",
                        replayed != null && Math.abs(replayed - instructions - 2) < 1);
            }
        }
    }
}
