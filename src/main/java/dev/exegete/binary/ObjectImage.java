package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ObjectTables;
import dev.exegete.llvm.ObjectTables.Section;
import dev.exegete.semantics.Reference;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The bytes of an object, a program or a library, by the places that its code knows them at. */
final class ObjectImage {
    /** A constant is seldom longer than a table of 256 words. */
    private static final int CONSTANT_BYTES = 2048;

    /** The version and encodings of an {@code .eh_frame_hdr} whose table is pairs of 4-byte distances from its start. */
    private static final Bytes SORTED_TABLE = Bytes.ofHex("011b033b");

    private static final int TABLE_START = 12;

    private final ObjectTables tables;
    private final ByteBuffer file;

    /** The sections that have bytes in the file, by the symbol that places in them have. */
    private final Map<String, List<Section>> sections;

    private final Relocations relocations;

    /** {@code file} starts where the tables count offsets from. */
    ObjectImage(ByteBuffer file, ObjectTables tables) {
        this.file = file.order(tables.model().order());
        this.tables = tables;
        if (tables.sections().stream()
                .anyMatch(section -> section.offset() >= 0
                        && (section.size() < 0 || section.size() > file.capacity() - section.offset()))) {
            throw new BadInputException("it is cut off: a section ends beyond the file");
        }
        if (tables.sections().isEmpty() && !tables.relocatable()) {
            throw new BadInputException("it has no section headers, which say where its code is");
        }
        this.sections = tables.sections().stream()
                .filter(section -> section.offset() >= 0)
                .collect(Collectors.groupingBy(section -> symbol(section.index())));
        this.relocations = new Relocations(tables, file);
    }

    static ByteBuffer map(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            if (channel.size() > CodeFile.MOST_BINARY_BYTES) {
                throw new BadInputException("a binary may have 2 GiB");
            }
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
    }

    ObjectTables tables() {
        return tables;
    }

    /** What places in a section are counted from: the section itself in an object, so that two names for one place are one. */
    String symbol(int section) {
        return tables.relocatable() ? Relocations.symbol(section) : "";
    }

    Relocations relocations() {
        return relocations;
    }

    Optional<Section> section(Reference place) {
        return sections.getOrDefault(place.symbol(), List.of()).stream()
                .filter(section -> section.holds(place.offset()))
                .findFirst();
    }

    /** No further than the section's end. */
    Bytes bytes(Section section, long address, long size) {
        byte[] bytes = new byte[(int) Math.min(size, section.address() + section.size() - address)];
        file.get(position(section, address), bytes);
        relocations.link(section, address, bytes);
        return Bytes.of(bytes);
    }

    private static int position(Section section, long address) {
        return (int) (section.offset() + address - section.address());
    }

    /** Where functions start, by the unwind table. */
    LongStream unwound() {
        return unwindIndex(0);
    }

    /** In the same order, where their entries of {@code .eh_frame} are. */
    LongStream unwindEntries() {
        return unwindIndex(Integer.BYTES);
    }

    private LongStream unwindIndex(int field) {
        return tables.sections().stream()
                .filter(section -> section.name().equals(".eh_frame_hdr")
                        && section.offset() >= 0
                        && section.size() > TABLE_START
                        && bytes(section, section.address(), SORTED_TABLE.size())
                                .equals(SORTED_TABLE))
                .flatMapToLong(section -> LongStream.range(0, (section.size() - TABLE_START) / Long.BYTES)
                        .map(entry -> section.address()
                                + file.getInt((int) (section.offset() + TABLE_START + Long.BYTES * entry + field))));
    }

    ByteOrder order() {
        return file.order();
    }

    Optional<Bytes> constant(Reference place) {
        return section(place)
                .filter(section -> !section.writable())
                .map(section -> bytes(section, place.offset(), CONSTANT_BYTES));
    }

    /** See {@link Surroundings#jumpTable}. A table of addresses is writable in a library, until the dynamic linker has filled it. */
    List<Long> jumpTable(Section code, Reference place, int entryBytes, int most) {
        Optional<Section> data = section(place);
        List<Long> targets = new ArrayList<>();
        while (data.isPresent() && tables.model().isWide() && targets.size() < most) {
            Optional<Reference> target = entry(data.get(), place.offset(), entryBytes, targets.size());
            if (target.isEmpty()) {
                break;
            }
            if (target.get().symbol().equals(symbol(code.index()))
                    && code.holds(target.get().offset())) {
                targets.add(target.get().offset());
            } else if (isCode(target.get())) {
                targets.add(-1L);
            } else {
                break;
            }
        }
        return targets;
    }

    /** A case that cannot happen may lead to the very end of a section, even of an empty one. */
    private boolean isCode(Reference place) {
        return sections.getOrDefault(place.symbol(), List.of()).stream()
                .anyMatch(section -> section.executable()
                        && place.offset() >= section.address()
                        && place.offset() <= section.address() + section.size());
    }

    private Optional<Reference> entry(Section data, long table, int entryBytes, int index) {
        long field = table + (long) entryBytes * index;
        boolean relative = entryBytes == Integer.BYTES;
        if (!data.holds(field + entryBytes - 1)) {
            return Optional.empty();
        }
        Reference named = relocations.of(data).get(field);
        if (named != null) {
            return Optional.of(new Reference(named.symbol(), named.offset() - (relative ? field - table : 0)));
        }
        // In an object, only a table that lies within its code needs no relocations.
        if (tables.relocatable() && !(relative && data.executable())) {
            return Optional.empty();
        }
        int position = position(data, field);
        return Optional.of(
                new Reference(symbol(data.index()), relative ? table + file.getInt(position) : file.getLong(position)));
    }
}
