package dev.exegete.cli;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.jobs.LoopsJob;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import picocli.CommandLine;

/** Runs the command {@code loops} on a job that a test has wired. */
public final class LoopsOnJob {
    private LoopsOnJob() {}

    public static Processes.Done run(LoopsJob job, Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        var command = new LoopsCommand(new Console(
                InputStream.nullInputStream(),
                new PrintWriter(out),
                new PrintWriter(err),
                false,
                Fixtures.BRIDGE,
                Fixtures.CACHE));
        new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .parseArgs(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        int code = command.measure(job, command.output.run(false)).getAsInt();
        return new Processes.Done(code, out.toString(), err.toString());
    }
}
