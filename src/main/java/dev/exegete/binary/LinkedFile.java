package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.FilePart;
import dev.exegete.llvm.FrameDescription;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Magic;
import dev.exegete.llvm.ObjectTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** A program or a library, by the addresses that a running process is found at. Thread-safe. */
public final class LinkedFile {
    /** The rules of unwinding at one address. See {@link FrameDescription}. */
    public record Unwinding(FrameDescription.Rules rules, boolean ofSignal) {}

    /** An entry of the unwind table, as the rules from each of some addresses on. */
    private record Described(NavigableMap<Long, Unwinding> rows, long end) {}

    private final List<ObjectTables.Section> code;
    private final ObjectFunctions functions;
    private final UnwindTable table;
    private final Map<Integer, Described> described = new ConcurrentHashMap<>();

    /** Most functions have the same few rules. */
    private final Map<Unwinding, Unwinding> distinct = new ConcurrentHashMap<>();

    /**
     * Reads its tables.
     *
     * @throws BadInputException or {@link LlvmException} unless it is a whole ELF file, for the instruction set of {@code llvm}
     */
    public LinkedFile(Path path, Llvm llvm) throws IOException {
        if (Files.size(path) > CodeFile.MOST_BINARY_BYTES) {
            throw new BadInputException("a binary may have 2 GiB");
        }
        FilePart whole = new FilePart("", path, 0, Files.size(path), Magic.OBJECT);
        ObjectTables tables = llvm.binaries().tables(whole);
        if (tables.relocatable()
                || tables.format() != ObjectTables.Format.ELF
                || !tables.architecture().equals(llvm.tables().architecture())) {
            throw new BadInputException("it is no program or library for this machine");
        }
        ObjectImage image = new ObjectImage(ObjectImage.map(path), tables);
        UnwindTable unwound = new UnwindTable(image, llvm);
        this.table = unwound;
        this.functions = new ObjectFunctions(whole, image, llvm, Optional.empty(), _ -> unwound.starts());
        this.code = tables.sections().stream()
                .filter(section -> section.executable() && section.offset() >= 0)
                .toList();
    }

    /** The address of the code at an offset of the file. */
    public OptionalLong address(long offset) {
        for (ObjectTables.Section section : code) {
            long address = section.address() + offset - section.offset();
            if (section.holds(address)) {
                return OptionalLong.of(address);
            }
        }
        return OptionalLong.empty();
    }

    /** Empty for the dynamic linker's stubs, and outside the code. Each call copies the function's bytes. */
    public Optional<FunctionCode> function(long address) {
        return functions.around(address);
    }

    /** For the first so many registers, which is to be the same number each time. */
    public Optional<Unwinding> unwinding(long address, int registers) {
        int number = table.before(address);
        if (number < 0) {
            return Optional.empty();
        }
        Described entry = described.computeIfAbsent(number, _ -> describe(number, registers));
        return Optional.ofNullable(address < entry.end ? entry.rows.floorEntry(address) : null)
                .map(Map.Entry::getValue);
    }

    private Described describe(int number, int registers) {
        NavigableMap<Long, Unwinding> rows = new TreeMap<>();
        Optional<FrameDescription> entry = table.read(number, registers);
        entry.ifPresent(own -> own.rows()
                .forEach(row -> rows.put(
                        row.address(),
                        distinct.computeIfAbsent(new Unwinding(row.rules(), own.ofSignal()), first -> first))));
        return new Described(rows, entry.map(own -> own.start() + own.size()).orElse(0L));
    }
}
