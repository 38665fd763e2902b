package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.format.TextInput;
import dev.exegete.measurement.Labels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** Mismatches that are known and let pass. Classes are numbered anew in each LLVM, so entries name opcodes. */
public final class Accepted {
    public static final Accepted NONE = new Accepted(List.of());

    /** @param words an opcode or a glob, then perhaps a quantity, then perhaps a path or a port */
    private record Entry(String place, List<String> words) {
        boolean covers(String opcode, Subject subject) {
            return FilenameUtils.wildcardMatch(opcode, words.getFirst())
                    && (words.size() < 2
                            || words.get(1).equals(subject.quantity().toString()))
                    && (words.size() < 3 || words.get(2).equals(word(subject)));
        }
    }

    private final List<Entry> entries;
    private final Map<String, List<Entry>> byOpcode;
    private final List<Entry> globs;

    private Accepted(List<Entry> entries) {
        this.entries = entries;
        byOpcode = entries.stream()
                .collect(Collectors.groupingBy(entry -> entry.words().getFirst()));
        globs = entries.stream()
                .filter(entry -> entry.words().getFirst().matches(".*[*?].*"))
                .toList();
    }

    public static Accepted read(Path file) {
        List<Entry> entries = new ArrayList<>();
        try {
            List<String> lines = TextInput.settings(file).lines().toList();
            for (int number = 1; number <= lines.size(); number++) {
                String text = lines.get(number - 1).split("#", 2)[0].strip();
                if (!text.isEmpty()) {
                    entries.add(entry(file + ":" + number, text));
                }
            }
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
        return new Accepted(entries);
    }

    private static Entry entry(String place, String text) {
        List<String> words = List.of(text.split("\\s+", -1));
        List<String> quantities =
                Arrays.stream(Quantity.values()).map(Quantity::toString).toList();
        if (words.size() > 3) {
            throw new BadInputException("a line is an opcode, a quantity and a path or port, at most").at(place);
        }
        if (words.size() > 1 && !quantities.contains(words.get(1))) {
            throw new BadInputException(
                            "'" + Rows.plain(words.get(1)) + "' is not one of " + String.join(", ", quantities))
                    .at(place);
        }
        return new Entry(place, words);
    }

    private static String word(Subject subject) {
        return subject.name().replaceAll("[\\s#\\p{Cntrl}]", "_");
    }

    private Stream<Entry> covering(String opcode, Subject subject) {
        return Stream.concat(byOpcode.getOrDefault(opcode, List.of()).stream(), globs.stream())
                .filter(entry -> entry.covers(opcode, subject));
    }

    boolean covers(String opcode, Subject subject) {
        return covering(opcode, subject).findAny().isPresent();
    }

    /** Warns of entries that cover figures, all of which now allow the model. */
    public void warnOfStale(List<OpcodeReport> opcodes, Consumer<String> warn) {
        Map<Entry, Boolean> stale = new HashMap<>();
        for (OpcodeReport report : entries.isEmpty() ? List.<OpcodeReport>of() : opcodes) {
            for (Comparison each : report.comparisons()) {
                if (each.verdict().isEvidence() || each.verdict() == Verdict.UNSTABLE) {
                    covering(report.opcode(), each.subject())
                            .forEach(entry -> stale.merge(entry, each.verdict().allowsModel(), Boolean::logicalAnd));
                }
            }
        }
        Warnings warnings = new Warnings(warn);
        entries.stream()
                .filter(entry -> stale.getOrDefault(entry, false))
                .forEach(entry -> warnings.accept(
                        entry.place() + ": '" + String.join(" ", entry.words()) + "' is no longer a mismatch"));
        warnings.end();
    }

    /** A file that accepts every mismatch of some opcodes, those that were accepted before too. */
    public static String listing(List<OpcodeReport> opcodes) {
        Map<String, String> lines = new TreeMap<>();
        for (OpcodeReport opcode : opcodes) {
            opcode.comparisons().stream()
                    .filter(each -> each.verdict().refutesModel())
                    .forEach(each -> lines.putIfAbsent(
                            (opcode.opcode() + " " + each.subject().quantity() + " " + word(each.subject())).strip(),
                            "measured " + Comparison.spell(each.measured()) + ", model "
                                    + Labels.cycles(requireNonNull(each.model()))));
        }
        return lines.entrySet().stream()
                .map(line -> line.getKey() + "  # " + line.getValue() + "\n")
                .collect(Collectors.joining());
    }
}
