package dev.exegete.format;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** How a file is compressed. One that is written goes by its suffix, and one that is read by its first bytes. */
public enum Compression {
    GZIP(".gz", "1f8b"),
    XZ(".xz", "fd377a58"),
    ZSTD(".zst", "28b52ffd"),
    NONE("", "");

    private static final int BUFFER = 1 << 16;

    /** Higher presets take longer to write a sweep than it takes to measure. */
    private static final int XZ_PRESET = 1;

    /** Twice what the highest preset needs to be read. */
    private static final int XZ_MEMORY_KIB = 130 << 10;

    private final String suffix;
    private final String magic;

    Compression(String suffix, String magic) {
        this.suffix = suffix;
        this.magic = magic;
    }

    static Compression of(Path file) {
        return Stream.of(values())
                .filter(each -> file.toString().toLowerCase(Locale.ROOT).endsWith(each.suffix))
                .findFirst()
                .orElseThrow();
    }

    static Compression of(BufferedInputStream in) throws IOException {
        in.mark(Integer.BYTES);
        String start = HexFormat.of().formatHex(in.readNBytes(Integer.BYTES));
        in.reset();
        return Stream.of(values())
                .filter(each -> start.startsWith(each.magic))
                .findFirst()
                .orElseThrow();
    }

    /** After each flush, all that was written can be read back. */
    OutputStream packing(OutputStream out) throws IOException {
        return switch (this) {
            case GZIP -> new GZIPOutputStream(out, BUFFER, true);
            case XZ -> new XZOutputStream(out, new LZMA2Options(XZ_PRESET));
            case ZSTD -> new ZstdOutputStream(out);
            case NONE -> out;
        };
    }

    /** A stream that was cut off gives all that it holds, and then an {@link EOFException}. */
    public static InputStream unpacked(InputStream stored) throws IOException {
        BufferedInputStream in = new BufferedInputStream(stored, BUFFER);
        return switch (of(in)) {
            case GZIP -> new ToTheCut(new GZIPInputStream(in, BUFFER));
            case XZ ->
                new ToTheCut(new XZInputStream(in, XZ_MEMORY_KIB) {
                    /** A read that goes past the end of a chunk loses what it had if no other follows. */
                    @Override
                    public int read(byte[] into, int offset, int length) throws IOException {
                        return super.read(into, offset, Math.min(length, Math.max(1, available())));
                    }
                });
            case ZSTD -> new ToTheCut(new ZstdInputStream(in));
            case NONE -> in;
        };
    }

    private static final class ToTheCut extends FilterInputStream {
        ToTheCut(InputStream in) {
            super(in);
        }

        /** A reader that is promised more reads on, and loses what it had when that fails. */
        @Override
        public int available() {
            return 0;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            try {
                return in.read(into, offset, length);
            } catch (ZstdIOException e) {
                throw "Truncated source".equals(e.getMessage()) ? new EOFException("it is cut off") : e;
            }
        }
    }
}
