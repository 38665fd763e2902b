package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.Scratch;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * A machine behind ssh, which needs only a shell and its usual utilities.
 *
 * <p>Each program is a session of a connection. Another connection is made only when all are full.
 */
final class SshSite implements Site {
    private static final String MARK = SshConnection.MARK;

    private final SshCommand command;
    private final ProcessSupervisor keeper;
    private final Scratch folder;
    private final List<SshConnection> connections = new CopyOnWriteArrayList<>();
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
        List<String> answer = connect("for f in " + Cpus.FILES + "; do [ -r $f ] && echo \"" + MARK
                + "$f\" && cat $f; done; echo '" + MARK + "uname'; uname -m");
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

    private List<String> connect(String firstQuestion) {
        var connection = new SshConnection(command, keeper, folder.path().resolve("ssh" + connections.size()));
        List<String> answer = connection.greet(firstQuestion);
        connections.add(connection);
        return answer;
    }

    private synchronized Process session() {
        for (SshConnection connection : connections) {
            Optional<Process> session = connection.session();
            if (session.isPresent()) {
                return session.get();
            }
        }
        connect(":");
        return connections.getLast().session().orElseThrow();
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
        Process session = session();
        String file = "${TMPDIR:-/tmp}/exegete-"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        String behind = prefix.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "' ")
                .collect(Collectors.joining());
        Future<?> watchdog = keeper.watch(session);
        try {
            SshConnection.send(
                    session,
                    ("f=" + file
                                    + "; umask 077; set -C; ulimit -c 0; exec 8>\"$f\" 9<\"$f\"; chmod 700 \"$f\"; rm \"$f\"; echo; echo '"
                                    + MARK + "end'; head -c " + elf.size() + " >&8 || exit; exec 8>&-; echo '" + MARK
                                    + "end'; exec " + (prefix.isEmpty() ? "env -i " : behind) + "/proc/self/fd/9\n")
                            .getBytes(UTF_8));
            // Each side waits for the other, since the shell and head may read ahead.
            SshConnection.answer(session);
            SshConnection.send(session, elf.toArray());
            SshConnection.answer(session);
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
        if (!connections.stream().allMatch(SshConnection::answers)) {
            throw new EnvironmentException("the connection to " + command.destination()
                    + " was lost; results so far are saved if -o was given, and --resume goes on from there");
        }
    }

    @Override
    public void close() {
        connections.forEach(SshConnection::close);
        folder.close();
    }
}
