package dev.exegete.format;

import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts results by status and reason. */
public final class Tally {
    private final Map<Status, Map<String, Integer>> counts = new EnumMap<>(Status.class);

    public void add(Status status, @Nullable Reason reason) {
        counts.computeIfAbsent(status, _ -> new TreeMap<>()).merge(Cells.word(reason), 1, Integer::sum);
    }

    public boolean isEmpty() {
        return counts.isEmpty();
    }

    public String text() {
        List<List<String>> cells = new ArrayList<>();
        counts.forEach((status, reasons) ->
                reasons.forEach((reason, count) -> cells.add(List.of(count.toString(), status.toString(), reason))));
        return new Rows(List.of("count", "status", "reason"), cells).aligned();
    }
}
