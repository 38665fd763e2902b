package dev.exegete.measurement;

import java.util.List;

/** Some runs of instructions: by their lines in a text, or else by their addresses. */
public record Places(boolean lines, List<Span> spans) {
    private static final int MOST_SPANS = 4;

    /** The places of the first and of the last instruction of a run. */
    public record Span(long first, long last) {}

    /** Such as "line 4", "lines 4 to 6, 9" or "0x11a0 to 0x11a8". */
    @Override
    public String toString() {
        if (!lines) {
            return bare();
        }
        return (bare().contains(" ") ? "lines " : "line ") + bare();
    }

    /** The same without the word for lines. */
    public String bare() {
        List<String> runs = spans.stream()
                .map(span -> span.first == span.last ? name(span.first) : name(span.first) + " to " + name(span.last))
                .toList();
        if (runs.size() > MOST_SPANS) {
            return String.join(", ", runs.subList(0, MOST_SPANS - 1)) + " and others up to "
                    + name(spans.getLast().last);
        }
        return String.join(", ", runs);
    }

    private String name(long place) {
        return lines ? Long.toString(place) : "0x" + Long.toHexString(place);
    }
}
