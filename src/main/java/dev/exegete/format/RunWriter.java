package dev.exegete.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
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
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;

/** Appends results to a RUN file as they arrive, each as one write, and keeps other writers out. */
public final class RunWriter implements AutoCloseable {
    private final Path file;
    private final FileChannel channel;
    private final OutputStream out;
    private final Header header;

    private RunWriter(Path file, FileChannel channel, Header header) throws IOException {
        this.file = file;
        this.out = Compression.of(file).packing(new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16));
        this.channel = channel;
        this.header = header;
    }

    /** Starts a new file. One that exists is replaced only if {@code overwrite} says so. */
    public static RunWriter create(Path file, Header header, boolean overwrite) {
        refuseToReplace(file, header, overwrite);
        return open(file, EnumSet.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE), channel -> {
            if (channel.size() > 0) {
                channel.truncate(0);
            }
            RunWriter writer = new RunWriter(file, channel, header);
            writer.write(header);
            return writer;
        });
    }

    /**
     * Goes on with a file, after handing over each result that it holds. A line that was cut off is removed.
     *
     * @param present describes this machine; a file from one that differs is refused
     */
    public static RunWriter resume(Path file, Header present, Consumer<Result> each) {
        if (holdsNothing(file)) {
            return create(file, present, true);
        }
        // Closing any other descriptor of the file would drop the lock, so it is read through this one.
        return open(file, EnumSet.of(StandardOpenOption.READ, StandardOpenOption.WRITE), channel -> {
            if (Compression.of(file) != Compression.NONE
                    || Compression.of(new BufferedInputStream(Channels.newInputStream(channel))) != Compression.NONE) {
                return rewritten(file, channel.position(0), present, each);
            }
            // Both UTF-16 marks start with a byte that UTF-8 never has.
            if (Byte.toUnsignedInt(byteAt(channel, 0)) >= 0xfe) {
                throw new BadInputException(
                        "cannot resume " + file + ": it has been saved as UTF-16; save it as UTF-8");
            }
            RunReader.Summary found = RunReader.scan(
                    file,
                    Channels.newInputStream(channel.position(0)),
                    stored -> checkAlike(file, stored, present),
                    each);
            if (found.cutLine().isPresent()) {
                channel.truncate(startOfLastLine(channel));
            }
            channel.position(channel.size());
            if (byteAt(channel, channel.size() - 1) != '\n') {
                channel.write(ByteBuffer.wrap(new byte[] {'\n'}));
            }
            return new RunWriter(file, channel, found.header());
        });
    }

    /** A compressed stream that was cut off cannot be added to, so its results go into a new one, which then takes its place. */
    private static RunWriter rewritten(Path file, FileChannel old, Header present, Consumer<Result> each)
            throws IOException {
        Path place = file.toRealPath();
        Path draft = OutputFile.draft(place);
        List<RunWriter> started = new ArrayList<>();
        try (old) {
            RunReader.scan(
                    file,
                    Channels.newInputStream(old),
                    stored -> {
                        checkAlike(file, stored, present);
                        started.add(open(
                                draft,
                                EnumSet.of(StandardOpenOption.WRITE),
                                channel -> new RunWriter(file, channel, stored)));
                        started.getFirst().write(stored);
                    },
                    each.andThen(result -> started.getFirst().add(result)));
            OutputFile.replace(place, draft);
            return started.removeFirst();
        } finally {
            started.forEach(RunWriter::close);
            Files.deleteIfExists(draft);
        }
    }

    /** Writes a run that is already whole, such that a failure leaves an earlier file as it was. */
    public static void writeWhole(Path file, SpooledRun run, boolean overwrite) {
        refuseToReplace(file, run.header(), overwrite);
        OutputFile.write(file, out -> {
            out.write(Json.of(run.header()) + "\n");
            for (Spool.Entry entry : run.entries().values()) {
                out.write(Json.of(entry.load()) + "\n");
            }
        });
    }

    private static void refuseToReplace(Path file, Header header, boolean overwrite) {
        if (!overwrite && Files.isRegularFile(file) && file.toFile().length() > 0) {
            boolean resumable = List.of("sweep", "blocks", "ports").contains(header.command());
            throw new BadInputException(file + " exists; pass " + (resumable ? "--resume to go on with it, or " : "")
                    + "--force to replace it");
        }
    }

    private static void checkAlike(Path file, Header stored, Header present) {
        if (!stored.command().equals(present.command())) {
            throw new BadInputException(
                    "cannot resume " + file + ": it was written by 'exegete " + stored.command() + "'");
        }
        stored.difference(present).ifPresent(difference -> {
            throw new BadInputException("cannot resume " + file + ": it comes from " + difference);
        });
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

    private interface Opener {
        RunWriter open(FileChannel channel) throws IOException;
    }

    private static RunWriter open(Path file, Set<StandardOpenOption> options, Opener opener) {
        try {
            FileChannel channel = FileChannel.open(file, options);
            try {
                if (Files.isRegularFile(file) && channel.tryLock() == null) {
                    throw new BadInputException(file + " is being written by another process");
                }
                return opener.open(channel);
            } catch (IOException | RuntimeException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw BadInputException.cannot("write", file, e);
        }
    }

    /** The header that the file has. */
    public Header header() {
        return header;
    }

    public void add(Result result) {
        write(result);
    }

    private synchronized void write(Object line) {
        try {
            out.write((Json.of(line) + "\n").getBytes(UTF_8));
            out.flush();
        } catch (IOException e) {
            IOUtils.closeQuietly(channel); // Another line behind half of this one would damage the file.
            throw new EnvironmentException(
                    "cannot write " + file + ": " + Causes.of(e) + "; the results before this one are saved", e);
        }
    }

    @Override
    public synchronized void close() {
        try (channel) {
            if (channel.isOpen()) {
                out.close();
            }
        } catch (IOException e) {
            throw new EnvironmentException("cannot write " + file + ": " + Causes.of(e), e);
        }
    }
}
