package dev.exegete.run;

import dev.exegete.failure.EnvironmentException;
import dev.exegete.llvm.Bytes;
import java.util.List;

/** A machine on which programs can be started. */
interface Site extends AutoCloseable {
    /** A program that was started, and what to do once it has first answered or failed to. */
    record Started(Process process, Runnable cleanUp) {}

    /** {@code prefix} is a command to run it behind, or nothing. */
    Started start(Bytes elf, List<String> prefix);

    Cpus cpus();

    /** Throws {@link EnvironmentException} if the machine can no longer be reached. */
    void checkReachable();

    @Override
    void close();
}
