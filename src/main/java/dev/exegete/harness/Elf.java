package dev.exegete.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.isa.Abi;
import dev.exegete.isa.Struct;
import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Writes a static executable, with the sections and symbols that objdump and gdb need. */
final class Elf {
    static final int EXECUTE = 1;
    static final int WRITE = 2;
    static final int READ = 4;

    /** Memory to load. What {@code content} does not cover is zeros. One with symbols becomes a section of code. */
    record Segment(long address, long size, Bytes content, int access, List<Symbol> symbols) {
        static Segment zeros(long address, long size) {
            return new Segment(address, size, Bytes.EMPTY, READ | WRITE, List.of());
        }
    }

    record Symbol(String name, long address, long size) {}

    private static final int LOAD = 1;
    private static final int GNU_STACK = 0x6474e551;
    private static final byte GLOBAL_FUNCTION = 0x12;
    private static final String SECTION_NAMES = "\0.text\0.symtab\0.strtab\0";

    // The sections are: none, the names, the symbols, and then the code.
    private static final int NAMES = 1;
    private static final int FIRST_CODE = 3;

    private final Abi abi;
    private final boolean wide;
    private final ByteArrayOutputStream names = new ByteArrayOutputStream();

    private Elf(Abi abi) {
        this.abi = abi;
        this.wide = abi.model().isWide();
        names.writeBytes(SECTION_NAMES.getBytes(UTF_8));
    }

    /** The first symbol of the first segment is the entry point. */
    static Bytes executable(Abi abi, List<Segment> unordered) {
        return new Elf(abi)
                .write(
                        unordered.stream()
                                .sorted(Comparator.comparingLong(Segment::address))
                                .toList(),
                        unordered.getFirst().symbols().getFirst().address());
    }

    private Bytes write(List<Segment> segments, long entry) {
        List<Segment> code = segments.stream()
                .filter(segment -> !segment.symbols().isEmpty())
                .toList();
        Bytes table = symbols(code);
        Map<Integer, Bytes> notes = abi.identity().notes();
        int headerBytes = wide ? 64 : 52;
        int segmentBytes = wide ? 56 : 32;
        int sectionBytes = wide ? 64 : 40;
        int segmentCount = segments.size() + notes.size() + 1;
        int sectionsAt = headerBytes + segmentCount * segmentBytes;
        int tableAt = sectionsAt + (FIRST_CODE + code.size()) * sectionBytes;
        int notesAt = tableAt + table.size();
        int namesAt = notesAt + notes.values().stream().mapToInt(Bytes::size).sum();
        int end = namesAt + names.size();
        int[] offsets = new int[segments.size()];
        for (int i = 0; i < offsets.length; i++) {
            Segment segment = segments.get(i);
            if (segment.content().size() > 0) {
                // Offset and address must agree within a page of any size.
                offsets[i] = end + Math.floorMod(segment.address() - end, Layout.GRAIN);
                end = offsets[i] + segment.content().size();
            }
        }

        Struct head = abi.struct().int8(0x7f).int8('E').int8('L').int8('F');
        head.int8(wide ? 2 : 1);
        head.int8(abi.model().isBigEndian() ? 2 : 1).int8(1).int64(0);
        head.int16(2).int16(abi.identity().machine()).int32(1).words(entry, headerBytes, sectionsAt);
        head.int32(abi.identity().flags())
                .int16(headerBytes)
                .int16(segmentBytes)
                .int16(segmentCount);
        head.int16(sectionBytes).int16(FIRST_CODE + code.size()).int16(NAMES);
        byte[] image = new byte[end];
        ByteBuffer file = ByteBuffer.wrap(image);
        for (int i = 0; i < offsets.length; i++) {
            segment(head, LOAD, segments.get(i), offsets[i], Layout.GRAIN);
            file.put(offsets[i], segments.get(i).content().toArray());
        }
        for (Map.Entry<Integer, Bytes> note : notes.entrySet()) {
            Bytes content = note.getValue();
            segment(head, note.getKey(), new Segment(0, content.size(), content, READ, List.of()), notesAt, 1);
            file.put(notesAt, content.toArray());
            notesAt += content.size();
        }
        segment(head, GNU_STACK, Segment.zeros(0, 0), 0, Layout.GRAIN);

        head.int32(0).int32(0).words(0, 0, 0, 0).int32(0).int32(0).words(0, 0);
        head.int32(SECTION_NAMES.indexOf(".strtab")).int32(3).words(0, 0, namesAt, names.size());
        head.int32(0).int32(0).words(1, 0);
        head.int32(SECTION_NAMES.indexOf(".symtab")).int32(2).words(0, 0, tableAt, table.size());
        head.int32(NAMES).int32(1).words(abi.model().pointerBytes(), wide ? 24 : 16);
        for (Segment text : code) {
            head.int32(SECTION_NAMES.indexOf(".text")).int32(1);
            head.words(6, text.address(), offsets[segments.indexOf(text)], text.size())
                    .int32(0)
                    .int32(0)
                    .words(64, 0);
        }
        file.put(head.bytes().toArray()).put(table.toArray()).put(namesAt, names.toByteArray());
        return Bytes.of(image);
    }

    private Bytes symbols(List<Segment> code) {
        Struct table = abi.struct().int64(0).words(0, 0);
        for (int section = 0; section < code.size(); section++) {
            for (Symbol symbol : code.get(section).symbols()) {
                table.int32(names.size());
                if (!wide) {
                    table.words(symbol.address(), symbol.size());
                }
                table.int8(GLOBAL_FUNCTION).int8(0).int16(FIRST_CODE + section);
                if (wide) {
                    table.words(symbol.address(), symbol.size());
                }
                names.writeBytes((symbol.name() + '\0').getBytes(UTF_8));
            }
        }
        return table.bytes();
    }

    private void segment(Struct head, int type, Segment segment, int offset, int alignment) {
        head.int32(type);
        if (wide) {
            head.int32(segment.access());
        }
        head.words(
                offset, segment.address(), segment.address(), segment.content().size(), segment.size());
        if (!wide) {
            head.int32(segment.access());
        }
        head.words(alignment);
    }
}
