package dev.exegete.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;

/** Writes a static 64-bit little-endian executable, with the sections and symbols that objdump and gdb need. */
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

    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;
    private static final int SECTION_BYTES = 64;
    private static final int SYMBOL_BYTES = 24;
    private static final int LOAD = 1;
    private static final int GNU_STACK = 0x6474e551;
    private static final byte GLOBAL_FUNCTION = 0x12;
    private static final String SECTION_NAMES = "\0.text\0.symtab\0.strtab\0";

    // The sections are: none, the names, the symbols, and then the code.
    private static final int NAMES = 1;
    private static final int FIRST_CODE = 3;

    private Elf() {}

    /** The first symbol of the first segment is the entry point. */
    static Bytes executable(int machine, List<Segment> unordered) {
        List<Segment> segments = unordered.stream()
                .sorted(Comparator.comparingLong(Segment::address))
                .toList();
        List<Segment> code = segments.stream()
                .filter(segment -> !segment.symbols().isEmpty())
                .toList();

        ByteArrayOutputStream names = new ByteArrayOutputStream();
        names.writeBytes(SECTION_NAMES.getBytes(UTF_8));
        int symbols =
                code.stream().mapToInt(segment -> segment.symbols().size()).sum();
        ByteBuffer table = buffer(new byte[(symbols + 1) * SYMBOL_BYTES]).position(SYMBOL_BYTES);
        for (int section = 0; section < code.size(); section++) {
            for (Symbol symbol : code.get(section).symbols()) {
                table.putInt(names.size()).put(GLOBAL_FUNCTION).put((byte) 0).putShort((short) (FIRST_CODE + section));
                table.putLong(symbol.address()).putLong(symbol.size());
                names.writeBytes((symbol.name() + '\0').getBytes(UTF_8));
            }
        }

        int sectionsAt = HEADER_BYTES + (segments.size() + 1) * SEGMENT_BYTES;
        int tableAt = sectionsAt + (FIRST_CODE + code.size()) * SECTION_BYTES;
        int namesAt = tableAt + table.capacity();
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

        byte[] image = new byte[end];
        ByteBuffer file =
                buffer(image).put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}).position(16);
        file.putShort((short) 2)
                .putShort((short) machine)
                .putInt(1)
                .putLong(unordered.getFirst().symbols().getFirst().address());
        file.putLong(HEADER_BYTES).putLong(sectionsAt).putInt(0).putShort((short) HEADER_BYTES);
        file.putShort((short) SEGMENT_BYTES).putShort((short) (segments.size() + 1));
        file.putShort((short) SECTION_BYTES)
                .putShort((short) (FIRST_CODE + code.size()))
                .putShort((short) NAMES);
        for (int i = 0; i < offsets.length; i++) {
            segment(file, LOAD, segments.get(i), offsets[i]);
            file.put(offsets[i], segments.get(i).content().toArray());
        }
        segment(file, GNU_STACK, Segment.zeros(0, 0), 0);

        file.position(sectionsAt + SECTION_BYTES);
        file.putInt(SECTION_NAMES.indexOf(".strtab")).putInt(3).putLong(0).putLong(0);
        file.putLong(namesAt).putLong(names.size()).putLong(0).putLong(1).putLong(0);
        file.putInt(SECTION_NAMES.indexOf(".symtab")).putInt(2).putLong(0).putLong(0);
        file.putLong(tableAt)
                .putLong(table.capacity())
                .putInt(NAMES)
                .putInt(1)
                .putLong(8)
                .putLong(SYMBOL_BYTES);
        for (Segment text : code) {
            file.putInt(SECTION_NAMES.indexOf(".text")).putInt(1).putLong(6).putLong(text.address());
            file.putLong(offsets[segments.indexOf(text)])
                    .putLong(text.size())
                    .putLong(0)
                    .putLong(64)
                    .putLong(0);
        }
        file.put(table.flip()).put(names.toByteArray());
        return Bytes.of(image);
    }

    private static void segment(ByteBuffer file, int type, Segment segment, int offset) {
        file.putInt(type)
                .putInt(segment.access())
                .putLong(offset)
                .putLong(segment.address())
                .putLong(segment.address());
        file.putLong(segment.content().size()).putLong(segment.size()).putLong(Layout.GRAIN);
    }

    private static ByteBuffer buffer(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
