package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.LlvmException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Makes an object file of a text. */
final class TextFile {
    /** Comments, strings and debug data, which may be of any length. */
    private static final Pattern UNNEEDED =
            Pattern.compile("\\s*+(#|;|//|\\.(ascii|asciz|string|base64|file|ident)\\s)");

    private TextFile() {}

    private static String text(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(CodeFile.MOST_TEXT_BYTES + 1);
        if (bytes.length > CodeFile.MOST_TEXT_BYTES) {
            throw new BadInputException("a text may have " + (CodeFile.MOST_TEXT_BYTES >> 20) + " MiB; pass the binary itself");
        }
        String text = TextInput.reader(new ByteArrayInputStream(bytes)).readAllAsString();
        if (text.lines().limit(1).anyMatch(line -> line.contains("\0")) || text.startsWith("!<arch>")) {
            throw new BadInputException(
                    "it is neither text nor an ELF file; take the objects out of an archive with 'ar x'");
        }
        List<String> lines = new ArrayList<>();
        for (String line : text.lines().toList()) {
            if (line.length() > CodeFile.LONGEST_LINE && !UNNEEDED.matcher(line).lookingAt()) {
                throw new BadInputException("line " + (lines.size() + 1) + " is longer than the limit of "
                        + CodeFile.LONGEST_LINE + " characters; pass the binary itself");
            }
            lines.add(line.length() > CodeFile.LONGEST_LINE ? "" : line);
        }
        return String.join("\n", lines);
    }

    /** Writes the object file. If no candidate assembles it, the error is that of the one that got furthest. */
    static AssemblyText assemble(String name, InputStream in, List<Supplier<CodeFile.Candidate>> candidates, Path object)
            throws IOException {
        String written = text(in);
        List<LlvmException> errors = new ArrayList<>();
        Map<Syntax, AssemblyText> texts = new HashMap<>();
        for (Supplier<CodeFile.Candidate> next : candidates) {
            CodeFile.Candidate candidate = next.get();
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
}
