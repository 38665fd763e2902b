package dev.exegete.format;

import dev.exegete.failure.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.IOFunction;

/** Something to read, and its name for messages. */
public record Source(String name, Opener opener) {
    @FunctionalInterface
    public interface Opener {
        InputStream open() throws IOException;
    }

    /** What a reader makes of the bytes. A failure to read them is bad input. */
    public <T> T read(IOFunction<InputStream, T> reader) {
        try (InputStream in = opener.open()) {
            return reader.apply(in);
        } catch (IOException e) {
            throw BadInputException.cannot("read", Path.of(name), e);
        }
    }

    public static Source of(Path file) {
        return new Source(file.toString(), () -> Files.newInputStream(file));
    }
}
