package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.FilePart;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.ObjectTables;
import dev.exegete.llvm.SourceFrame;
import dev.exegete.semantics.Reference;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Cuts the code of a binary into functions: at its symbols, and where it is stripped, at those of its unwind table. */
final class ObjectFunctions {
    private static final Comparator<String> PLAINEST =
            Comparator.comparing(String::isEmpty).thenComparingInt(String::length);

    private final ObjectImage image;
    private final Function<ObjectImage, LongStream> unwound;
    private final Llvm llvm;
    private final Optional<AssemblyText> text;
    private final Map<String, FunctionCode.Line> lines;
    private final DynamicLinks links;
    private final DebugInfo debugInfo;
    private final SequencedMap<Integer, Section> code = new LinkedHashMap<>();

    /** {@code text} is what the file was assembled from, and {@code unwound} gives where the unwind table has functions start. */
    ObjectFunctions(
            FilePart part,
            ObjectImage image,
            Llvm llvm,
            Optional<AssemblyText> text,
            Function<ObjectImage, LongStream> unwound) {
        ObjectTables tables = image.tables();
        this.image = image;
        this.unwound = unwound;
        this.llvm = llvm;
        this.text = text;
        this.lines = text.map(AssemblyText::lines).orElse(Map.of());
        this.links = new DynamicLinks(image, llvm);
        this.debugInfo = new DebugInfo(llvm, part);
        Map<Integer, List<ObjectTables.Symbol>> symbols =
                tables.symbols().stream().collect(Collectors.groupingBy(ObjectTables.Symbol::section));
        for (ObjectTables.Section section : tables.sections()) {
            if (section.executable() && section.offset() >= 0 && !DynamicLinks.hasStubs(section)) {
                code.put(section.index(), new Section(section, symbols.getOrDefault(section.index(), List.of())));
            }
        }
    }

    ObjectTables tables() {
        return image.tables();
    }

    /** How many bytes of code it has for each instruction set. One file can hold both Arm and Thumb. */
    Map<String, Long> architectures() {
        Map<String, Long> bytes = new TreeMap<>();
        for (Section section : code.values()) {
            section.starts
                    .keySet()
                    .forEach(from ->
                            bytes.merge(section.mapping.architecture(from), section.end(from) - from, Long::sum));
        }
        bytes.values().removeIf(size -> size == 0);
        return bytes;
    }

    /** Those for one instruction set, in the order of the file. Each is read when it is asked for. */
    Stream<FunctionCode> of(String architecture) {
        return code.values().stream()
                .flatMap(section -> section.starts.keySet().stream()
                        .filter(from -> section.mapping.architecture(from).equals(architecture))
                        .map(section::at));
    }

    /** Mach-O, and COFF for 32-bit x86, put an underscore before each name of the source. */
    private String name(ObjectTables.Symbol symbol) {
        boolean prefixed = tables().format() == ObjectTables.Format.MACH_O
                || (tables().format() == ObjectTables.Format.COFF
                        && tables().architecture().equals("i386"));
        return prefixed && symbol.name().startsWith("_") ? symbol.name().substring(1) : symbol.name();
    }

    /** Mach-O gives its symbols no types, so a local one that no compiler would give a function is a label. */
    private boolean isInternal(ObjectTables.Symbol symbol) {
        return tables().format() == ObjectTables.Format.MACH_O
                && !symbol.global()
                && symbol.name().matches("[A-Za-z][\\w$]*|[L.].*|l_.*");
    }

    /** The one that holds an address of a linked file. */
    Optional<FunctionCode> around(long address) {
        return code.values().stream()
                .filter(section -> section.header.holds(address))
                .findFirst()
                .map(section -> section.at(Objects.requireNonNull(section.starts.floorKey(address))));
    }

    /** A section of code, by the addresses of its functions, its labels and its lines. */
    private final class Section implements Surroundings {
        private final ObjectTables.Section header;
        private final NavigableMap<Long, String> starts = new TreeMap<>();
        private final Map<Long, String> labels = new HashMap<>();
        private final Set<Long> resolvers = new HashSet<>();
        private final NavigableMap<Long, FunctionCode.Line> placed = new TreeMap<>();
        private final SourceMap sourceMap;
        private final ArmMapping mapping;

