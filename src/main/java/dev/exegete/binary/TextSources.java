package dev.exegete.binary;

import dev.exegete.llvm.SourceFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The source lines that a text names: in {@code .loc} directives, or on each line of Go's listings. It knows nothing of inlining. */
final class TextSources {
    private static final String STRING = "\"((?:[^\"\\\\]|\\\\.)*+)\"";

    /** With two strings, the first is the folder. */
    private static final Pattern FILE =
            Pattern.compile("\\s*\\.file\\s+(\\d{1,9})\\s+" + STRING + "(?:\\s+" + STRING + ")?");

    private static final Pattern LOC = Pattern.compile("\\s*(?:[\\w.$]++:\\s*)?\\.loc\\s+(\\d{1,9})\\s+(\\d{1,9})\\b");
    private static final Pattern GO = Pattern.compile(
            "\\s*+(?:([^\\s:]++):(\\d{1,9})\\s+0x\\p{XDigit}+\\s|0x\\p{XDigit}+\\s+\\d+\\s+\\((.*?):(\\d{1,9})\\)\\s)");

    /** By the line of the text that each holds from. */
    private final NavigableMap<Integer, SourceFrame> frames = new TreeMap<>();

    TextSources(List<String> lines) {
        Map<String, String> files = new HashMap<>();
        for (String line : lines) {
            Matcher file = FILE.matcher(line);
            if (file.lookingAt()) {
                files.put(file.group(1), Objects.requireNonNullElse(file.group(3), file.group(2)));
            }
        }
        for (int at = 0; at < lines.size(); at++) {
            Matcher loc = LOC.matcher(lines.get(at));
            Matcher go = GO.matcher(lines.get(at));
            if (loc.lookingAt()) {
                frames.put(at + 1, frame(files.getOrDefault(loc.group(1), ""), loc.group(2)));
            } else if (go.lookingAt()) {
                int first = go.group(1) == null ? 3 : 1;
                frames.put(at + 1, frame(go.group(first), go.group(first + 1)));
            }
        }
    }

    private static SourceFrame frame(String file, String line) {
        return new SourceFrame("", file, Integer.parseInt(line));
    }

    Optional<SourceFrame> at(int line) {
        return Optional.ofNullable(frames.floorEntry(line)).map(Map.Entry::getValue);
    }
}
