package dev.exegete.counters;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the event that a name stands for: a generic one of the kernel's, a raw code, the CPU's own, or libpfm's. */
public final class EventNames {
    // Each list is in the order of the kernel's numbers.
    private static final List<String> HARDWARE = List.of(
            "cycles",
            "instructions",
            "cache-references",
            "cache-misses",
            "branches",
            "branch-misses",
            "bus-cycles",
            "stalled-cycles-frontend",
            "stalled-cycles-backend",
            "ref-cycles");
    private static final List<String> SOFTWARE = List.of(
            "cpu-clock",
            "task-clock",
            "page-faults",
            "context-switches",
            "cpu-migrations",
            "minor-faults",
            "major-faults",
            "alignment-faults",
            "emulation-faults");
    private static final List<String> CACHES =
            List.of("l1-dcache", "l1-icache", "llc", "dtlb", "itlb", "branch", "node");
    private static final List<String> ACCESSES = List.of("loads", "stores", "prefetches");
    private static final List<String> MISSES = List.of("load-misses", "store-misses", "prefetch-misses");
    private static final Pattern RAW = Pattern.compile("(?:r|r?0x)(\\p{XDigit}{1,16})");

    private final Map<String, Event> known = new LinkedHashMap<>();

    /** {@code own} gives the raw code of each event that the CPU's data file names. */
    public EventNames(Map<String, String> own) {
        IntStream.range(0, HARDWARE.size()).forEach(i -> add(HARDWARE.get(i), Event.HARDWARE, i));
        IntStream.range(0, SOFTWARE.size()).forEach(i -> add(SOFTWARE.get(i), Event.SOFTWARE, i));
        for (int cache = 0; cache < CACHES.size(); cache++) {
            for (int access = 0; access < ACCESSES.size(); access++) {
                add(CACHES.get(cache) + "-" + ACCESSES.get(access), Event.CACHE, cache | access << 8);
                add(CACHES.get(cache) + "-" + MISSES.get(access), Event.CACHE, cache | access << 8 | 1 << 16);
            }
        }
        alias("cpu-cycles", "cycles");
        alias("branch-instructions", "branches");
        Arrays.stream(Validation.values()).forEach(each -> alias(each.toString(), each.generic()));
        own.forEach((name, code) -> known.put(
                key(name),
                raw(code)
                        .orElseThrow(() -> new BadInputException(
                                "the code of " + name + " is '" + code + "', not a number such as 0x01c2"))));
    }

    private void add(String name, int type, long config) {
        known.put(name, new Event(name, type, config, 0));
    }

    private void alias(String name, String meant) {
        known.put(name, requireNonNull(known.get(meant)));
    }

    /** perf puts a dot where libpfm has a colon. */
    private static String key(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replace('.', ':');
    }

    private static Optional<Event> raw(String name) {
        Matcher code = RAW.matcher(key(name));
        return code.matches()
                ? Optional.of(new Event(name, Event.RAW, Long.parseUnsignedLong(code.group(1), 16), 0))
                : Optional.empty();
    }

    /** Throws {@link BadInputException}, with the nearest names, if nothing knows it. */
    public Event find(String name) {
        return Optional.ofNullable(known.get(key(name)))
                .or(() -> raw(name))
                .orElseGet(() -> Libpfm.encode(name, why -> unknown(name, why)))
                .named(name);
    }

    private BadInputException unknown(String name, String why) {
        return new BadInputException(
                "unknown event '" + name + "' (" + why + ")" + Causes.nearest(key(name), known.keySet()));
    }
}
