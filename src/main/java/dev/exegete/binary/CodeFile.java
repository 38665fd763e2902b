package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Scratch;
import dev.exegete.format.Source;
import dev.exegete.format.TextInput;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ElfTables;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A file of code, whatever its kind: which instruction set it is for, and its functions. */
public final class CodeFile {
    public static final long MOST_BINARY_BYTES = Integer.MAX_VALUE;
    public static final int MOST_TEXT_BYTES = 16 << 20;
    public static final int LONGEST_LINE = 8192;

    private static final Bytes ELF = Bytes.ofHex("7f454c46");

    /** Comments, strings and debug data, which may be of any length. */
    private static final Pattern UNNEEDED =
            Pattern.compile("\\s*+(#|;|//|\\.(ascii|asciz|string|base64|file|ident)\\s)");

    /** An instruction set to try a text on, with the dialects that the text may be in. */
    public record Candidate(Llvm llvm, Syntax syntax) {}

    private final String architecture;
    private final ElfFunctions functions;

    private CodeFile(String architecture, ElfFunctions functions) {
        this.architecture = architecture;
        this.functions = functions;
    }

    /** A text is for the first candidate that assembles it. There must be one, which also reads binaries for any instruction set. */
    public static CodeFile read(Source source, List<Supplier<Candidate>> candidates) {
        try (Scratch scratch = Scratch.file(Scratch.TMPDIR, Scratch.PRIVATE);
                InputStream in = new BufferedInputStream(source.opener().open())) {
            Path copy = scratch.path();
            in.mark(ELF.size());
            boolean binary = Bytes.of(in.readNBytes(ELF.size())).equals(ELF);
            in.reset();
            if (!binary) {
                return read(copy, candidates, Optional.of(assemble(source.name(), text(in), candidates, copy)));
            }
            Path file = Path.of(source.name());
            if (Files.isRegularFile(file)) {
                return read(file, candidates, Optional.empty());
            }
            try (OutputStream out = Files.newOutputStream(copy, StandardOpenOption.WRITE)) {
                IOUtils.copyLarge(in, out, 0, MOST_BINARY_BYTES + 1);
            }
            return read(copy, candidates, Optional.empty());
        } catch (IOException e) {
            throw BadInputException.cannot("read", Path.of(source.name()), e);
        } catch (LlvmException e) {
            throw new BadInputException(source.name() + ": " + e.reason(), e);
        } catch (BadInputException e) {
            throw String.valueOf(e.getMessage()).startsWith(source.name()) ? e : e.at(source.name());
        }
    }

    private static CodeFile read(Path file, List<Supplier<Candidate>> candidates, Optional<AssemblyText> text)
            throws IOException {
        if (Files.size(file) > MOST_BINARY_BYTES) {
            throw new BadInputException("a binary may have 2 GiB");
        }
        Llvm llvm = candidates.getFirst().get().llvm();
        ElfTables tables = llvm.binaries().tables(file);
        return new CodeFile(tables.architecture(), new ElfFunctions(file, tables, llvm, text));
    }

    private static String text(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MOST_TEXT_BYTES + 1);
        if (bytes.length > MOST_TEXT_BYTES) {
            throw new BadInputException("a text may have " + (MOST_TEXT_BYTES >> 20) + " MiB; pass the binary itself");
        }
        String text = TextInput.reader(new ByteArrayInputStream(bytes)).readAllAsString();
        if (text.lines().limit(1).anyMatch(line -> line.contains("\0")) || text.startsWith("!<arch>")) {
            throw new BadInputException(
                    "it is neither text nor an ELF file; take the objects out of an archive with 'ar x'");
        }
        List<String> lines = new ArrayList<>();
        for (String line : text.lines().toList()) {
            if (line.length() > LONGEST_LINE && !UNNEEDED.matcher(line).lookingAt()) {
                throw new BadInputException("line " + (lines.size() + 1) + " is longer than the limit of "
                        + LONGEST_LINE + " characters; pass the binary itself");
            }
            lines.add(line.length() > LONGEST_LINE ? "" : line);
        }
        return String.join("\n", lines);
    }

    /** Writes the object file. If no candidate assembles it, the error is that of the one that got furthest. */
    private static AssemblyText assemble(String name, String written, List<Supplier<Candidate>> candidates, Path object)
            throws IOException {
        List<LlvmException> errors = new ArrayList<>();
        Map<Syntax, AssemblyText> texts = new HashMap<>();
        for (Supplier<Candidate> next : candidates) {
            Candidate candidate = next.get();
            AssemblyText text = texts.computeIfAbsent(candidate.syntax(), syntax -> new AssemblyText(written, syntax));
            for (int dialect : candidate.syntax().dialects(text.assembly())) {
                try {
                    Bytes assembled = candidate.llvm().binaries().object(text.assembly(), dialect);
                    Files.write(object, assembled.toArray(), StandardOpenOption.WRITE);
                    return text;
                } catch (LlvmException e) {
                    if (e.line().isEmpty()) {
                        throw e;
                    }
                    errors.add(e);
                }
            }
        }
        LlvmException furthest = errors.stream()
                .reduce(BinaryOperator.maxBy(
                        Comparator.comparingInt(error -> error.line().orElse(0))))
                .orElseThrow();
        throw new BadInputException(name + ":" + furthest.line().orElse(0) + ": " + furthest.reason(), furthest);
    }

    /** LLVM's name for it. */
    public String architecture() {
        return architecture;
    }

    public Stream<FunctionCode> functions() {
        return functions.all();
    }
}
