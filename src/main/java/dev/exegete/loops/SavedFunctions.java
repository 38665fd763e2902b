package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.Routines;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.binary.Surroundings;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.SavedCode;
import dev.exegete.measurement.SavedCode.Place;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Takes a function out of its file, with all that its loops ask of that, and makes it a function again. */
public final class SavedFunctions {
    /** The bytes of code and constants that are kept for one function. */
    public static final int MOST_BYTES = 256 << 10;

    /** As many as a file gives of one constant, so that a table holds the same data. */
    private static final int CONSTANT_BYTES = 2048;

    private final List<Recorder> functions = new ArrayList<>();

    /** By symbol and offset; none overlaps another. */
    private final Map<String, NavigableMap<Long, Bytes>> constants = new TreeMap<>();

    private SavedFunctions() {}

    /** Empty if it is too large. Its loops' digests ask for all the callees and jump tables that a trace can. */
    static Optional<SavedCode> save(Routines routines, FunctionCode function) {
        if (function.code().size() > MOST_BYTES) {
            return Optional.empty();
        }
        SavedFunctions saved = new SavedFunctions();
        Routine routine = routines.of(saved.recorder(function).recorded());
        routine.graph().loops().forEach(loop -> CodeDigest.of(routines, loop));
        routine.graph().blocks().stream()
                .flatMap(block -> routine.readable(block).stream())
                .flatMap(each -> each.operation().field().stream())
                .forEach(field -> routine.function().file().constant(field.place()));
        long bytes = Stream.concat(
                        saved.functions.stream().map(each -> each.original.code()),
                        saved.constants.values().stream().flatMap(runs -> runs.values().stream()))
                .mapToLong(Bytes::size)
                .sum();
        return bytes > MOST_BYTES ? Optional.empty() : Optional.of(saved.code());
    }

    private SavedCode code() {
        List<SavedCode.Constant> all = new ArrayList<>();
        constants.forEach((symbol, runs) -> runs.forEach(
                (offset, bytes) -> all.add(new SavedCode.Constant(new Place(symbol, offset), bytes.hex()))));
        return new SavedCode(functions.stream().map(Recorder::saved).toList(), all);
    }

    private Recorder recorder(FunctionCode function) {
        for (Recorder known : functions) {
            if (known.original.address() == function.address()
                    && known.original.code().equals(function.code())) {
                return known;
            }
        }
        functions.add(new Recorder(function));
        return functions.getLast();
    }

    /** Joins it with the runs that it overlaps. */
    private void keep(Reference place, Bytes bytes) {
        NavigableMap<Long, Bytes> runs = constants.computeIfAbsent(place.symbol(), _ -> new TreeMap<>());
        runs.merge(place.offset(), bytes, BinaryOperator.maxBy(Comparator.comparingInt(Bytes::size)));
        long start = runs.firstKey();
        for (long next : List.copyOf(runs.tailMap(start, false).keySet())) {
            Bytes run = requireNonNull(runs.get(start));
            long shared = start + run.size() - next;
            if (shared > 0) {
                Bytes more = runs.remove(next);
                runs.put(start, Bytes.join(List.of(run, more.slice((int) Math.min(shared, more.size()), more.size()))));
            } else {
                start = next;
            }
        }
    }

    private static Place place(Reference reference) {
        return new Place(reference.symbol(), reference.offset());
    }

    private final class Recorder implements Surroundings {
        private final FunctionCode original;
        private final Set<SavedCode.Callee> callees = new LinkedHashSet<>();
        private final Set<SavedCode.JumpTable> tables = new LinkedHashSet<>();

        private final Set<SavedCode.Link> links = new LinkedHashSet<>();

        Recorder(FunctionCode original) {
            this.original = original;
        }

        FunctionCode recorded() {
            return new FunctionCode(
                    original.name(),
                    original.address(),
                    original.code(),
                    original.lines(),
                    original.references(),
                    this);
        }

        @Override
        public Optional<Bytes> constant(Reference place) {
            Optional<Bytes> bytes = original.file().constant(place);
            bytes.ifPresent(known -> keep(place, known));
            return bytes;
        }

        @Override
        public List<Long> jumpTable(Reference place, int entryBytes, int most) {
            List<Long> targets = original.file().jumpTable(place, entryBytes, most);
            tables.add(new SavedCode.JumpTable(place(place), entryBytes, targets));
            return targets;
        }

        @Override
        public Optional<FunctionCode> function(Reference place) {
            Optional<Recorder> callee = original.file().function(place).map(SavedFunctions.this::recorder);
            callee.ifPresent(known -> callees.add(new SavedCode.Callee(place(place), functions.indexOf(known))));
            return callee.map(Recorder::recorded);
        }

