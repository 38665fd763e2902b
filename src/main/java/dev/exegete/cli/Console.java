package dev.exegete.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.engine.Settings;
import dev.exegete.format.Source;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What a command may know of the process that it runs in.
 *
 * @param interactive whether {@code err} is a terminal
 */
public record Console(InputStream in, PrintWriter out, PrintWriter err, boolean interactive, Path bridge, Path cache) {
    public static Console ofProcess() {

        return new Console(
                System.in,
                new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8),
                new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                isTerminal(),
                Path.of(System.getProperty("exegete.bridge", "bridge")),
                Settings.usualCache());
    }

    /** The JDK can tell this of stdin and stdout only. */
    private static boolean isTerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return false;
        }
    }

    /** A file, or stdin for "-". */
    public Source source(String file) {
        return new Source(file, () -> file.equals("-") ? in : Files.newInputStream(Path.of(file)));
    }

    /** The same for code, whose results name standard input "stdin". */
    List<Source> sources(List<String> files) {
        return files.stream()
                .map(file -> new Source(
                        file.equals("-") ? "stdin" : file, source(file).opener()))
                .toList();
    }

    public void warn(String message) {
        err.println("exegete: " + message);
    }

    /** Whether output has failed for a reason other than that its reader has seen enough. */
    public boolean lostOutput() {
        return out.checkError() && !isPipe();
    }

    private static boolean isPipe() {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
            return target.startsWith("pipe:") || target.startsWith("socket:");
        } catch (IOException e) {
            return false;
        }
    }
}
