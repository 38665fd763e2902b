package dev.exegete.run;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Program;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Starts programs, directly or behind a command such as an emulator. */
public final class Runner implements AutoCloseable {
    private final List<String> command;

    /**
     * Starts every child and enforces every deadline. Linux kills a child when the thread that started it ends, not
     * the process, so that thread has to last.
     */
    private final ScheduledThreadPoolExecutor keeper = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("child keeper").factory());

    /** With an empty command, programs run directly. */
    public Runner(List<String> command) {
        this.command = List.copyOf(command);
        keeper.setRemoveOnCancelPolicy(true);
    }

    public boolean isDirect() {
        return command.isEmpty();
    }

    /** Starts the program and sends it its first script. Its file is gone by the time that this returns. */
    public Child start(Program program, Script first, Consumer<Reply> check) {
        Path file = Path.of(
                System.getenv().getOrDefault("TMPDIR", "/tmp"),
                "exegete-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        try {
            Child child = new Child(
                    CompletableFuture.supplyAsync(() -> spawn(program, file), keeper)
                            .join(),
                    keeper);
            try {
                check.accept(child.exchange(first));
                return child;
            } catch (Child.Lost e) {
                throw new EnvironmentException(
                        (isDirect() ? "the measuring program" : "the runner '" + String.join(" ", command) + "'")
                                + " did not start: " + e.getMessage(),
                        e);
            } catch (RuntimeException e) {
                child.close();
                throw e;
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof EnvironmentException cause ? cause : e;
        } finally {
            file.toFile().delete();
        }
    }

    private Process spawn(Program program, Path file) {
        try {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Files.write(file, program.elf().toArray());
        } catch (IOException e) {
            throw new EnvironmentException(
                    "cannot write a program to " + file.getParent() + ": " + Causes.of(e)
                            + "; set TMPDIR to another folder",
                    e);
        }
        List<String> words = new ArrayList<>(command);
        words.add(file.toString());
        ProcessBuilder builder = new ProcessBuilder(words);
        if (isDirect()) {
            builder.environment().clear();
        }
        try {
            return builder.start();
        } catch (IOException e) {
            String advice = isDirect() ? "; if its folder is mounted noexec, set TMPDIR to another" : "";
            throw new EnvironmentException(Causes.of(e) + advice, e);
        }
    }

    @Override
    public void close() {
        keeper.shutdownNow();
    }
}