        @Override
        public Reference linked(Reference place) {
            Reference target = original.file().linked(place);
            if (!target.equals(place)) {
                links.add(new SavedCode.Link(place(place), place(target)));
            }
            return target;
        }

        SavedCode.Function saved() {
            List<SavedCode.Line> lines = new ArrayList<>();
            original.lines()
                    .forEach((offset, line) ->
                            lines.add(new SavedCode.Line(offset, line.number(), line.percent(), line.marked())));
            List<SavedCode.Relocation> relocations = new ArrayList<>();
            original.references()
                    .forEach((offset, named) -> relocations.add(new SavedCode.Relocation(offset, place(named))));
            return new SavedCode.Function(
                    original.name(),
                    original.address(),
                    original.code().hex(),
                    lines,
                    relocations,
                    List.copyOf(callees),
                    List.copyOf(tables),
                    List.copyOf(links));
        }
    }

    /** Throws {@link BadInputException} if it is damaged. */
    public static FunctionCode restore(SavedCode code) {
        boolean whole = !code.functions().isEmpty()
                && Stream.concat(
                                code.functions().stream().map(SavedCode.Function::bytes),
                                code.constants().stream().map(SavedCode.Constant::bytes))
                        .allMatch(SavedFunctions::isHex)
                && code.functions().stream()
                        .flatMap(function -> function.callees().stream())
                        .allMatch(callee -> callee.function() >= 0
                                && callee.function() < code.functions().size());
        if (!whole) {
            throw new BadInputException("the code of a function is damaged; save the baseline again");
        }
        Map<Place, Bytes> constants = new LinkedHashMap<>();
        code.constants().forEach(constant -> constants.put(constant.place(), Bytes.ofHex(constant.bytes())));
        List<FunctionCode> functions = new ArrayList<>();
        for (SavedCode.Function saved : code.functions()) {
            NavigableMap<Integer, FunctionCode.Line> lines = new TreeMap<>();
            saved.lines()
                    .forEach(line -> lines.put(
                            line.offset(), new FunctionCode.Line(line.number(), line.percent(), line.marked())));
            NavigableMap<Integer, Reference> references = new TreeMap<>();
            saved.relocations()
                    .forEach(each -> references.put(
                            each.offset(),
                            new Reference(each.place().symbol(), each.place().offset())));
            functions.add(new FunctionCode(
                    saved.name(),
                    saved.address(),
                    Bytes.ofHex(saved.bytes()),
                    lines,
                    references,
                    new Restored(saved, functions, constants)));
        }
        return functions.getFirst();
    }

    static boolean isHex(String text) {
        return !text.isEmpty() && text.length() % 2 == 0 && text.chars().allMatch(HexFormat::isHexDigit);
    }

    /** A class and no record, since functions are told apart by the identity of their surroundings. */
    private static final class Restored implements Surroundings {
        private final SavedCode.Function saved;
        private final List<FunctionCode> functions;
        private final Map<Place, Bytes> constants;

        Restored(SavedCode.Function saved, List<FunctionCode> functions, Map<Place, Bytes> constants) {
            this.saved = saved;
            this.functions = functions;
            this.constants = constants;
        }

        @Override
        public Optional<Bytes> constant(Reference place) {
            for (var run : constants.entrySet()) {
                long from = place.offset() - run.getKey().offset();
                int size = run.getValue().size();
                if (run.getKey().symbol().equals(place.symbol()) && from >= 0 && from < size) {
                    return Optional.of(run.getValue().slice((int) from, (int) Math.min(size, from + CONSTANT_BYTES)));
                }
            }
            return Optional.empty();
        }

        @Override
        public List<Long> jumpTable(Reference place, int entryBytes, int most) {
            return saved.jumpTables().stream()
                    .filter(table -> table.place().equals(place(place)) && table.entryBytes() == entryBytes)
                    .map(SavedCode.JumpTable::targets)
                    .max(Comparator.comparingInt(List::size))
                    .map(targets -> targets.subList(0, Math.min(most, targets.size())))
                    .orElse(List.of());
        }

        @Override
        public Reference linked(Reference place) {
            return saved.links().stream()
                    .filter(link -> link.place().equals(place(place)))
                    .findFirst()
                    .map(link ->
                            new Reference(link.target().symbol(), link.target().offset()))
                    .orElse(place);
        }

        @Override
        public Optional<FunctionCode> function(Reference place) {
            return saved.callees().stream()
                    .filter(callee -> callee.place().equals(place(place)))
                    .findFirst()
                    .map(callee -> functions.get(callee.function()));
        }
    }
}
