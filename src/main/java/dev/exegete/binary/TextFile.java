package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Makes an object file of a text, for the first instruction set that it can be code of. */
final class TextFile {
    /** Comments, strings and debug data, which may be of any length. */
    private static final Pattern UNNEEDED =
            Pattern.compile("\\s*+(#|;|//|\\.(ascii|asciz|string|base64|file|ident)\\s)");

    private static final Pattern BRANCH = Pattern.compile("[ ,]\\.L");

    /** The fence of a block of code in Markdown. */
    private static final Pattern FENCE = Pattern.compile("\\s*```[\\w+-]*\\s*");

    /** With such an {@link InstructionSets#fit}, no other instruction set is tried. */
    private static final double SURE = 0.8;

    /** Random words reach 0.5 on a dense instruction set. */
    private static final double POSSIBLE = 0.55;

    /** So many lines of a listing may be no instructions: a disassembler also lists the data among them. */
    private static final int MOST_UNKNOWN = 64;

    private record Failure(CodeFile.Candidate candidate, int line, LlvmException error) {}

    private final String name;
    private final List<String> lines;
    private final TextReader reader;
    private final Path object;
    private final List<Failure> failures = new ArrayList<>();

    private TextFile(String name, List<String> lines, Path object) {
        this.name = name;
        this.lines = lines;
        this.reader = TextReader.of(lines);
        this.object = object;
    }

    /** Writes the object file. If no candidate assembles it, the error is that of the one that got furthest. */
    static AssemblyText assemble(
            String name, InputStream in, List<Supplier<CodeFile.Candidate>> candidates, Path object)
            throws IOException {
        return new TextFile(name, lines(in), object).assemble(candidates);
    }

    private static List<String> lines(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(CodeFile.MOST_TEXT_BYTES + 1);
        if (bytes.length > CodeFile.MOST_TEXT_BYTES) {
            throw new BadInputException(
                    "a text may have " + (CodeFile.MOST_TEXT_BYTES >> 20) + " MiB; pass the binary itself");
        }
        String text = TextInput.reader(new ByteArrayInputStream(bytes)).readAllAsString();
        // A pasted text may have a stray zero.
        long controls = text.chars()
                .limit(CodeFile.LONGEST_LINE)
                .filter(each -> each < '\t')
                .count();
        if (controls > 2) {
            throw new BadInputException("it is " + UnreadFiles.UNKNOWN);
        }
        List<String> written =
                TextInput.unpasted(text).replace('\0', ' ').lines().toList();
        List<String> lines = new ArrayList<>();
        for (String line : written) {
            boolean isLong = line.length() > CodeFile.LONGEST_LINE;
            if (isLong && !UNNEEDED.matcher(line).lookingAt()) {
                throw new BadInputException(UnreadText.explain(written)
                        .orElse("line " + (lines.size() + 1) + " is longer than the limit of " + CodeFile.LONGEST_LINE
                                + " characters; pass the binary itself"));
            }
            lines.add(isLong || FENCE.matcher(line).matches() ? "" : line);
        }
        return lines;
    }

