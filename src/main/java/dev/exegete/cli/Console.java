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
import java.util.stream.Stream;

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
                leadsTo(2, "/dev/pts/", "/dev/tty"),
                Path.of(System.getProperty("exegete.bridge", "bridge")),
                Settings.usualCache());
    }

    /** Whether the name of what a descriptor is open on starts so. The JDK knows terminals only on stdin and stdout. */
    private static boolean leadsTo(int descriptor, String... starts) {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return Stream.of(starts).anyMatch(target::startsWith);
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
        return out.checkError() && !leadsTo(1, "pipe:", "socket:");
    }
}
