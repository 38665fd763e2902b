package dev.exegete.counters;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Json;
import dev.exegete.format.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a data file says of the events of some CPUs. Events are given by name.
 *
 * @param cpus LLVM's names for them
 * @param libpfm the PMU under which libpfm lists these names
 * @param takenBranches given only where branch records hold cycle counts
 * @param events the raw code for each name, so that no library is needed to use them
 */
public record CpuEvents(
        List<String> cpus,
        @Nullable String libpfm,
        @Nullable String cycles,
        @Nullable String uops,
        @Nullable String takenBranches,
        List<Port> ports,
        Map<String, String> events) {
    /** A port, or several that are counted as one. Its count is the sum of its events. */
    public record Port(String name, String resource, List<String> events) {
        public Port {
            requireNonNull(name, "name");
            requireNonNull(resource, "resource");
        }
    }

    private static final CpuEvents NONE = new CpuEvents(List.of(), null, null, null, null, List.of(), Map.of());

    /** The entries that come with Exegete. */
    public static List<CpuEvents> builtIn() {
        try (InputStream in = requireNonNull(CpuEvents.class.getResourceAsStream("cpus.json"))) {
            return Json.strictList(TextInput.reader(in), CpuEvents.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The entry for a CPU: from the user's file if there is one, which must then have it. */
    public static CpuEvents of(String cpu, @Nullable Path file) {
        if (file == null) {
            return find(builtIn(), cpu).orElse(NONE);
        }
        try {
            return find(Json.strictList(new StringReader(TextInput.settings(file)), CpuEvents.class), cpu)
                    .orElseThrow(() -> new BadInputException(file + " has no entry whose cpus hold " + cpu));
        } catch (JsonProcessingException e) {
            throw new BadInputException(
                    file + (e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr()) + ": " + Json.cause(e),
                    e);
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }

    private static Optional<CpuEvents> find(List<CpuEvents> all, String cpu) {
        return all.stream().filter(entry -> entry.cpus.contains(cpu)).findFirst();
    }
}
