package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.EnvironmentException;
import java.io.IOException;
import java.io.Writer;
import java.util.Optional;

/** The machine's C compiler, optimising for this CPU. */
public final class CCompiler {
    private CCompiler() {}

    /** The text that a stage such as -E or -S gives, or empty if the compiler rejects the source. */
    public static Optional<String> output(String source, String stage) {
        String compiler = System.getenv().getOrDefault("CC", "cc");
        try {
            Process process = new ProcessBuilder(
                            compiler, "-x", "c", "-O2", "-march=native", "-fno-stack-protector", stage, "-o", "-", "-")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try (Writer in = process.outputWriter(UTF_8)) {
                in.write(source);
            }
            String out = process.inputReader(UTF_8).readAllAsString();
            return process.onExit().join().exitValue() == 0 ? Optional.of(out) : Optional.empty();
        } catch (IOException e) {
            throw new EnvironmentException(
                    "an intrinsic takes a C compiler, and " + compiler
                            + " cannot be run; install one, or name it in CC",
                    e);
        }
    }
}