    private AssemblyText assemble(List<Supplier<CodeFile.Candidate>> candidates) throws IOException {
        Optional<String> stated = InstructionSets.stated(lines);
        String wanted =
                candidates.size() > 1 ? InstructionSets.guessed(stated, lines) : stated.orElse(InstructionSets.ANY);
        Map<CodeFile.Candidate, Double> possible = new LinkedHashMap<>();
        for (Supplier<CodeFile.Candidate> next : candidates) {
            CodeFile.Candidate candidate = next.get();
            if (!candidate.llvm().tables().architecture().matches(wanted)) {
                continue;
            }
            List<ListedCode.Row> encoded = reader.encoded(lines, candidate);
            double fit = encoded.isEmpty() ? 1 : InstructionSets.fit(encoded, candidate.llvm());
            Optional<AssemblyText> text =
                    fit >= SURE ? assemble(candidate, reader.statements(lines, candidate)) : Optional.empty();
            if (text.isPresent()) {
                return text.get();
            }
            if (fit < SURE && fit > POSSIBLE) {
                possible.put(candidate, fit);
            }
        }
        // Arm and Thumb in one listing fit neither well, and not every CPU has both.
        List<CodeFile.Candidate> likeliest = possible.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .map(Map.Entry::getKey)
                .limit(stated.isPresent() ? possible.size() : 1)
                .filter(_ -> stated.isPresent() || failures.isEmpty())
                .toList();
        for (CodeFile.Candidate candidate : likeliest) {
            Optional<AssemblyText> text = assemble(candidate, reader.statements(lines, candidate));
            if (text.isPresent()) {
                return text.get();
            }
        }
        if (failures.isEmpty()) {
            throw new BadInputException((wanted.equals(InstructionSets.ANY)
                            ? "its bytes are not its instructions in any instruction set that was tried"
                            : "the code is for " + wanted.replace("|", " or "))
                    + "; name its --mtriple and --mcpu");
        }
        Failure furthest = furthest();
        boolean isListing = !(reader instanceof GnuAssembly);
        return (isListing ? withoutUnknown(furthest) : Optional.<AssemblyText>empty())
                .orElseThrow(() -> new BadInputException(
                        UnreadText.explain(isListing ? List.of() : lines)
                                .map(what -> name + ": " + what)
                                .orElse(name + ":" + furthest.line() + ": "
                                        + furthest.error().reason()),
                        furthest.error()));
    }

    private Failure furthest() {
        return failures.stream()
                .reduce(BinaryOperator.maxBy(Comparator.comparingInt(Failure::line)))
                .orElseThrow();
    }

    /** Marks a few lines as unknown, so that only their own loops are lost. Not a branch, since its loop would then go unseen. */
    private Optional<AssemblyText> withoutUnknown(Failure first) throws IOException {
        Optional<String> filler = first.candidate().syntax().filler();
        List<AssemblyText.Statement> statements = new ArrayList<>(reader.statements(lines, first.candidate()));
        long most = Math.min(
                MOST_UNKNOWN,
                statements.stream()
                                .filter(each -> !each.instruction().isEmpty())
                                .count()
                        / 8);
        int line = first.line();
        for (int count = 0; count < most && line <= statements.size(); count++) {
            AssemblyText.Statement unknown = statements.get(line - 1);
            if (filler.isEmpty()
                    || unknown.instruction().isEmpty()
                    || BRANCH.matcher(unknown.instruction()).find()) {
                break;
            }
            statements.set(
                    line - 1,
                    new AssemblyText.Statement(
                            unknown.before(), filler.get(), unknown.percent(), FunctionCode.Omission.INSTRUCTION));
            failures.clear();
            Optional<AssemblyText> text = assemble(first.candidate(), statements);
            if (text.isPresent()) {
                return text;
            }
            line = furthest().line();
        }
        return Optional.empty();
    }

    private Optional<AssemblyText> assemble(CodeFile.Candidate candidate, List<AssemblyText.Statement> statements)
            throws IOException {
        AssemblyText text = new AssemblyText(lines, statements);
        for (int dialect : candidate.syntax().dialects(text.assembly())) {
            try {
                Bytes assembled = candidate.llvm().binaries().object(text.assembly(), dialect);
                Files.write(object, assembled.toArray(), StandardOpenOption.WRITE);
                return Optional.of(text);
            } catch (LlvmException e) {
                // Some assemblers crash on what is not theirs. A limit that the text exceeds stops the first already.
                if (e.line().isEmpty() && failures.isEmpty()) {
                    throw UnreadText.explain(lines)
                            .<RuntimeException>map(what -> new BadInputException(what, e))
                            .orElse(e);
                }
                failures.add(new Failure(candidate, e.line().orElse(0), e));
            }
        }
        return Optional.empty();
    }
}
