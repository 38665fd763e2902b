package dev.exegete.run;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.Scratch;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** This machine. A program lies in a temporary file until it has started. */
record LocalSite(ProcessSupervisor keeper) implements Site {

    @Override
    public Started start(Bytes elf, List<String> prefix) {
        try {
            Scratch file = Scratch.file(Scratch.TMPDIR, Scratch.PRIVATE);
            try {
                return new Started(spawn(elf, file.path(), prefix), file::close);
            } catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            throw new EnvironmentException(
                    "cannot write a program to " + Scratch.TMPDIR + ": " + Causes.of(e)
                            + "; set TMPDIR to another folder",
                    e);
        }
    }

    /** One at a time: a process that starts while a file is being written inherits it for a moment, and it cannot run then. */
    private synchronized Process spawn(Bytes elf, Path file, List<String> prefix) throws IOException {
        Files.write(file, elf.toArray(), StandardOpenOption.WRITE);
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(prefix.stream(), Stream.of(file.toString())).toList());
        if (prefix.isEmpty()) {
            builder.environment().clear();
        }
        try {
            return keeper.start(builder);
        } catch (IOException e) {
            String advice = prefix.isEmpty() ? "; if its folder is mounted noexec, set TMPDIR to another" : "";
            throw new EnvironmentException(Causes.of(e) + advice, e);
        }
    }

    @Override
    public Cpus cpus() {
        return Cpus.LOCAL;
    }

    @Override
    public void checkReachable() {}

    @Override
    public void close() {}
}
