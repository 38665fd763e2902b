package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.Scratch;
import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * A machine behind ssh, which needs only a shell and its usual utilities.
 *
 * <p>One connection carries everything. Its first session is a shell that describes the machine and answers pings, and
 * ends the connection when its input does. Each program is one more session.
 */
final class SshSite implements Site {
    /** Starts each line that is meant for Exegete; a login script may print others. */
    private static final String MARK = "@exegete ";

    private static final int LONGEST_ANSWER = 16 << 20;

    private final SshCommand command;
    private final ProcessSupervisor keeper;
    private final Scratch folder;
    private final Path socket;
    private final Process master;
    private final Cpus cpus;
    private final String architecture;

    SshSite(SshCommand command, ProcessSupervisor keeper) {
        this.command = command;
        this.keeper = keeper;
        try {
            folder = Scratch.folder(Scratch.FOR_SOCKETS, Scratch.PRIVATE);
        } catch (IOException e) {
            throw new EnvironmentException("cannot create a folder for ssh's socket: " + Causes.of(e), e);
        }
        socket = folder.path().resolve("ssh");
        List<String> words = new ArrayList<>(List.of(command.program()));
        words.addAll(List.of("-o", "ControlMaster=yes", "-o", "ControlPath=" + socket, "-o", "ControlPersist=no"));
        words.addAll(command.options());
        words.addAll(List.of("-o", "ServerAliveInterval=5", "-T", command.destination(), "sh"));
        master = spawn(words);
        // There is no deadline, since ssh may be asking for a password.
        List<String> answer = ask(
                        master,
                        "for f in " + Cpus.FILES + "; do [ -r $f ] && echo \"" + MARK + "$f\" && cat $f; done; echo '"
                                + MARK + "uname'; uname -m")
                .orElseThrow(() -> new EnvironmentException("cannot reach " + command.destination() + " with ssh: "
                        + ProcessSupervisor.lastWords(master).orElse("it does not start a shell")));
        Map<String, List<String>> files = new HashMap<>();
        List<String> current = new ArrayList<>();
        for (String line : answer) {
            if (line.startsWith(MARK)) {
                current = new ArrayList<>();
                files.put(line.substring(MARK.length()), current);
            } else {
                current.add(line);
            }
        }
        cpus = new Cpus(SystemFiles.of(files));
        architecture = String.join("", files.getOrDefault("uname", List.of()));
    }

    /** What {@code uname -m} says there. */
    String architecture() {
        return architecture;
    }

    @Override
    public Cpus cpus() {
        return cpus;
    }

    /** The file loses its name before it has any content, so nothing is left wherever the connection is cut. */
    @Override
    public Started start(Bytes elf, List<String> prefix) {
        // Should the connection be gone, the proxy keeps ssh from making another.
        String path = socket.toString();
        Process session = spawn(List.of(
                command.program(), "-F", "/dev/null", "-S", path, "-o", "ProxyCommand=false", "-T", "shared", "sh"));
        String file = "${TMPDIR:-/tmp}/exegete-"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        String behind = prefix.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "' ")
                .collect(Collectors.joining());
        Future<?> watchdog = keeper.watch(session);
        try {
            send(
                    session,
                    ("f=" + file
                                    + "; umask 077; set -C; ulimit -c 0; exec 8>\"$f\" 9<\"$f\"; chmod 700 \"$f\"; rm \"$f\"; echo; echo '"
                                    + MARK + "end'; head -c " + elf.size() + " >&8 || exit; exec 8>&-; echo '" + MARK
                                    + "end'; exec " + (prefix.isEmpty() ? "env -i " : behind) + "/proc/self/fd/9\n")
                            .getBytes(UTF_8));
            // Each side waits for the other, since the shell and head may read ahead.
            answer(session);
            send(session, elf.toArray());
            answer(session);
            return new Started(session, () -> {});
        } catch (IOException e) {
            String ending = ProcessSupervisor.lastWords(session).orElse("it stopped answering");
            checkReachable();
            throw new EnvironmentException("cannot copy a program to " + command.destination() + ": " + ending, e);
        } finally {
            watchdog.cancel(false);
        }
    }

    @Override
    public synchronized void checkReachable() {
        Future<?> watchdog = keeper.watch(master);
        try {
            if (ask(master, ":").isEmpty()) {
                throw new EnvironmentException("the connection to " + command.destination()
                        + " was lost; results so far are saved if -o was given, and --resume goes on from there");
            }
        } finally {
            watchdog.cancel(false);
        }
    }

    private Process spawn(List<String> words) {
        try {
            return keeper.start(new ProcessBuilder(words));
        } catch (IOException e) {
            throw new EnvironmentException(Causes.of(e), e);
        }
    }

    /** The lines that a shell command prints, unless the shell has gone. */
    private static Optional<List<String>> ask(Process shell, String line) {
        try {
            send(shell, (line + "; echo; echo '" + MARK + "end'\n").getBytes(UTF_8));
            return Optional.of(answer(shell));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static void send(Process shell, byte[] bytes) throws IOException {
        shell.getOutputStream().write(bytes);
        shell.getOutputStream().flush();
    }

    private static List<String> answer(Process shell) throws IOException {
        List<String> lines = new ArrayList<>();
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int count = 0; count < LONGEST_ANSWER; count++) {
            int next = shell.getInputStream().read();
            if (next < 0) {
                break;
            }
            if (next != '\n') {
                line.write(next);
            } else if (line.toString(UTF_8).equals(MARK + "end")) {
                return lines;
            } else {
                lines.add(line.toString(UTF_8));
                line.reset();
            }
        }
        throw new EOFException();
    }

    @Override
    public void close() {
        master.destroy();
        ProcessSupervisor.lastWords(master);
        folder.close();
    }
}
