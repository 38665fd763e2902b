package dev.exegete.run;

import dev.exegete.counters.Event;
import dev.exegete.harness.Counters;
import dev.exegete.harness.Program;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import dev.exegete.harness.Startup;
import dev.exegete.measurement.Count;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Median;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts events for the snippets of a program: the long loop less the short one, in a pass for each group. */
public final class EventCounter implements AutoCloseable {
    private static final int ROUNDS = 7;

    private final Runner runner;
    private final Program program;
    private final List<Event> events;
    private List<Counters.Group> groups = List.of();
    private int largestGroup;
    private @Nullable Child child;

    public EventCounter(Runner runner, Program program, List<Event> events) {
        this.runner = runner;
        this.program = program;
        this.events = events;
        this.largestGroup = events.size();
    }

    /** One count for each event, in order and per copy; or none if the code did not run to its end. */
    public List<Count> count(int snippet, long trips, int cpu) {
        while (true) {
            List<Count> counts = attempt(program.subjects().get(snippet), trips, cpu);
            // The kernel takes a group that would fit but for its own watchdog, and then never runs it.
            if (largestGroup == 1 || counts.stream().allMatch(count -> count.value() != null)) {
                return counts;
            }
            int largest = groups.stream()
                    .mapToInt(group -> group.events().size())
                    .max()
                    .orElse(1);
            largestGroup = Math.ceilDiv(largest, 2);
            close();
        }
    }

    /** How many passes the events take. */
    public int passes() {
        started();
        return groups.size();
    }

    private List<Count> attempt(Program.Pair pair, long trips, int cpu) {
        Child running = started();
        List<Count> counts = new ArrayList<>();
        long copies = trips * pair.extraCopies();
        for (Counters.Group group : groups) {
            Script script = new Script(program);
            Counters counters = new Counters(script, program, group);
            Startup.pin(script, cpu);
            Startup.deadline(script, ProcessExecution.DEADLINE);
            script.run(pair.shorter(), trips);
            script.run(pair.longer(), trips);
            int start = script.results();
            counters.read();
            script.repeat(ROUNDS, () -> {
                counters.count(pair.shorter(), trips);
                counters.count(pair.longer(), trips);
            });
            Startup.deadline(script, Duration.ZERO);
            Optional<LongBuffer> words = finished(running, script);
            if (words.isEmpty()) {
                close();
                return List.of();
            }
            var results = new Counters.Results(words.get().position(start), group);
            List<Counters.Tally> runs = Stream.generate(() -> results.next().tally())
                    .limit(2L * ROUNDS)
                    .toList();
            counts.addAll(perCopy(group.events(), runs, copies));
        }
        return counts;
    }

    private static Optional<LongBuffer> finished(Child running, Script script) {
        try {
            return Optional.of(running.exchange(script))
                    .filter(reply -> reply.fault().isEmpty())
                    .map(Reply::words);
        } catch (Child.Lost e) {
            return Optional.empty();
        }
    }

    /** The median over the rounds, each a short run and a long one, that were counted whole; most must be. */
    static List<Count> perCopy(List<Event> events, List<Counters.Tally> runs, long copies) {
        List<Counters.Tally> whole = IntStream.range(0, runs.size() / 2)
                .filter(round -> !runs.get(2 * round).isMultiplexed()
                        && !runs.get(2 * round + 1).isMultiplexed())
                .mapToObj(round -> runs.get(2 * round + 1).since(runs.get(2 * round)))
                .toList();
        List<Count> counts = new ArrayList<>();
        for (Event event : events) {
            int index = counts.size();
            Double perCopy = 4 * whole.size() > runs.size()
                    ? CycleEstimate.rounded(
                            Median.of(whole, tally -> tally.values().get(index)) / copies)
                    : null;
            counts.add(new Count(event.name(), perCopy));
        }
        return counts;
    }

    private Child started() {
        if (child == null) {
            child = runner.startConfined(program, opened -> {
                groups = Groups.open(opened, program, events, largestGroup);
                return Groups.files(groups);
            });
        }
        return child;
    }

    @Override
    public void close() {
        if (child != null) {
            child.close();
            child = null;
        }
    }
}