        Section(ObjectTables.Section header, List<ObjectTables.Symbol> symbols) {
            this.header = header;
            List<ObjectTables.Symbol> own = symbols.stream()
                    .filter(symbol -> header.holds(symbol.value()) && !isInternal(symbol))
                    .toList();
            this.mapping = new ArmMapping(tables(), own);
            own.forEach(this::add);
            if (text.isEmpty()) {
                addUntyped(own);
            }
            mapping.changes().forEach(address -> starts.putIfAbsent(address, labels.getOrDefault(address, "")));
            // Any label may be a loop's, so labels only name code that has no functions at all.
            starts.putIfAbsent(header.address(), labels.getOrDefault(header.address(), ""));
            if (!image.tables().relocatable()) {
                unwound.apply(image).filter(header::holds).forEach(address -> starts.putIfAbsent(address, ""));
            }
            this.sourceMap = new SectionSources(llvm, this::frames);
        }

        private void add(ObjectTables.Symbol symbol) {
            FunctionCode.Line line = lines.get(symbol.name());
            if (line != null) {
                placed.merge(
                        symbol.value(), line, BinaryOperator.maxBy(Comparator.comparingInt(FunctionCode.Line::number)));
            } else if (symbol.isFunction()) {
                // Of several names for one place, the plainest: "memcpy" before "__memcpy".
                starts.merge(symbol.value(), name(symbol), BinaryOperator.minBy(PLAINEST));
            } else if (symbol.isLabel() && !symbol.name().matches("[$.].*")) {
                labels.putIfAbsent(symbol.value(), name(symbol));
            }
            if (symbol.isResolver()) {
                resolvers.add(symbol.value());
            }
        }

        /** A global label starts a function, unless it lies within one whose size is known. */
        private void addUntyped(List<ObjectTables.Symbol> symbols) {
            NavigableMap<Long, Long> ends = new TreeMap<>();
            symbols.stream()
                    .filter(ObjectTables.Symbol::isFunction)
                    .forEach(symbol -> ends.merge(symbol.value(), symbol.value() + symbol.size(), Math::max));
            for (ObjectTables.Symbol symbol : symbols) {
                if (symbol.isLabel() && symbol.global()) {
                    Map.Entry<Long, Long> before = ends.floorEntry(symbol.value());
                    if (before == null || before.getValue() <= symbol.value()) {
                        starts.putIfAbsent(symbol.value(), name(symbol));
                    }
                }
            }
        }

        private long end(long from) {
            return Objects.requireNonNullElse(starts.higherKey(from), header.address() + header.size());
        }

        FunctionCode at(long from) {
            long until = end(from);
            String symbol = AssemblyText.name(starts.getOrDefault(from, labels.getOrDefault(from, "")));
            return new FunctionCode(
                    symbol.isEmpty() && !image.tables().relocatable() ? "0x" + Long.toHexString(from) : symbol,
                    from,
                    mapping.withoutData(from, image.bytes(header, from, until - from)),
                    within(placed, from, until),
                    within(image.relocations().of(header), from, until),
                    this);
        }

        private List<List<SourceFrame>> frames(List<Long> addresses) {
            if (text.isEmpty()) {
                return debugInfo.frames(image.tables().relocatable() ? header.index() : -1, addresses);
            }
            return addresses.stream()
                    .map(address -> Optional.ofNullable(placed.floorEntry(address))
                            .flatMap(line -> text.get().source(line.getValue().number()))
                            .stream()
                            .toList())
                    .toList();
        }

        @Override
        public Optional<Bytes> constant(Reference place) {
            return image.constant(text.isEmpty() ? own(place) : place);
        }

        /** A place with no symbol lies in this section. */
        private Reference own(Reference place) {
            return place.symbol().isEmpty() ? new Reference(image.symbol(header.index()), place.offset()) : place;
        }

        @Override
        public Optional<String> unresolved(Reference place) {
            return image.relocations().unresolved(place);
        }

        @Override
        public List<Long> jumpTable(Reference place, int entryBytes, int most) {
            return image.jumpTable(header, own(place), entryBytes, most);
        }

        @Override
        public SourceMap sourceMap() {
            return sourceMap;
        }

        @Override
        public Optional<FunctionCode> function(Reference place) {
            Reference start = links.follow(own(place));
            return image.section(start)
                    .map(section -> code.get(section.index()))
                    .filter(section -> section.isEntry(start.offset()))
                    .map(section -> section.at(start.offset()));
        }

        @Override
        public Reference linked(Reference place) {
            return links.follow(place);
        }

        /** Hand-written assembly calls plain labels. The symbol of an ifunc stands at its resolver, which no call runs. */
        private boolean isEntry(long address) {
            return (starts.containsKey(address) || labels.containsKey(address)) && !resolvers.contains(address);
        }
    }

    private static <T> NavigableMap<Integer, T> within(NavigableMap<Long, T> all, long from, long until) {
        NavigableMap<Integer, T> part = new TreeMap<>();
        all.subMap(from, until).forEach((address, value) -> part.put((int) (address - from), value));
        return part;
    }
}
