package dev.exegete.profile.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Processes;
import dev.exegete.isa.ThreadCode;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.linux.ProcessStatus;
import dev.exegete.linux.Tracee;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The end of a tracer's thread is to the kernel what the death of Exegete is. */
class ForkingTest {
    @TempDir
    static Path built;

    private static String program;

    @TempDir
    Path folder;

    @BeforeAll
    static void compile() {
        program = Subject.compile(built);
    }

    /** Each try is made on a thread of its own, which then ends. */
    private static void untilDone(int pid, Callable<Boolean> tracer) throws Exception {
        FutureTask<Boolean> task;
        do {
            task = new FutureTask<>(tracer);
            Thread.ofPlatform().start(task).join();
            assertThat(Processes.eventually(() -> ProcessStatus.of(pid).number("TracerPid") == 0))
                    .isTrue();
        } while (!task.get());
        assertThat(Processes.eventually(
                        () -> Long.parseUnsignedLong(ProcessStatus.of(pid).text("SigBlk"), 16) == 0))
                .isTrue();
    }

    private interface Interference {
        void with(int pid) throws Exception;
    }

    private void assertUndisturbedBy(String part, Interference interference) throws Exception {
        Subject subject = new Subject(program, folder);
        Process shell = Processes.start(new ProcessBuilder(subject.inShell(part)));
        try {
            assertThat(Processes.eventually(() -> Files.exists(folder.resolve("report"))))
                    .isTrue();
            interference.with((int) shell.children().findFirst().orElseThrow().pid());
            assertThat(Processes.eventually(() -> subject.processes().size() == 1))
                    .isTrue();
        } finally {
            subject.stop();
        }
        subject.assertUndisturbed(shell.waitFor());
    }

    @Test
    void aFilterThatCameAfterThePlanIsSeenBeforeTheFork() throws Exception {
        assertUndisturbedBy("confined", pid -> {
            long filters = ProcessStatus.of((int) ProcessHandle.current().pid()).number("Seccomp_filters");
            assertThat(Processes.eventually(() -> ProcessStatus.of(pid).number("Seccomp_filters") > filters))
                    .isTrue();
            untilDone(pid, () -> {
                try (Copies all = new Copies()) {
                    var stale = new Forking.Plan(pid, Mapping.of(pid), false);
                    assertThat(new Forking(Subject.CODE.threads(), all).copy(stale, () -> {}))
                            .isEmpty();
                    return false;
                } catch (Skipped refused) {
                    assertThat(refused).hasMessageContaining("seccomp filter");
                    return true;
                }
            });
        });
    }

    /** Before the clone, on the way in, within it, on the way out, and with the helper halfway through its own. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aThreadThatIsLeftInTheForkFindsItsOwnWayBack(int stops) throws Exception {
        ThreadCode threads = Subject.CODE.threads();
        assertUndisturbedBy(
                "abandoned",
                pid -> untilDone(pid, () -> {
                    Tracee thread = Tracee.interrupt(pid);
                    thread.await();
                    long[] registers = thread.registers();
                    if (threads.isInCall(registers, thread)) {
                        return false;
                    }
                    try (ProcessMemory memory = new ProcessMemory(pid)) {
                        long room = Room.of(memory, Mapping.of(pid), ThreadCode.FORK_BYTES);
                        ThreadCode.Fork fork = threads.fork(room, registers, List.of(), thread.blocked(), 0);
                        thread.followClones(false);
                        memory.write(room, fork.code());
                        thread.set(threads.at(registers, fork.entry()));
                        thread.block(-1);
                    }
                    for (int stop = 0; stop < stops && stop < 3; stop++) {
                        if (thread.toNextCall() == Tracee.Stop.CLONE && stops == 4) {
                            Tracee helper = thread.cloned();
                            helper.toNextCall();
                            assertThat(helper.toNextCall()).isEqualTo(Tracee.Stop.CLONE);
                        }
                    }
                    return true;
                }));
    }

    @Test
    void noCopyOutlivesItsTracer() throws Exception {
        assertUndisturbedBy("watch", pid -> {
            try (Copies all = new Copies()) {
                Forking forking = new Forking(Subject.CODE.threads(), all);
                untilDone(pid, () -> {
                    Optional<Copy> copy = forking.copy(forking.plan(pid), () -> {});
                    if (copy.isPresent()) {
                        copy.get().isolate();
                        copy.get().fork();
                        assertThat(new Subject(program, folder).processes()).hasSize(3);
                    }
                    return copy.isPresent();
                });
            }
        });
    }

    @Test
    void manyForksAmidSignalsChangeNothing() throws Exception {
        assertUndisturbedBy("signalled", pid -> {
            try (Copies all = new Copies()) {
                Forking forking = new Forking(Subject.CODE.threads(), all);
                for (int made = 0; made < 60; ) {
                    Optional<Copy> copy = forking.copy(forking.plan(pid), () -> {});
                    if (copy.isPresent()) {
                        long alive = System.nanoTime();
                        copy.get().close();
                        assertThat(all.had(copy.get().id(), alive)).isTrue();
                        assertThat(all.had(copy.get().id(), System.nanoTime())).isFalse();
                        made++;
                    }
                    Thread.sleep(1);
                }
            }
        });
    }
}
