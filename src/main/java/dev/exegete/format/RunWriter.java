package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.failure.Shutdown;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Result;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * Appends results to a RUN file as they arrive, each as one write, and keeps other writers out. A file that it replaces stays
 * whole until {@link #finish}.
 */
public final class RunWriter implements AutoCloseable {
    private final Path file;
    private final GrowingFile growing;
    private final FileChannel channel;

    /** Holds the lock on the file that is to be replaced. */
    private @Nullable FileChannel earlier;

    private OutputStream out;
    private Header header;

    private RunWriter(Path file, GrowingFile growing, FileChannel channel, Header header) throws IOException {
        this.file = file;
        this.growing = growing;
        this.channel = channel;
        this.out = packed(file, channel);
        this.header = header;
    }

    private static OutputStream packed(Path file, FileChannel channel) throws IOException {
        return Compression.of(file).packing(new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16));
    }

    /** Starts a new file. One that exists is replaced only if {@code overwrite} says so. */
    public static RunWriter create(Path file, Header header, boolean overwrite) {
        refuseToReplace(file, header.command(), overwrite);
        return guarding(file, GrowingFile.replacing(file), growing -> start(file, growing, header));
    }

    private static RunWriter start(Path file, GrowingFile growing, Header header) throws IOException {
        return open(
                file, growing.current(), EnumSet.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE), channel -> {
                    RunWriter writer = new RunWriter(file, growing, channel, header);
                    writer.restart(header);
                    return writer;
                });
    }

    /**
     * Goes on with a file, after handing over each result that it holds. A line that was cut off is removed.
     *
     * @param present describes this machine; a file from one that differs is refused
     */
    public static RunWriter resume(Path file, Header present, Consumer<Result> each) {
        return guarding(file, GrowingFile.resuming(file), growing -> {
            if (holdsNothing(growing.current())) {
                return start(file, growing, present);
            }
            // Closing any other descriptor of the file would drop the lock, so it is read through this one.
            var options = EnumSet.of(StandardOpenOption.READ, StandardOpenOption.WRITE);
            return open(file, growing.current(), options, channel -> resume(file, growing, channel, present, each));
        });
    }

    private static RunWriter resume(
            Path file, GrowingFile growing, FileChannel channel, Header present, Consumer<Result> each)
            throws IOException {
        if (Compression.of(file) != Compression.NONE
                || Compression.of(new BufferedInputStream(Channels.newInputStream(channel))) != Compression.NONE
                // Both UTF-16 marks start with a byte that UTF-8 never has.
                || Byte.toUnsignedInt(byteAt(channel, 0)) >= 0xfe) {
            return rewritten(file, growing, channel.position(0), present, each);
        }
        RunReader.Summary found = RunReader.scan(
                file, Channels.newInputStream(channel.position(0)), stored -> checkAlike(file, stored, present), each);
        if (found.cutLine().isPresent()) {
            channel.truncate(startOfLastLine(channel));
        }
        channel.position(channel.size());
        if (byteAt(channel, channel.size() - 1) != '\n') {
            channel.write(ByteBuffer.wrap(new byte[] {'\n'}));
        }
        return new RunWriter(file, growing, channel, found.header());
    }

    /** A stream that cannot be added to, such as a compressed one that was cut off, gives its results to a new one. */
    private static RunWriter rewritten(
            Path file, GrowingFile growing, FileChannel old, Header present, Consumer<Result> each) throws IOException {
        Path place = growing.current().toRealPath();
        try (old;
                Scratch draft = Scratch.file(OutputFile.folderOf(place))) {
            return open(file, draft.path(), EnumSet.of(StandardOpenOption.WRITE), channel -> {
                RunWriter writer = new RunWriter(file, growing, channel, present);
                RunReader.scan(
                        file,
                        Channels.newInputStream(old),
                        stored -> {
                            checkAlike(file, stored, present);
                            writer.restart(stored);
                        },
                        each.andThen(writer::add));
                OutputFile.replace(place, draft.path());
                return writer;
            });
        }
    }

    /** Locks the file that a writer is to replace, before the writer is opened. */
    private static RunWriter guarding(Path file, GrowingFile growing, IOFunction<GrowingFile, RunWriter> opener) {
        try {

            return !growing.isBeside()
                    ? opener.apply(growing)
                    : open(file, growing.place(), EnumSet.of(StandardOpenOption.WRITE), earlier -> {
                        RunWriter writer = opener.apply(growing);
                        writer.earlier = earlier;
                        return writer;
                    });
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
    }

    /** Writes a run that is already whole, such that a failure leaves an earlier file as it was. */
    public static void writeWhole(Path file, SpooledRun run, boolean overwrite) {
        refuseToReplace(file, "merge", overwrite);
        try (FileChannel earlier =
                OutputFile.holdsData(file) ? FileChannel.open(file, StandardOpenOption.WRITE) : null) {
            if (earlier != null) {
                lock(file, earlier);
            }
            OutputFile.write(file, out -> {
                out.write(Json.of(run.header()) + "\n");
                for (Spool.Entry entry : run.entries().values()) {
                    out.write(Json.of(entry.load()) + "\n");
                }
            });
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
    }

    private static void lock(Path name, FileChannel channel) throws IOException {
        if (channel.tryLock() == null) {
            throw new BadInputException(name + " is being written by another process");
        }
    }

    public static void refuseToReplace(Path file, String command, boolean overwrite) {
        if (!overwrite && OutputFile.holdsData(file)) {
            boolean resumable = List.of("sweep", "blocks", "ports").contains(command);
            throw new BadInputException(file + " exists; pass " + (resumable ? "--resume to go on with it, or " : "")
                    + "--force to replace it");
        }
    }

    private static void checkAlike(Path file, Header stored, Header present) {
        if (!stored.command().equals(present.command())) {
            throw new BadInputException(
                    "cannot resume " + file + ": it was written by 'exegete " + stored.command() + "'");
        }
        Optional<String> difference = stored.difference(present);
        if (difference.isPresent() || stored.seed() != present.seed()) {
            throw new BadInputException("cannot resume " + file + ": it comes from "
                    + difference.orElse("another --seed (" + stored.seed() + ", not " + present.seed() + ")"));
        }
    }

    /** Whether the file is missing, or was cut off before the end of its header. */
    private static boolean holdsNothing(Path file) {
        ByteArrayOutputStream read = new ByteArrayOutputStream();
        String end = "}";
        try (InputStream in = Files.newInputStream(file)) {
            IOUtils.copyLarge(Compression.unpacked(in), read, 0, 1 << 16);
        } catch (NoSuchFileException e) {
            return true;
        } catch (EOFException e) {
            end = "\n";
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
        String start = read.toString(UTF_8);
        String opening = "{\"format\":";
        return opening.startsWith(start) || (start.startsWith(opening) && !start.contains(end));
    }

    private static long startOfLastLine(FileChannel channel) throws IOException {
        long at = channel.size();
        while (Character.isWhitespace(byteAt(channel, at - 1))) {
            at--;
        }
        while (byteAt(channel, at - 1) != '\n' && byteAt(channel, at - 1) != '\r') {
            at--;
        }
        return at;
    }

    private static byte byteAt(FileChannel channel, long position) throws IOException {
        ByteBuffer one = ByteBuffer.allocate(1);
        channel.read(one, position);
        return one.get(0);
    }

    private static RunWriter open(
            Path name, Path file, Set<StandardOpenOption> options, IOFunction<FileChannel, RunWriter> opener)
            throws IOException {
        FileChannel channel = FileChannel.open(file, options);
        try {
            if (Files.isRegularFile(file)) {
                lock(name, channel);
            }
            return opener.apply(channel);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Empties the file, and begins it with this header. */
    public synchronized void restart(Header newHeader) {
        try {
            if (channel.size() > 0) {
                out = packed(file, channel.truncate(0));
            }
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
        header = newHeader;
        write(header);
    }

    /** The header that the file has. */
    public synchronized Header header() {
        return header;
    }

    public void add(Result result) {
        write(result);
    }

    private synchronized void write(Object line) {
        Shutdown.refuseIfBegun();
        try {
            out.write((Json.of(line) + "\n").getBytes(UTF_8));
            out.flush();
        } catch (IOException e) {
            IOUtils.closeQuietly(channel); // Another line behind half of this one would damage the file.
            throw new EnvironmentException(
                    "cannot write " + file + ": " + Causes.of(e) + "; the results before this one are saved"
                            + (growing.isBeside() ? " in " + growing.current() : ""),
                    e);
        }
    }

    /** Says that all results are there, so that the file may replace an earlier one. */
    public synchronized void finish() {
        try {
            out.close();
            growing.finish();
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
    }

    @Override
    public synchronized void close() {
        try (channel;
                FileChannel _ = earlier) {
            if (channel.isOpen()) {
                out.close();
            }
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
    }
}
