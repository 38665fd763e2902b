package dev.exegete.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Writes a static 64-bit little-endian executable, with the section and symbols that objdump and gdb need. */
final class Elf {
    static final int EXECUTE = 1;
    static final int WRITE = 2;
    static final int READ = 4;

    /** Memory to load. What {@code content} does not cover is zeros. */
    record Segment(long address, long size, Bytes content, int access) {}

    record Symbol(String name, long address, long size) {}

    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;
    private static final int SECTION_BYTES = 64;
    private static final int SYMBOL_BYTES = 24;
    private static final int LOAD = 1;
    private static final int GNU_STACK = 0x6474e551;
    private static final String SECTION_NAMES = "\0.text\0.symtab\0.strtab\0";

    private Elf() {}

    /** The first symbol is the entry point. Addresses must be multiples of {@link Layout#GRAIN}. */
    static Bytes executable(int machine, List<Segment> data, long textAddress, byte[] text, List<Symbol> symbols) {
        Segment code = new Segment(textAddress, text.length, Bytes.of(text), READ | EXECUTE);
        List<Segment> segments = new ArrayList<>(data);
        segments.add(code);
        segments.sort(Comparator.comparingLong(Segment::address));

        ByteArrayOutputStream names = new ByteArrayOutputStream();
        names.writeBytes(SECTION_NAMES.getBytes(UTF_8));
        ByteBuffer table = buffer(new byte[(symbols.size() + 1) * SYMBOL_BYTES]).position(SYMBOL_BYTES);
        for (Symbol symbol : symbols) {
            table.putInt(names.size()).put((byte) 0x12).put((byte) 0).putShort((short)
                    1); // A global function in .text.
            table.putLong(symbol.address()).putLong(symbol.size());
            names.writeBytes((symbol.name() + '\0').getBytes(UTF_8));
        }

        int sectionsAt = HEADER_BYTES + (segments.size() + 1) * SEGMENT_BYTES;
        int tableAt = sectionsAt + 4 * SECTION_BYTES;
        int namesAt = tableAt + table.capacity();
        int end = namesAt + names.size();
        int[] offsets = new int[segments.size()];
        for (int i = 0; i < offsets.length; i++) {
            if (segments.get(i).content().size() > 0) {
                offsets[i] = Math.ceilDiv(end, Layout.GRAIN) * Layout.GRAIN;
                end = offsets[i] + segments.get(i).content().size();
            }
        }

        byte[] image = new byte[end];
        ByteBuffer file = buffer(image);
        file.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}).position(16);
        file.putShort((short) 2)
                .putShort((short) machine)
                .putInt(1)
                .putLong(symbols.getFirst().address());
        file.putLong(HEADER_BYTES).putLong(sectionsAt).putInt(0).putShort((short) HEADER_BYTES);
        file.putShort((short) SEGMENT_BYTES).putShort((short) (segments.size() + 1));
        file.putShort((short) SECTION_BYTES).putShort((short) 4).putShort((short) 3);
        for (int i = 0; i < offsets.length; i++) {
            segment(file, LOAD, segments.get(i), offsets[i]);
            file.put(offsets[i], segments.get(i).content().toArray());
        }
        segment(file, GNU_STACK, new Segment(0, 0, Bytes.EMPTY, READ | WRITE), 0);

        file.position(sectionsAt + SECTION_BYTES);
        file.putInt(SECTION_NAMES.indexOf(".text")).putInt(1).putLong(6).putLong(textAddress);
        file.putLong(offsets[segments.indexOf(code)])
                .putLong(text.length)
                .putLong(0)
                .putLong(64)
                .putLong(0);
        file.putInt(SECTION_NAMES.indexOf(".symtab")).putInt(2).putLong(0).putLong(0);
        file.putLong(tableAt)
                .putLong(table.capacity())
                .putInt(3)
                .putInt(1)
                .putLong(8)
                .putLong(SYMBOL_BYTES);
        file.putInt(SECTION_NAMES.indexOf(".strtab")).putInt(3).putLong(0).putLong(0);
        file.putLong(namesAt).putLong(names.size()).putLong(0).putLong(1).putLong(0);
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
