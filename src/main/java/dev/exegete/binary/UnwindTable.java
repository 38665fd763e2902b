package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.FrameDescription;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.ObjectTables.Section;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A linked file's {@code .eh_frame}. An entry is read when it is asked for, since a large library has a hundred thousand. */
final class UnwindTable {
    /** An entry starts with its length, and then the distance back to its common part. */
    private static final int LINK = Integer.BYTES;

    private final ObjectImage image;
    private final Llvm llvm;
    private final Optional<Section> section;
    private final long[] starts;
    private final long[] entries;

    UnwindTable(ObjectImage image, Llvm llvm) {
        this.image = image;
        this.llvm = llvm;
        this.section = image.tables().sections().stream()
                .filter(each -> each.name().equals(".eh_frame") && each.offset() >= 0)
                .findFirst();
        long[] indexed = image.unwound().toArray();
        if (indexed.length > 0 || section.isEmpty()) {
            starts = indexed;
            entries = image.unwindEntries().toArray();
        } else {
            // A static program has no index.
            Section whole = section.get();
            List<FrameDescription> all = parse(whole.address(), image.bytes(whole, whole.address(), whole.size()), 0)
                    .sorted(Comparator.comparingLong(FrameDescription::start))
                    .toList();
            starts = all.stream().mapToLong(FrameDescription::start).toArray();
            entries = all.stream().mapToLong(FrameDescription::place).toArray();
        }
    }

    LongStream starts() {
        return Arrays.stream(starts);
    }

    /** The number of the last entry that starts at or before an address; -1 if there is none. */
    int before(long address) {
        int found = Arrays.binarySearch(starts, address);
        return found >= 0 ? found : -found - 2;
    }

    /** LLVM is given a section of that entry alone, behind its common part, and placed so that the entry keeps its address. */
    Optional<FrameDescription> read(int number, int registers) {
        long place = entries[number];
        Optional<ByteBuffer> own = record(place);
        return own.flatMap(entry -> record(place + LINK - entry.getInt(LINK))).flatMap(common -> {
            int size = common.capacity();
            byte[] both = new byte[size + own.get().capacity()];
            ByteBuffer.wrap(both)
                    .order(image.order())
                    .put(common)
                    .put(own.get())
                    .putInt(size + LINK, size + LINK);
            return parse(place - size, Bytes.of(both), registers).findFirst();
        });
    }

    private Optional<ByteBuffer> record(long place) {
        return section.filter(whole -> whole.holds(place) && whole.holds(place + LINK + Integer.BYTES))
                .map(whole -> bytes(
                        whole,
                        place,
                        LINK + Integer.toUnsignedLong(bytes(whole, place, LINK).getInt())))
                .filter(record -> record.capacity() > LINK + Integer.BYTES);
    }

    private ByteBuffer bytes(Section whole, long place, long size) {
        return ByteBuffer.wrap(image.bytes(whole, place, size).toArray()).order(image.order());
    }

    private Stream<FrameDescription> parse(long address, Bytes bytes, int registers) {
        try {
            return llvm.binaries().frames(address, bytes, registers).stream();
        } catch (LlvmException e) {
            return Stream.empty();
        }
    }
}
