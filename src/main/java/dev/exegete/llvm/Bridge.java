package dev.exegete.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.failure.Shutdown;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Owns the bridge process. When a request kills it, that request fails and the next starts another. */
final class Bridge implements AutoCloseable {
    /** In the order of the handlers in {@code main.cpp}. */
    enum Call {
        HOST(0),
        OPEN(1),
        DESCRIBE(2),
        MNEMONICS(3),
        SCHEDULE(4),
        ENCODE(5),
        DECODE(6),
        ASSEMBLE(7),
        SIMULATE(8),
        RESOURCES(9),
        ROUND_TRIP(10),
        DISASSEMBLE(11),
        CPUS(12),
        CENSUS(13),
        PIPELINE(14),
        BINARY(15),
        BRANCHES(16),
        DEMANGLE(17),
        SOURCES(18),
        UNWIND(19),
        CLASS_TABLES(20),
        SETTINGS(21),
        IDIOMS(22),
        AMENDED(23),
        SHARING(24),
        IDENTIFY(25),
        MEMBERS(26);

        private final int number;

        Call(int number) {
            this.number = number;
        }
    }

    private static final int HEADER_BYTES = 16;
    private static final int KILLED_BY_ALARM = 128 + 14;
    private static final int KILLED_BY_WORK_LIMIT = 128 + 27;

    private final Path program;
    private @Nullable Process process;
    private Wire.@Nullable Out opening;

    Bridge(Path program) {
        this.program = program;
    }

    Path program() {
        return program;
    }

    synchronized Wire.In call(Call call, Wire.Out request) {
        Process running = process;
        if (running == null) {
            running = start();
            process = running;
            if (opening != null) {
                exchange(running, Call.OPEN, opening);
            }
        }
        if (call == Call.OPEN) {
            opening = request;
        }
        return exchange(running, call, request);
    }

    private Process start() {
        try {
            return new ProcessBuilder(program.toString()).start();
        } catch (IOException e) {
            throw new EnvironmentException("cannot start the LLVM bridge: " + Causes.of(e), e);
        }
    }

    private Wire.In exchange(Process running, Call call, Wire.Out request) {
        try {
            running.getOutputStream()
                    .write(new Wire.Out()
                            .number(call.number)
                            .bytes(request.toArray())
                            .toArray());
            running.getOutputStream().flush();
            Wire.In header = new Wire.In(read(running, HEADER_BYTES));
            boolean refused = header.flag();
            byte[] body = read(running, header.integer());
            // LLVM's warnings are of no use to the caller, and would in time fill the pipe.
            running.getErrorStream().readNBytes(running.getErrorStream().available());
            if (refused) {
                throw new LlvmException(new String(body, UTF_8), 0);
            }
            return new Wire.In(body);
        } catch (IOException e) {
            process = null;
            throw new LlvmException(lastWords(running), 0);
        }
    }

    private static byte[] read(Process running, int size) throws IOException {
        byte[] bytes = running.getInputStream().readNBytes(size);
        if (bytes.length < size) {
            throw new EOFException();
        }
        return bytes;
    }

    private static String lastWords(Process dead) {
        try (BufferedReader errors = dead.errorReader(UTF_8)) {
            String said = errors.lines().findFirst().orElse("");
            int status = reap(dead);
            Shutdown.afterChildExit(status);
            if (status == KILLED_BY_WORK_LIMIT) {
                return "it expands past the limit, which is what LLVM assembles in 0.8 s, and 1 s more for each MB of text";
            }
            if (status == KILLED_BY_ALARM) {
                return "LLVM took more than 5 seconds";
            }
            if (said.contains("bad_alloc") || said.contains("out of memory") || said.contains("terminate called")) {
                return "LLVM needed more memory than it may have";
            }
            return said.isEmpty() ? "LLVM crashed with status " + status : said;
        } catch (IOException | UncheckedIOException e) {
            return "LLVM crashed";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "interrupted";
        } finally {
            dead.destroyForcibly();
        }
    }

    /** Waits on this thread, since {@code onExit} needs one of the common pool, which the caller may be holding. */
    private static int reap(Process ending) {
        try {
            return ending.waitFor();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return -1;
        }
    }

    @Override
    public synchronized void close() {
        if (process != null) {
            reap(process.destroyForcibly());
            process = null;
        }
    }
}
