package dev.exegete.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;

/** One connection to a machine. Its first session is a shell that answers questions, and ends the connection when its input does. */
final class SshConnection implements AutoCloseable {
    /** Starts each line that is meant for Exegete; a login script may print others. */
    static final String MARK = "@exegete ";

    /** sshd allows ten by default. One is the shell, and one may still be closing. */
    private static final int MOST_SESSIONS = 8;

    private static final int LONGEST_ANSWER = 16 << 20;

    private final SshCommand command;
    private final ProcessSupervisor keeper;
    private final Path socket;
    private final Process master;
    private final List<Process> sessions = new ArrayList<>();

    SshConnection(SshCommand command, ProcessSupervisor keeper, Path socket) {
        this.command = command;
        this.keeper = keeper;
        this.socket = socket;
        List<String> words = new ArrayList<>(List.of(command.program()));
        words.addAll(List.of("-o", "ControlMaster=yes", "-o", "ControlPath=" + socket, "-o", "ControlPersist=no"));
        words.addAll(command.options());
        words.addAll(List.of("-o", "ServerAliveInterval=5", "-T", command.destination(), "sh"));
        master = spawn(words);
    }

    /** The answer to its first question. There is no deadline, since ssh may be asking for a password. */
    List<String> greet(String line) {
        return ask(line)
                .orElseThrow(() -> new EnvironmentException("cannot reach " + command.destination() + " with ssh: "
                        + ProcessSupervisor.lastWords(master).orElse("it does not start a shell")));
    }

    boolean answers() {
        Future<?> watchdog = keeper.watch(master);
        try {
            return ask(":").isPresent();
        } finally {
            watchdog.cancel(false);
        }
    }

    /** Another shell, unless it has as many as a server allows. */
    Optional<Process> session() {
        sessions.removeIf(session -> !session.isAlive());
        if (sessions.size() >= MOST_SESSIONS) {
            return Optional.empty();
        }
        // Should the connection be gone, the proxy keeps ssh from making another.
        sessions.add(spawn(List.of(
                command.program(),
                "-F",
                "/dev/null",
                "-S",
                socket.toString(),
                "-o",
                "ProxyCommand=false",
                "-T",
                "shared",
                "sh")));
        return Optional.of(sessions.getLast());
    }

    private Process spawn(List<String> words) {
        try {
            return keeper.start(new ProcessBuilder(words));
        } catch (IOException e) {
            throw new EnvironmentException(Causes.of(e), e);
        }
    }

    /** The lines that a shell command prints, unless the shell has gone. */
    private Optional<List<String>> ask(String line) {
        try {
            send(master, (line + "; echo; echo '" + MARK + "end'\n").getBytes(UTF_8));
            return Optional.of(answer(master));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static void send(Process shell, byte[] bytes) throws IOException {
        shell.getOutputStream().write(bytes);
        shell.getOutputStream().flush();
    }

    static List<String> answer(Process shell) throws IOException {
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
    }
}
