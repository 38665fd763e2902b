package dev.exegete.profile.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Processes;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.linux.ThreadSample;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A copy reaches a few real samples, too few to show that its states do not repeat, and then ends in one way or another. */
class CountingTest {
    private static final int REAL = 5;

    @TempDir
    static Path built;

    private static String program;

    @TempDir
    Path folder;

    @BeforeAll
    static void compile() {
        program = Subject.compile(built);
    }

    /** The samples at the commonest place, of which all but the first few have a stack pointer that no copy will have. */
    private static List<ThreadSample> spoilt(List<ThreadSample> samples) {
        SampledRegisters layout = Subject.CODE.sampled();
        List<ThreadSample> alike = samples.stream()
                .collect(Collectors.groupingBy(sample -> sample.registers().get(layout.programCounter())))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElseThrow();
        List<ThreadSample> result = new ArrayList<>(alike.subList(0, Math.min(REAL, alike.size())));
        List<Long> never = new ArrayList<>(result.getFirst().registers());
        never.set(layout.stackPointer(), 0L);
        result.addAll(Collections.nCopies(Window.SAMPLES, new ThreadSample(0, 0, 0, never, Bytes.EMPTY)));
        return result;
    }

    /** How many of some windows give counts. Each is taken on a thread of its own. */
    private int counted(String part, int most) throws Exception {
        Subject subject = new Subject(program, folder);
        Process shell = Processes.start(new ProcessBuilder(subject.inShell(part)));
        int counted = 0;
        try (Copies all = new Copies()) {
            assertThat(Processes.eventually(() -> Files.exists(folder.resolve("report"))))
                    .isTrue();
            int pid = (int) shell.children().findFirst().orElseThrow().pid();
            Forking forking = new Forking(Subject.CODE.threads(), all);
            for (int windows = 0; windows < most && counted == 0 && shell.isAlive(); ) {
                FutureTask<Optional<Counts>> task = new FutureTask<>(() -> count(pid, forking));
                Thread.ofPlatform().start(task).join();
                windows += task.get().isPresent() ? 1 : 0;
                counted += task.get().filter(own -> !own.stretches().isEmpty()).isPresent() ? 1 : 0;
            }
        } finally {
            subject.stop();
        }
        subject.assertUndisturbed(shell.waitFor());
        return counted;
    }

    private static Optional<Counts> count(int pid, Forking forking) throws IOException {
        try (OpenFiles files = new OpenFiles()) {
            Optional<Window> taken = Window.take(pid, pid, files, forking, Subject.CODE.sampled());
            if (taken.isEmpty()) {
                return Optional.empty();
            }
            try (Window window = taken.get()) {
                if (window.samples().size() < Window.SAMPLES) {
                    return Optional.empty();
                }
                window.copy().isolate();
                var changed = new Window(window.copy(), files, spoilt(window.samples()), 0, 0);
                return Optional.of(Counting.of(window.copy(), Subject.CODE, changed));
            }
        }
    }

    @Test
    void aSystemCallShowsThatStatesDoNotRepeat() throws Exception {
        assertThat(counted("nest", 100)).isOne();
    }

    @Test
    void aFaultDoesNot() throws Exception {
        assertThat(counted("share-seldom", 6)).isZero();
    }
}
