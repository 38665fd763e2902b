package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Scratch;
import dev.exegete.format.Source;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.Magic;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A file of code, whatever its kind: which instruction set it is for, and its functions. */
public final class CodeFile {
    public static final long MOST_BINARY_BYTES = Integer.MAX_VALUE;
    public static final int MOST_TEXT_BYTES = 16 << 20;
    public static final int LONGEST_LINE = 8192;

    /** Enough to reach the signature of a PE file. */
    private static final int HEAD_BYTES = 4096;

    /** An instruction set to try a text on, with the dialects that the text may be in. */
    public record Candidate(Llvm llvm, Syntax syntax) {}

    /** The functions of a member of an archive, which is named as in {@code libz.a(crc32.o)}, or of the whole file. */
    public record Part(String name, Stream<FunctionCode> functions) {}

    private final String name;
    private final List<BinaryParts.Part> parts;
    private final String architecture;
    private final String variant;
    private final List<String> warnings = new ArrayList<>();

    /** Of several instruction sets it takes the one that is {@code wanted}, or else the one with the most code. */
    private CodeFile(String name, BinaryParts binary, String wanted) {
        this.name = name;
        this.parts = binary.all();
        Map<String, Long> bytes = new TreeMap<>();
        parts.forEach(
                part -> part.functions().architectures().forEach((key, size) -> bytes.merge(key, size, Long::sum)));
        this.architecture = bytes.containsKey(wanted)
                ? wanted
                : bytes.keySet().stream()
                        .max(Comparator.comparing(key -> bytes.getOrDefault(key, 0L)))
                        .orElse(parts.getFirst().functions().tables().architecture());
        String declared = parts.getFirst().functions().tables().variant();
        this.variant = ArmMapping.isArm(architecture)
                ? architecture + declared.replaceFirst("^(arm|thumb)(eb)?", "")
                : architecture;
        binary.unread().forEach(sentence -> warnings.add(name + ": " + sentence));
        bytes.remove(architecture);
        if (!bytes.isEmpty()) {
            warnings.add(name + ": its code for " + architecture + " is read, and not that for "
                    + String.join(" and ", bytes.keySet()) + "; --mtriple chooses");
        }
    }

    /** A text is for the first candidate that assembles it. There must be one, which also reads binaries for any instruction set. */
    public static CodeFile read(Source source, List<Supplier<Candidate>> candidates) {
        try (Scratch scratch = Scratch.file(Scratch.TMPDIR, Scratch.PRIVATE);
                InputStream in = new BufferedInputStream(source.opener().open())) {
            Path copy = scratch.path();
            Llvm llvm = candidates.getFirst().get().llvm();
            in.mark(HEAD_BYTES);
            boolean binary = isBinary(Bytes.of(in.readNBytes(HEAD_BYTES)), llvm);
            in.reset();
            if (!binary) {
                return read(
                        source.name(), copy, llvm, Optional.of(TextFile.assemble(source.name(), in, candidates, copy)));
            }
            Path file = Path.of(source.name());
            if (Files.isRegularFile(file)) {
                return read(source.name(), file, llvm, Optional.empty());
            }
            try (OutputStream out = Files.newOutputStream(copy, StandardOpenOption.WRITE)) {
                IOUtils.copyLarge(in, out, 0, MOST_BINARY_BYTES + 1);
            }
            return read(source.name(), copy, llvm, Optional.empty());
        } catch (IOException e) {
            throw BadInputException.cannot("read", Path.of(source.name()), e);
        } catch (LlvmException e) {
            throw new BadInputException(source.name() + ": " + e.reason(), e);
        } catch (BadInputException e) {
            throw String.valueOf(e.getMessage()).startsWith(source.name()) ? e : e.at(source.name());
        }
    }

    private static boolean isBinary(Bytes head, Llvm llvm) {
        Magic magic = llvm.binaries().identify(head);
        Optional<String> other = UnreadFiles.of(head, magic);
        if (other.isPresent()) {
            throw new BadInputException("it is " + other.get());
        }
        // LLVM takes any two zeros for COFF of no machine, as in an endless stream of them.
        return magic != Magic.UNKNOWN && !head.hex().startsWith("00000000");
    }

    private static CodeFile read(String name, Path file, Llvm llvm, Optional<AssemblyText> text) throws IOException {
        return new CodeFile(
                name, new BinaryParts(file, llvm, text), llvm.tables().architecture());
    }

    /** LLVM's name for it. */
    public String architecture() {
        return architecture;
    }

    /** The same, for 32-bit Arm with the version and the profile where those are known, as in {@code thumbv7em}. */
    public String variant() {
        return variant;
    }

    /** What is left out of it. */
    public List<String> warnings() {
        return warnings;
    }

    public Stream<Part> parts() {
        return parts.stream()
                .map(part -> new Part(
                        part.member().isEmpty() ? name : name + "(" + part.member() + ")",
                        part.functions().of(architecture)));
    }

    public Stream<FunctionCode> functions() {
        return parts().flatMap(Part::functions);
    }
}
