package dev.exegete.llvm;

import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;

/** LLVM's readers of binaries. None of a binary's code is run. */
public final class Binaries {
    /** Few enough that the bridge decodes them well within its deadline. */
    public static final int BYTES_AT_ONCE = 2 << 20;

    /** So many instructions up to a computed jump hold the check of its index and the load from its table. */
    private static final int APPROACH = 14;

    private static final List<ObjectTables.Format> FORMATS = List.of(ObjectTables.Format.values());
    private static final List<ObjectTables.Symbol.Kind> SYMBOLS = List.of(ObjectTables.Symbol.Kind.values());
    private static final List<Branch.Kind> KINDS = List.of(Branch.Kind.values());
    private static final List<Branch.Via> VIAS = List.of(Branch.Via.values());
    private static final List<FrameDescription.Base> BASES = List.of(FrameDescription.Base.values());

    private final Llvm llvm;
    private final Bridge bridge;

    Binaries(Llvm llvm, Bridge bridge) {
        this.llvm = llvm;
        this.bridge = bridge;
    }

    public Magic identify(Bytes head) {
        return Magic.valueOf(bridge.call(Bridge.Call.IDENTIFY, new Wire.Out().bytes(head.toArray()))
                .text());
    }

    /** What an archive or a universal file holds, or else the file itself. Throws {@link LlvmException} if it is damaged. */
    public List<FilePart> parts(Path file) {
        Wire.In in = bridge.call(Bridge.Call.MEMBERS, new Wire.Out().text(file.toString()));
        return in.whileFlagged(
                () -> new FilePart(in.text(), Path.of(in.text()), in.number(), in.number(), Magic.valueOf(in.text())));
    }

    private static Wire.Out naming(FilePart part) {
        return new Wire.Out().text(part.file().toString()).number(part.offset()).number(part.size());
    }

    /** For any instruction set. Throws {@link LlvmException} unless it is a whole {@link Magic#OBJECT}. */
    public ObjectTables tables(FilePart part) {
        Wire.In in = bridge.call(Bridge.Call.BINARY, naming(part));
        return new ObjectTables(
                FORMATS.get(in.integer()),
                in.text(),
                in.text(),
                new DataModel(in.flag() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN, in.integer()),
                in.flag(),
                in.whileFlagged(() -> new ObjectTables.Section(
                        in.integer(), in.text(), in.number(), in.number(), in.number(), in.flag(), in.flag())),
                in.whileFlagged(() -> new ObjectTables.Symbol(
                        in.text(),
                        in.integer(),
                        in.number(),
                        in.number(),
                        SYMBOLS.get(in.integer()),
                        in.flag(),
                        in.flag())),
                in.whileFlagged(() -> new ObjectTables.Relocation(
                        in.integer(), in.number(), in.text(), in.number(), in.text(), in.integer(), in.number())),
                in.whileFlagged(() -> new ObjectTables.Slot(in.number(), in.number(), in.text())));
    }

    /** Assembly as an object file. No other file can be opened. Throws {@link LlvmException} with the first error. */
    public Bytes object(String text, int dialect) {
        return llvm.assembled(text, dialect, null, true, Llvm.workMillis(text)).bytes();
    }

    /** One for each piece of code. */
    public List<Scan> scan(List<Bytes> pieces) {
        Wire.Out request = new Wire.Out().number(APPROACH).number(pieces.size());
        pieces.forEach(piece -> request.bytes(piece.toArray()));
        Wire.In in = bridge.call(Bridge.Call.BRANCHES, request);
        return in.repeat(
                pieces.size(),
                () -> new Scan(
                        in.whileFlagged(() -> branch(in)),
                        BitSet.valueOf(in.bytes().toArray()),
                        in.whileFlagged(() -> described(in))));
    }

    private static Branch branch(Wire.In in) {
        return new Branch(KINDS.get(in.integer()), in.integer(), in.integer(), VIAS.get(in.integer()), in.number());
    }

    private Scan.Described described(Wire.In in) {
        return new Scan.Described(
                in.integer(),
                in.integer(),
                in.inst(llvm.tables()),
                in.flag(),
                in.list(in::integer),
                in.list(in::integer),
                in.flag() ? OptionalLong.of(in.number()) : OptionalLong.empty());
    }

    /**
     * For each address of a file, the function that its code comes from and then those that it is inlined into.
     *
     * @param reading the same number for as long as what has been parsed of the file may be used again
     * @param section the index of the addresses' section in an object file, and otherwise -1
     * @throws LlvmException if the debug information is too damaged or too large
     */
    public List<List<SourceFrame>> sources(FilePart part, long reading, int section, List<Long> addresses) {
        Wire.Out request = naming(part).number(reading).number(section).number(addresses.size());
        addresses.forEach(request::number);
        Wire.In in = bridge.call(Bridge.Call.SOURCES, request);
        return in.repeat(addresses.size(), () -> in.list(() -> new SourceFrame(in.text(), in.text(), in.integer())));
    }

    /**
     * The entries of an {@code .eh_frame} section that lies at an address.
     *
     * @param registers how many registers to give the rules of; with none, entries have no rows
     * @throws LlvmException if the section is damaged
     */
    public List<FrameDescription> frames(long address, Bytes section, int registers) {
        Wire.In in = bridge.call(
                Bridge.Call.UNWIND,
                new Wire.Out().number(address).number(registers).bytes(section.toArray()));
        return in.whileFlagged(() -> new FrameDescription(
                in.number(),
                in.number(),
                in.number(),
                in.flag(),
                in.whileFlagged(() -> new FrameDescription.Row(in.number(), rules(in)))));
    }

    private static FrameDescription.Rules rules(Wire.In in) {
        return new FrameDescription.Rules(
                rule(in), rule(in), in.whileFlagged(() -> new FrameDescription.Saved(in.integer(), rule(in))));
    }

    private static FrameDescription.Rule rule(Wire.In in) {
        return new FrameDescription.Rule(
                BASES.get(in.integer()),
                in.integer(),
                in.number(),
                in.flag(),
                in.whileFlagged(() -> new FrameDescription.Operation(in.integer(), in.number())));
    }

    /** A name that is not mangled stays as it is. */
    public List<String> demangled(List<String> names) {
        Wire.Out request = new Wire.Out().number(names.size());
        names.forEach(request::text);
        Wire.In in = bridge.call(Bridge.Call.DEMANGLE, request);
        return in.repeat(names.size(), in::text);
    }

    /**
     * How often each opcode stands in the first so many bytes of a binary's code, by opcode number.
     *
     * @throws LlvmException if the file is no binary for this instruction set
     */
    public long[] census(Path binary, long mostBytes) {
        long[] counts = new long[llvm.tables().opcodeNames().size()];
        for (long from = 0, until = 0; from >= until && from < mostBytes; ) {
            until = Math.min(mostBytes, from + BYTES_AT_ONCE);
            Wire.In in = bridge.call(
                    Bridge.Call.CENSUS,
                    new Wire.Out().text(binary.toString()).number(from).number(until));
            from = in.number();
            List<Long> part = in.list(in::number);
            Arrays.setAll(counts, id -> counts[id] + part.get(id));
        }
        return counts;
    }
}
