package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.llvm.Tables;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of an assembly file, with what its comments say. Line numbers count from 1. */
final class SourceText {
    /** A named run of lines between LLVM-MCA-BEGIN and END, which become the labels {@code begin} and {@code end}. */
    record Region(String name, String begin, String end) {}

    private static final Pattern MARKER = Pattern.compile("(?i)LLVM-MCA-(BEGIN|END)\\b(.*)");
    private static final Pattern REPEAT =
            Pattern.compile("(?i)(?<![\\w.])\\.(rept?|irpc?|endr|include|incbin)\\b[ \\t]*(\\w*)");

    private final String name;
    private final Pattern commentOrString;
    private final AnnotationReader annotations;
    private final boolean mayInclude;
    private final StringBuilder assembly = new StringBuilder();
    private final List<Region> regions = new ArrayList<>();
    private final Map<String, Region> open = new LinkedHashMap<>();
    private final Deque<Long> repeats = new ArrayDeque<>(List.of(1L));
    private long repeatedLines;
    private int line = 1;

    SourceText(String name, String text, Tables tables, boolean mayInclude) {
        this.name = name;
        this.annotations = new AnnotationReader(tables);
        this.mayInclude = mayInclude;
        // A hash starts a comment on every target when it stands first in a line.
        this.commentOrString = Pattern.compile("\"[^\"\\n]*\"|/\\*(?s:(.*?))\\*/|(?://|(?m:^)[ \\t]*[#;]|"
                + Pattern.quote(tables.commentMark()) + ")(.*)");
        scan(TextInput.unpasted(text).replace("\r\n", "\n").replace('\r', '\n'));
    }

    /** What LLVM is given: the same lines, without comments, and with a label at each region's ends. */
    String assembly() {
        return assembly.toString();
    }

    List<Region> regions() {
        return regions;
    }

    Annotations annotations() {
        return annotations.annotations();
    }

    private void scan(String text) {
        Matcher found = commentOrString.matcher(text);
        int done = 0;
        while (found.find()) {
            code(text.substring(done, found.start()));
            String comment = found.group(1) != null ? found.group(1) : found.group(2);
            if (comment == null) {
                assembly.append(found.group());
            } else {
                byLine(comment, this::comment);
            }
            done = found.end();
        }
        code(text.substring(done));
        // As in llvm-mca, a region that is never ended runs to the end of the file.
        open.values()
                .forEach(region -> assembly.append('\n').append(region.end()).append(':'));
    }

    private void code(String text) {
        byLine(text, part -> {
            directives(part);
            assembly.append(part);
        });
    }

    private void byLine(String text, Consumer<String> each) {
        String[] parts = text.split("\n", -1);
        for (int i = 0; i < parts.length; i++) {
            if (i > 0) {
                assembly.append('\n');
                line++;
            }
            each.accept(parts[i]);
        }
    }

    private void comment(String comment) {
        String text = comment.replaceFirst("^[\\s#/*;]+", "");
        Matcher marker = MARKER.matcher(text);
        if (text.regionMatches(true, 0, Annotations.PREFIX, 0, Annotations.PREFIX.length())) {
            // A second comment mark starts a remark.
            annotations.add(text.substring(Annotations.PREFIX.length()).replaceFirst("\\s(#|//).*", ""), where());
        } else if (marker.matches()) {
            mark(marker.group(1).equalsIgnoreCase("BEGIN"), marker.group(2).strip());
        }
        assembly.append(' ');
    }

    private void mark(boolean begins, String title) {
        if (begins) {
            int number = regions.size() + 1;
            Region region = new Region(
                    title.isEmpty() ? "region " + number : title,
                    ".Lexegete_begin_" + number,
                    ".Lexegete_end_" + number);
            if (open.put(title, region) != null) {
                throw new BadInputException(where() + ": a region of this name is already open");
            }
            regions.add(region);
            label(region.begin());
            return;
        }
        Region region = open.remove(
                title.isEmpty() && open.size() == 1 ? open.keySet().iterator().next() : title);
        if (region == null) {
            throw new BadInputException(where() + ": LLVM-MCA-END matches no open region");
        }
        label(region.end());
    }

    private void label(String label) {
        boolean afterCode = !assembly.substring(assembly.lastIndexOf("\n") + 1).isBlank();
        assembly.append(afterCode ? "; " : "").append(label).append(':');
    }

    /** Refuses plainly spelled excess at once. The bridge's own limits stop whatever a macro or an expression hides. */
    private void directives(String text) {
        Matcher found = REPEAT.matcher(text);
        while (found.find()) {
            String directive = found.group(1).toLowerCase(Locale.ROOT);
            if (directive.startsWith("inc") && !mayInclude) {
                throw new BadInputException(where() + ": ." + directive
                        + " reads another file; pass --allow-include if you trust this one");
            } else if (directive.startsWith("rep") || directive.startsWith("irp")) {
                repeats.push(Math.min(
                        Integer.MAX_VALUE,
                        repeats.getFirst() * count(directive.startsWith("rep") ? found.group(2) : "")));
            } else if (directive.equals("endr") && repeats.size() > 1) {
                repeats.pop();
            }
            limit(repeats.getFirst());
        }
        if (repeats.size() > 1
                && !text.isBlank()
                && found.reset().results().findAny().isEmpty()) {
            repeatedLines += repeats.getFirst();
            limit(repeatedLines);
        }
    }

    private void limit(long lines) {
        if (lines > Limits.REPEATED_LINES) {
            throw new BadInputException(
                    where() + ": .rept expands to more than " + Limits.REPEATED_LINES + " lines, which is the limit");
        }
    }

    private static long count(String word) {
        try {
            return Math.min(Integer.MAX_VALUE, Long.decode(word));
        } catch (NumberFormatException e) {
            return word.matches("\\d{19,}") ? Integer.MAX_VALUE : 1;
        }
    }

    private String where() {
        return name + ":" + line;
    }
}
