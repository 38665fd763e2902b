package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code go tool objdump} prints. Only its bytes are read, since its syntax is Go's own. */
final class GoListing implements TextReader {
    private static final Pattern HEADING = Pattern.compile("\\s*TEXT (.+)\\(SB\\).*");

    /** With {@code -S}, the source stands in lines of its own. */
    private static final Pattern ROW = Pattern.compile(
            "\\s*+(?:\\S*:-?\\d+\\s+)?0x(\\p{XDigit}{1,15})\\s+((?:\\p{XDigit}{2})++(?: \\p{XDigit}{8})*+)\\s+([A-Z?].*)");

    private static final Pattern RELOCATION =
            Pattern.compile("\\[(\\d{1,3}):(\\d{1,3})\\](R_\\w+):(\\S+?)(?:<\\d+>)?(?:\\+(-?\\d{1,15}))?(?=\\s|$)");

    @Override
    public boolean recognises(List<String> lines) {
        return lines.stream()
                        .filter(line -> ROW.matcher(line).matches())
                        .limit(2)
                        .count()
                > 1;
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        return new ListedCode(parts(lines, target), target.syntax(), false).statements(lines.size());
    }

    @Override
    public List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        return parts(lines, target).stream()
                .flatMap(part -> part.rows().stream())
                .toList();
    }

    private static List<ListedCode.Part> parts(List<String> lines, CodeFile.Candidate target) {
        List<ListedCode.Part> parts = new ArrayList<>(List.of(new ListedCode.Part("", new ArrayList<>())));
        boolean words = target.syntax().hasWords();
        long shift = 0;
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = HEADING.matcher(lines.get(at));
            Matcher row = ROW.matcher(lines.get(at));
            if (heading.matches()) {
                parts.add(new ListedCode.Part(heading.group(1), new ArrayList<>()));
            } else if (row.matches()) {
                long address = Long.parseLong(row.group(1), 16);
                // In an object file, an address is a place in the file, and need not be aligned.
                if (words && parts.getLast().rows().isEmpty()) {
                    shift = address % Integer.BYTES;
                }
                parts.getLast()
                        .rows()
                        .add(new ListedCode.Row(
                                at,
                                address - shift,
                                bytes(row.group(2), target),
                                row.group(3),
                                0,
                                relocations(row.group(3))));
            }
        }
        return parts;
    }

    /** Four bytes are shown as a word, and two as they lie. */
    private static Bytes bytes(String shown, CodeFile.Candidate target) {
        boolean swaps = target.syntax().hasWords()
                && !target.llvm().tables().dataModel().isBigEndian();
        return Bytes.join(Stream.of(shown.split(" "))
                .map(Bytes::ofHex)
                .map(part -> swaps && part.size() == Integer.BYTES ? part.reversed() : part)
                .toList());
    }

    private static List<ListedCode.Relocation> relocations(String text) {
        return RELOCATION
                .matcher(text)
                .results()
                .filter(found -> !found.group(1).equals(found.group(2)))
                .map(found -> new ListedCode.Relocation(
                        Integer.parseInt(found.group(1)),
                        found.group(3),
                        found.group(4),
                        found.group(5) == null ? 0 : Long.parseLong(found.group(5))))
                .toList();
    }
}
