package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.measurement.Result;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Keeps the results that are read in a temporary file, so that a RUN file of any size takes little memory. */
public final class Spool implements AutoCloseable {
    /** A result, which is read again whenever it is asked for. */
    public record Entry(String key, int worth, Supplier<Result> loader) {
        public Result load() {
            return loader.get();
        }
    }

    /** Files up to this size need no temporary one. */
    private static final int HELD_CHARACTERS = 4 << 20;

    private @Nullable FileChannel channel;
    private long held;
    private long end;

    /** {@code parser} makes the result of its line again. */
    Entry keep(Result result, String line, Function<String, Result> parser) {
        held += line.length();
        if (held <= HELD_CHARACTERS) {
            return new Entry(result.key(), result.worth(), () -> result);
        }
        ByteBuffer bytes = ByteBuffer.wrap(line.getBytes(UTF_8));
        long start = end;
        int length = bytes.remaining();
        try {
            if (channel == null) {
                // The open file outlives its name.
                try (Scratch file = Scratch.file(Scratch.TMPDIR, Scratch.PRIVATE)) {
                    channel = FileChannel.open(file.path(), StandardOpenOption.READ, StandardOpenOption.WRITE);
                }
            }
            while (bytes.hasRemaining()) {
                end += channel.write(bytes, end);
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return new Entry(result.key(), result.worth(), () -> parser.apply(line(start, length)));
    }

    private String line(long start, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        try {
            IOUtils.readFully(requireNonNull(channel).position(start), bytes);
        } catch (IOException e) {
            throw failure(e);
        }
        return new String(bytes.array(), UTF_8);
    }

    private static EnvironmentException failure(IOException cause) {
        return new EnvironmentException(
                "cannot use a temporary file in " + Scratch.TMPDIR + ": " + Causes.of(cause)
                        + "; set TMPDIR to another folder",
                cause);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(channel);
    }
}
