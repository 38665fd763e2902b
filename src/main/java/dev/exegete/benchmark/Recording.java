package dev.exegete.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.harness.Fault;
import dev.exegete.measurement.Reason;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What each process gave for each loop, so that all that is inferred from that can be inferred again elsewhere. Thread-safe. */
public final class Recording {
    /**
     * One loop in one process. It has a fault, a detail alone if it died or timed out, or neither if it ran to its end.
     *
     * @param loop a digest of its code and its set-up
     * @param unsteady why its times are no figure
     */
    public record Entry(
            String loop,
            String title,
            @Nullable Statistics times,
            @Nullable Reason unsteady,
            @Nullable String detail,
            @Nullable Signal fault) {}

    public record Signal(int signal, int code, long address, long pc) {}

    private static final Execution.Witness NOTHING = new Execution.Witness(List.of(), List.of());

    private final List<Entry> entries = Collections.synchronizedList(new ArrayList<>());

    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** A runner that adds all that it reads to this. Its processes run one at a time, so that their order can be replayed. */
    public BenchmarkRunner of(BenchmarkRunner runner) {
        return new Scripted(runner.clock(), runner::coreWidth, (snippets, effort, budget) -> {
            List<Reading> readings = runner.read(snippets, Optional.empty(), effort, budget);
            IntStream.range(0, snippets.size()).forEach(at -> entries.add(entry(snippets.get(at), readings.get(at))));
            return readings;
        });
    }

    /** A runner that runs nothing, and gives each loop its recorded readings in turn. */
    public static BenchmarkRunner replaying(List<Entry> entries, String clock) {
        Map<String, Deque<Entry>> left =
                entries.stream().collect(Collectors.groupingBy(Entry::loop, Collectors.toCollection(ArrayDeque::new)));
        var missing = new Reading.Unsteady(null, Reason.CORE_SHARED, "it is not in the recording", NOTHING);
        return new Scripted(
                clock,
                OptionalDouble::empty,
                (snippets, _, _) -> snippets.stream()
                        .map(snippet -> Optional.ofNullable(left.get(digest(snippet)))
                                .map(Deque::poll)
                                .map(Recording::reading)
                                .orElse(missing))
                        .toList());
    }

    private interface Reads {
        List<Reading> read(List<Snippet> snippets, Effort effort, Budget budget);
    }

    private record Scripted(String clock, Supplier<OptionalDouble> width, Reads reads) implements BenchmarkRunner {
        @Override
        public List<Reading> read(List<Snippet> snippets, Optional<AddressSpace> memory, Effort effort, Budget budget) {
            if (memory.isPresent()) {
                throw new IllegalArgumentException("only loops on the scratch memory are recorded");
            }
            return reads.read(snippets, effort, budget);
        }

        @Override
        public OptionalDouble coreWidth() {
            return width.get();
        }
    }

    private static String digest(Snippet snippet) {
        String code = snippet.body().stream()
                .map(piece -> piece instanceof Code.Scaled loop
                        ? loop.shared().bytes().hex() + loop.pageOffset()
                        : piece.toString())
                .collect(Collectors.joining(
                        "\n", snippet.title(), "" + snippet.setup().memory().size()));
        return UUID.nameUUIDFromBytes(code.getBytes(UTF_8)).toString();
    }

    private static Entry entry(Snippet snippet, Reading reading) {
        Reason unsteady = reading instanceof Reading.Unsteady own ? own.reason() : null;
        String detail =
                switch (reading) {
                    case Reading.Unsteady own -> own.detail();
                    case Reading.Faulted own -> own.detail();
                    case Reading.TimedOut own -> own.detail();
                    default -> null;
                };
        Signal fault = reading.signalled()
                .map(own -> new Signal(own.signal(), own.code(), own.address(), own.pc()))
                .orElse(null);
        return new Entry(digest(snippet), snippet.title(), reading.timed().orElse(null), unsteady, detail, fault);
    }

    private static Reading reading(Entry entry) {
        String detail = entry.detail();
        Signal signal = entry.fault();
        Reason unsteady = entry.unsteady();
        if (unsteady != null) {
            return new Reading.Unsteady(entry.times(), unsteady, Objects.toString(detail, ""), NOTHING);
        }
        if (detail != null) {
            return new Reading.Faulted(
                    signal == null ? null : new Fault(signal.signal(), signal.code(), signal.address(), signal.pc()),
                    detail);
        }
        Statistics times = entry.times();
        return times == null ? new Reading.Executed(NOTHING) : new Reading.Steady(times, NOTHING);
    }
}
