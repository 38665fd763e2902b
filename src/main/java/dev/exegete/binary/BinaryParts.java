package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.FilePart;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.Magic;
import dev.exegete.llvm.ObjectTables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the objects of a file: itself, the members of an archive, or the slices of a universal file. */
final class BinaryParts {
    /** {@code member} is its name in an archive, with a number from the second of a name on; or else empty. */
    record Part(String member, ObjectFunctions functions) {}

    private final Llvm llvm;
    private final Optional<AssemblyText> text;
    private final Map<Path, ByteBuffer> mapped = new HashMap<>();
    private final List<Part> parts = new ArrayList<>();
    private final Map<List<String>, Integer> named = new HashMap<>();

    /** By what they are, the members that are not read. */
    private final Map<String, List<String>> unread = new LinkedHashMap<>();

    /** {@code text} is what the file was assembled from. Throws {@link BadInputException} if no part can be read. */
    BinaryParts(Path file, Llvm llvm, Optional<AssemblyText> text) throws IOException {
        this.llvm = llvm;
        this.text = text;
        mapped.put(file, ObjectImage.map(file));
        for (FilePart part : llvm.binaries().parts(file)) {
            try {
                read(part);
            } catch (LlvmException e) {
                throw within(part, new BadInputException(e.reason(), e));
            } catch (BadInputException e) {
                throw within(part, e);
            }
        }
        boolean hasCode =
                parts.stream().anyMatch(part -> !part.functions.architectures().isEmpty());
        if (parts.isEmpty() || (!hasCode && !unread.isEmpty())) {
            throw new BadInputException(
                    unread().stream().findFirst().orElse("it is an archive without an ELF, COFF or Mach-O object"));
        }
    }

    private static BadInputException within(FilePart part, BadInputException problem) {
        return part.member().isEmpty() ? problem : problem.at(part.member());
    }

    /** Archives also hold files that are no code, such as an rlib's metadata, which are passed over. */
    private void read(FilePart part) throws IOException {
        if (part.magic() != Magic.OBJECT) {
            UnreadFiles.of(part.magic()).ifPresent(what -> leaveOut(part, what));
            return;
        }
        ObjectTables tables = llvm.binaries().tables(part);
        List<ObjectTables.Section> code = tables.sections().stream()
                .filter(ObjectTables.Section::executable)
                .toList();
        if (tables.symbols().stream().anyMatch(symbol -> symbol.name().endsWith("__gnu_lto_slim"))) {
            leaveOut(part, UnreadFiles.GCC_LTO);
        } else if (!code.isEmpty() && code.stream().allMatch(section -> section.offset() < 0)) {
            leaveOut(part, UnreadFiles.DEBUG_ONLY);
        } else {
            var image = new ObjectImage(bytes(part), tables);
            int number = named.merge(List.of(part.member(), tables.architecture()), 1, Integer::sum);
            // The slices of a universal file may be for two versions of one instruction set.
            if (number == 1 || !part.member().isEmpty()) {
                parts.add(new Part(
                        number == 1 ? part.member() : part.member() + "#" + number,
                        new ObjectFunctions(part, image, llvm, text, ObjectImage::unwound)));
            }
        }
    }

    private ByteBuffer bytes(FilePart part) throws IOException {
        ByteBuffer whole = mapped.get(part.file());
        if (whole == null) {
            whole = ObjectImage.map(part.file());
            mapped.put(part.file(), whole);
        }
        if (part.offset() + part.size() > whole.capacity()) {
            throw new BadInputException("it is cut off");
        }
        return whole.slice((int) part.offset(), (int) part.size());
    }

    private void leaveOut(FilePart part, String what) {
        unread.computeIfAbsent(what, _ -> new ArrayList<>()).add(part.member());
    }

    /** There is at least one. */
    List<Part> all() {
        return parts;
    }

    /** A sentence for each kind of member that is left out. */
    List<String> unread() {
        return unread.entrySet().stream()
                .map(each -> subject(each.getValue()) + " is " + each.getKey())
                .toList();
    }

    private static String subject(List<String> members) {
        if (members.getFirst().isEmpty()) {
            return "it";
        }
        return "its member " + members.getFirst()
                + (members.size() > 1 ? ", like " + (members.size() - 1) + " more," : "");
    }
}
