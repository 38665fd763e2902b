package dev.exegete.format;

import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.SnippetResult;
import java.util.AbstractList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A header and one result for each key, which stay in a {@link Spool} for as long as that is open. */
public record SpooledRun(Header header, Map<String, Spool.Entry> entries) {
    /** In the order of the file. */
    public List<SnippetResult> snippets() {
        return loading(entries.values().stream(), SnippetResult.class);
    }

    /** Likewise. */
    public List<LoopResult> loops() {
        return loading(entries.values().stream(), LoopResult.class);
    }

    /** In the order of their keys. */
    public List<OpcodeResult> opcodes() {
        return loading(entries.values().stream().sorted(Comparator.comparing(Spool.Entry::key)), OpcodeResult.class);
    }

    private static <T> List<T> loading(Stream<Spool.Entry> chosen, Class<T> type) {
        List<Spool.Entry> all = chosen.toList();
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                return type.cast(all.get(index).load());
            }

            @Override
            public int size() {
                return all.size();
            }
        };
    }

    /** Both runs' results. Where both have one, a measured result wins, then one with ports, and otherwise the other run's. */
    public SpooledRun mergedWith(SpooledRun other) {
        Map<String, Spool.Entry> merged = new LinkedHashMap<>(entries);
        other.entries.forEach(
                (key, entry) -> merged.merge(key, entry, (old, next) -> old.worth() > next.worth() ? old : next));
        return new SpooledRun(header.mergedWith(other.header), merged);
    }
}
