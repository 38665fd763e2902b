package dev.exegete.engine;

import dev.exegete.benchmark.ExecutionLevel;
import dev.exegete.counters.CounterOptions;
import dev.exegete.isa.Generation;
import dev.exegete.llvm.Subtarget;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * How to reach the machine to be measured.
 *
 * @param bridge the bridge program
 * @param cache a folder for what is learned about this machine
 * @param runner a command to put in front of each program; empty to run programs directly
 * @param pin the one CPU to use; otherwise whichever is quiet
 * @param farthest where to stop, even if the machine could go on
 */
public record Settings(
        Path bridge,
        Path cache,
        Subtarget subtarget,
        List<String> runner,
        OptionalInt pin,
        long seed,
        Generation generation,
        CounterOptions counters,
        ExecutionLevel farthest) {
    public Settings(
            Path bridge,
            Path cache,
            Subtarget subtarget,
            List<String> runner,
            OptionalInt pin,
            long seed,
            Generation generation) {
        this(bridge, cache, subtarget, runner, pin, seed, generation, CounterOptions.USUAL, ExecutionLevel.TIME);
    }

    Settings with(Subtarget other) {
        return new Settings(bridge, cache, other, runner, pin, seed, generation, counters, farthest);
    }

    /** The folder that the environment names, as the launcher finds it. */
    public static Path usualCache() {
        Function<String, Optional<Path>> variable = name -> Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
        return variable.apply("EXEGETE_CACHE")
                .orElseGet(() -> variable.apply("XDG_CACHE_HOME")
                        .orElseGet(() -> variable.apply("HOME")
                                .orElse(Path.of(System.getProperty("user.home")))
                                .resolve(".cache"))
                        .resolve("exegete"));
    }
}
