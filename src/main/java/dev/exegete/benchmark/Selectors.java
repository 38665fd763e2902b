package dev.exegete.benchmark;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the opcodes that a name, glob, mnemonic, form, intrinsic or line of assembly stands for, in any letter case. */
final class Selectors {
    /**
     * What one selector chose.
     *
     * @param line the line of assembly, if the selector was one
     * @param example that line's instruction
     */
    public record Choice(
            List<Integer> opcodes,
            @Nullable String line,
            @Nullable Inst example) {}

    private static final Pattern WORD_END = Pattern.compile("[\\s{]");

    private static final int SUGGESTED = 6;

    private final Llvm llvm;
    private final Target target;
    private final List<String> names;
    private final List<List<String>> mnemonics = new ArrayList<>();

    public Selectors(Llvm llvm, Target target) {
        this.llvm = llvm;
        this.target = target;
        this.names = llvm.tables().opcodeNames();
    }

    /** Throws {@link BadInputException}, with the nearest names, if it chooses nothing. */
    public List<Choice> choose(String selector) {
        String text = selector.strip();
        if (text.isEmpty()) {
            throw new BadInputException("a selector is empty");
        }
        if (text.chars().anyMatch(Character::isWhitespace)) {
            return List.of(line(text));
        }
        Optional<Syntax.Intrinsics> intrinsics = target.syntax().intrinsics();
        if (Intrinsics.NAME.matcher(text).matches() && llvm.isNative() && intrinsics.isPresent()) {
            return Intrinsics.lines(text, intrinsics.get()).stream()
                    .map(this::line)
                    .toList();
        }
        List<Integer> found = names.contains(text)
                ? List.of(names.indexOf(text))
                : where(id -> names.get(id).equalsIgnoreCase(text));
        if (found.isEmpty()) {
            found = text.chars().anyMatch(c -> "*?[{".indexOf(c) >= 0)
                    ? glob(text)
                    : byMnemonic(text.toLowerCase(Locale.ROOT));
        }
        return found.isEmpty() ? unlisted(text) : List.of(new Choice(found, null, null));
    }

    /** The opcodes whose names match; there is at least one. */
    public List<Integer> glob(String glob) {
        try {
            PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob.toLowerCase(Locale.ROOT));
            List<Integer> found =
                    where(id -> matcher.matches(Path.of(names.get(id).toLowerCase(Locale.ROOT))));
            if (found.isEmpty()) {
                throw new BadInputException(
                        "no opcode matches '" + glob + "'" + Causes.nearest(glob.replace("*", ""), names));
            }
            return found;
        } catch (PatternSyntaxException e) {
            throw new BadInputException("bad glob '" + glob + "': " + e.getDescription(), e);
        }
    }

    private List<Integer> byMnemonic(String mnemonic) {
        return where(id ->
                mnemonics().stream().anyMatch(dialect -> word(dialect.get(id)).equals(mnemonic)));
    }

    /**
     * LLVM's table lacks aliases, and mnemonics that hold a condition, as {@code cmovne} does. The assembler knows them,
     * so it is tried on the operands of each opcode whose mnemonic starts alike.
     */
    private List<Choice> unlisted(String word) {
        String mnemonic = word.toLowerCase(Locale.ROOT);
        List<Integer> alike = where(id -> mnemonics().stream()
                .map(dialect -> dialect.get(id))
                .anyMatch(start -> !start.isEmpty() && !WORD_END.matcher(start).find() && mnemonic.startsWith(start)));
        List<String> lines = new ArrayList<>(List.of(mnemonic));
        List<Inst> samples = new ArrayList<>();
        ParallelSnippetGenerator copies = new ParallelSnippetGenerator(target.helpers(), 0);
        for (Templates.Answer answer : target.templates()
                .describe(llvm.describe(alike).stream()
                        .map(opcode -> new Templates.Request(opcode, null))
                        .toList())) {
            if (answer instanceof Templates.Variants(List<InstructionTemplate> templates)) {
                samples.add(templates.getFirst().context().real().apply(copies.example(templates.getFirst())));
            }
        }
        for (Encoding sample : llvm.encode(samples)) {
            if (sample instanceof Encoding.Encoded encoded) {
                lines.add(
                        mnemonic + encoded.text().substring(word(encoded.text()).length()));
            }
        }
        Map<List<Integer>, Choice> choices = new LinkedHashMap<>();
        for (String line : lines) {
            try {
                Choice choice = line(line);
                choices.putIfAbsent(choice.opcodes(), choice);
            } catch (BadInputException e) {
                // These operands do not suit it; others may.
            }
        }
        if (!choices.isEmpty()) {
            return List.copyOf(choices.values());
        }
        Set<String> known = new LinkedHashSet<>(names);
        mnemonics().forEach(dialect -> dialect.forEach(start -> known.add(word(start))));
        throw new BadInputException("unknown opcode or mnemonic '" + word + "'" + Causes.nearest(word, known));
    }

    private Choice line(String line) {
        String text = target.syntax().example(line.toLowerCase(Locale.ROOT)).orElse(line.toLowerCase(Locale.ROOT));
        List<String> errors = new ArrayList<>();
        for (int dialect : target.syntax().dialects(text)) {
            try {
                Inst inst = target.templates()
                        .single(llvm.decode(llvm.assemble(text, dialect, null).text()))
                        .orElseThrow(() -> new BadInputException(
                                "'" + line + "' is not exactly one instruction; 'exegete snippet' measures several"));
                return new Choice(List.of(inst.opcode()), line, inst);
            } catch (LlvmException e) {
                errors.add(e.reason());
            }
        }
        throw new BadInputException("cannot assemble '" + line + "': " + errors.getFirst() + suggestions(word(text)));
    }

    /** The forms that a mnemonic has, or else the mnemonics that are spelled most like it. */
    private String suggestions(String mnemonic) {
        List<Integer> own = byMnemonic(mnemonic);
        if (own.isEmpty()) {
            Stream<String> known = mnemonics().stream().flatMap(List::stream).map(Selectors::word);
            return Causes.nearest(mnemonic, known.distinct().toList());
        }
        String advice = "; '" + mnemonic + "' alone measures all " + own.size() + " of its opcodes, such as ";
        return own.stream()
                .map(names::get)
                .sorted(Comparator.comparingInt(String::length))
                .limit(SUGGESTED)
                .collect(Collectors.joining(", ", advice, ""));
    }

    private List<List<String>> mnemonics() {
        if (mnemonics.isEmpty()) {
            target.syntax().dialects("").forEach(dialect -> mnemonics.add(llvm.mnemonics(dialect)));
        }
        return mnemonics;
    }

    private static String word(String start) {
        Matcher end = WORD_END.matcher(start);
        return end.find() ? start.substring(0, end.start()) : start;
    }

    private List<Integer> where(IntPredicate test) {
        return IntStream.range(0, names.size()).filter(test).boxed().toList();
    }
}
