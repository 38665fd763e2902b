package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Scratch;
import dev.exegete.format.Source;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ElfTables;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A file of code, whatever its kind: which instruction set it is for, and its functions. */
public final class CodeFile {
    public static final long MOST_BINARY_BYTES = Integer.MAX_VALUE;
    public static final int MOST_TEXT_BYTES = 16 << 20;
    public static final int LONGEST_LINE = 8192;

    private static final Bytes ELF = Bytes.ofHex("7f454c46");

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
                return read(copy, candidates, Optional.of(TextFile.assemble(source.name(), in, candidates, copy)));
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

    /** LLVM's name for it. */
    public String architecture() {
        return architecture;
    }

    public Stream<FunctionCode> functions() {
        return functions.all();
    }
}
