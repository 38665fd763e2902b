package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ElfTables;
import dev.exegete.llvm.ObjectCode;
import dev.exegete.semantics.Reference;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Cuts the code of an ELF file into functions: at its symbols, and where it is stripped, at those of its unwind table. */
final class ElfFunctions {
    /** A constant is seldom longer than a table of 256 words. */
    private static final int CONSTANT_BYTES = 2048;

    /** The version and encodings of an {@code .eh_frame_hdr} whose table is pairs of 4-byte distances from its start. */
    private static final Bytes SORTED_TABLE = Bytes.ofHex("011b033b");

    private static final int TABLE_START = 12;

    private final ElfTables tables;
    private final ByteBuffer file;
    private final Map<String, FunctionCode.Line> lines;
    private final Map<Integer, List<ElfTables.Symbol>> symbols;
    private final Map<Integer, List<ObjectCode.Relocation>> relocations;
    private final List<Section> code;

    /** {@code lines} are by the labels that stand for them in an assembled text. */
    ElfFunctions(Path path, ElfTables tables, Map<String, FunctionCode.Line> lines) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            this.file = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
        this.tables = tables;
        this.lines = lines;
        this.symbols = tables.symbols().stream().collect(Collectors.groupingBy(ElfTables.Symbol::section));
        this.relocations = tables.relocations().stream().collect(Collectors.groupingBy(ObjectCode.Relocation::section));
        if (tables.sections().stream()
                .anyMatch(section -> section.offset() >= 0
                        && (section.size() < 0 || section.size() > file.capacity() - section.offset()))) {
            throw new BadInputException("it is cut off: a section ends beyond the file");
        }
        if (tables.sections().isEmpty()) {
            throw new BadInputException("it has no section headers, which say where its code is");
        }
        this.code = tables.sections().stream()
                .filter(section -> section.executable()
                        && section.offset() >= 0
                        && !section.name().startsWith(".plt"))
                .map(this::of)
                .toList();
    }

    /** In the order of the file. Each is read when it is asked for. */
    Stream<FunctionCode> all() {
        return code.stream().flatMap(section -> section.starts.keySet().stream().map(section::at));
    }

    private Section of(ElfTables.Section section) {
        List<ElfTables.Symbol> own = symbols.getOrDefault(section.index(), List.of()).stream()
                .filter(symbol ->
                        symbol.value() >= section.address() && symbol.value() < section.address() + section.size())
                .toList();
        NavigableMap<Long, String> starts = new TreeMap<>();
        // Of several names for one place, the plainest: "memcpy" before "__memcpy".
        BinaryOperator<String> plainer = BinaryOperator.minBy(Comparator.comparingInt(String::length));
        own.stream()
                .filter(ElfTables.Symbol::isFunction)
                .forEach(symbol -> starts.merge(symbol.value(), symbol.name(), plainer));
        // Any label may be a loop's, so labels only name code that has no functions at all.
        starts.putIfAbsent(
                section.address(),
                own.stream()
                        .filter(symbol -> symbol.isLabel()
                                && symbol.value() == section.address()
                                && !lines.containsKey(symbol.name())
                                && !symbol.name().matches("[$.].*"))
                        .map(ElfTables.Symbol::name)
                        .findFirst()
                        .orElse(""));
        unwound()
                .filter(address -> address > section.address() && address < section.address() + section.size())
                .forEach(address -> starts.putIfAbsent(address, ""));

        NavigableMap<Long, FunctionCode.Line> placed = new TreeMap<>();
        own.forEach(symbol -> Optional.ofNullable(lines.get(symbol.name()))
                .ifPresent(line -> placed.merge(
                        symbol.value(),
                        line,
                        BinaryOperator.maxBy(Comparator.comparingInt(FunctionCode.Line::number)))));
        NavigableMap<Long, Reference> named = new TreeMap<>();
        relocations
                .getOrDefault(section.index(), List.of())
                .forEach(each -> named.put((long) each.offset(), reference(each)));
        return new Section(section, starts, placed, named);
    }

    /** A section of code, by the addresses of its functions, its lines and its relocations. */
    private final class Section implements Surroundings {
        private final ElfTables.Section header;
        private final NavigableMap<Long, String> starts;
        private final NavigableMap<Long, FunctionCode.Line> placed;
        private final NavigableMap<Long, Reference> named;

        Section(
                ElfTables.Section header,
                NavigableMap<Long, String> starts,
                NavigableMap<Long, FunctionCode.Line> placed,
                NavigableMap<Long, Reference> named) {
            this.header = header;
            this.starts = starts;
            this.placed = placed;
            this.named = named;
        }

        FunctionCode at(long from) {
            long until = Objects.requireNonNullElse(starts.higherKey(from), header.address() + header.size());
            String symbol = starts.getOrDefault(from, "");
            String name = symbol.isEmpty() && !tables.relocatable() ? "0x" + Long.toHexString(from) : symbol;
            return new FunctionCode(
                    name,
                    from,
                    bytes(header, from, until - from),
                    within(placed, from, until),
                    within(named, from, until),
                    this);
        }

        @Override
        public Optional<Bytes> constant(Reference place) {
            return ElfFunctions.this.constant(place);
        }

        @Override
        public Optional<FunctionCode> function(Reference place) {
            return code.stream()
                    .filter(section -> place.symbol().isEmpty()
                            ? !tables.relocatable() || section == this
                            : place.symbol().equals("#" + section.header.index()))
                    .filter(section -> section.starts.containsKey(place.offset()))
                    .findFirst()
                    .map(section -> section.at(place.offset()));
        }
    }

    /** A symbol of this file is named by its section, so that two names for one place are one. */
    private static Reference reference(ObjectCode.Relocation relocation) {
        return relocation.symbolSection() < 0
                ? new Reference(relocation.symbol(), relocation.addend())
                : new Reference("#" + relocation.symbolSection(), relocation.symbolOffset() + relocation.addend());
    }

    private static <T> NavigableMap<Integer, T> within(NavigableMap<Long, T> all, long from, long until) {
        NavigableMap<Integer, T> part = new TreeMap<>();
        all.subMap(from, until).forEach((address, value) -> part.put((int) (address - from), value));
        return part;
    }

    private Bytes bytes(ElfTables.Section section, long address, long size) {
        byte[] bytes = new byte[(int) Math.min(size, section.address() + section.size() - address)];
        file.get((int) (section.offset() + address - section.address()), bytes);
        return Bytes.of(bytes);
    }

    private LongStream unwound() {
        return tables.sections().stream()
                .filter(section -> section.name().equals(".eh_frame_hdr")
                        && section.offset() >= 0
                        && section.size() > TABLE_START
                        && bytes(section, section.address(), SORTED_TABLE.size())
                                .equals(SORTED_TABLE))
                .flatMapToLong(section -> {
                    boolean big = tables.architecture().matches("mips(64)?|powerpc(64)?");
                    ByteBuffer table = file.duplicate().order(big ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
                    return LongStream.range(0, (section.size() - TABLE_START) / Long.BYTES)
                            .map(entry -> section.address()
                                    + table.getInt((int) (section.offset() + TABLE_START + Long.BYTES * entry)));
                });
    }

    private Optional<Bytes> constant(Reference place) {
        return tables.sections().stream()
                .filter(section -> place.symbol().equals(tables.relocatable() ? "#" + section.index() : "")
                        && !section.writable()
                        && section.offset() >= 0
                        && place.offset() >= section.address()
                        && place.offset() < section.address() + section.size())
                .findFirst()
                .map(section -> bytes(section, place.offset(), CONSTANT_BYTES));
    }
}
