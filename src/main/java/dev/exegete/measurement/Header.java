package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.exegete.scheduling.CoreFigure;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first line of a RUN file: where and how its results were taken.
 *
 * @param format the version of the file's format
 * @param command the Exegete command that wrote it
 * @param cpu the maker's name for the CPU that ran the code; missing if that is not this machine's
 * @param cpuSignature vendor, family and model, which must be equal for figures to be combined
 * @param mcpu LLVM's name for the CPU whose model was used
 * @param clock what figures were timed with; "none" if the code was not timed
 * @param match the globs that a sweep was limited to
 * @param shard the share of a sweep
 * @param portMap what the ports in the results are, and how they were told apart
 * @param core what was measured of the core as a whole
 * @param model the folder of the generated model that made the predictions, if one did
 */
public record Header(
        int format,
        String command,
        String exegete,
        String created,
        @Nullable String cpu,
        @Nullable String cpuSignature,
        String mcpu,
        String triple,
        List<String> mattr,
        String kernel,
        String llvm,
        String clock,
        long seed,
        List<String> match,
        @Nullable Shard shard,
        @Nullable PortMap portMap,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<CoreFigure> core,
        @Nullable String model) {
    public static final int FORMAT = 2;
    public static final String NO_CLOCK = "none";

    /** How the name of a clock starts that is calibrated against a chain of known latency. */
    public static final String CALIBRATED = "calibrated-";

    public Header {
        Stream.of(command, mcpu, triple, llvm, clock)
                .forEach(field -> requireNonNull(field, "command, mcpu, triple, llvm or clock"));
    }

    /** Whether the results are for users' code, and not for opcodes. */
    public boolean holdsSnippets() {
        return command.equals("snippet") || command.equals("blocks") || holdsLoops() || holdsProfile();
    }

    /** Whether the results are one run of a program and its loops. */
    public boolean holdsProfile() {
        return command.equals("profile");
    }

    public boolean holdsLoops() {
        return command.equals("loops");
    }

    public Header forSweep(List<String> newMatch, @Nullable Shard newShard) {
        return with(command, newMatch, newShard, portMap, core);
    }

    /** The header for these results with ports added. */
    public Header forPorts(@Nullable PortMap map) {
        return with("ports", match, shard, map, core);
    }

    /** The header for these results together with others from a like machine. */
    public Header mergedWith(Header other) {
        List<String> both = match.isEmpty() || other.match.isEmpty()
                ? List.of()
                : Stream.concat(match.stream(), other.match.stream()).distinct().toList();
        PortMap map = portMap == null ? other.portMap : portMap;
        return with(command, both, null, map, core.isEmpty() ? other.core : core);
    }

    public Header withCore(List<CoreFigure> figures) {
        return with(command, match, shard, portMap, figures);
    }

    private Header with(
            String newCommand,
            List<String> newMatch,
            @Nullable Shard newShard,
            @Nullable PortMap map,
            List<CoreFigure> figures) {
        return new Header(
                format,
                newCommand,
                exegete,
                created,
                cpu,
                cpuSignature,
                mcpu,
                triple,
                mattr,
                kernel,
                llvm,
                clock,
                seed,
                newMatch,
                newShard,
                map,
                figures,
                model);
    }

    /** The first way in which results under the two headers are not alike, as "another X (this, not that)". */
    public Optional<String> difference(Header other) {
        boolean sameKind = holdsSnippets() == other.holdsSnippets()
                && holdsLoops() == other.holdsLoops()
                && holdsProfile() == other.holdsProfile();
        Optional<String> kind = sameKind ? Optional.empty() : differs("command", command, other.command);
        Optional<String> ports = portMap == null || other.portMap == null
                ? Optional.empty()
                : differs("set of ports", portMap.names(), other.portMap.names());
        return Stream.of(
                        kind,
                        // Another LLVM may also have another name for the triple or the CPU.
                        differs("LLVM", llvm, other.llvm).map(text -> text + wayToLastResort()),
                        differs("triple or --mtriple", triple, other.triple),
                        differs("--runner", running(), other.running()),
                        differs("CPU", cpuSignature, other.cpuSignature),
                        differs("CPU model or --mcpu", mcpu, other.mcpu),
                        differs("feature set or --mattr", features(), other.features()),
                        differs(
                                "--model",
                                Objects.requireNonNullElse(model, "none"),
                                Objects.requireNonNullElse(other.model, "none")),
                        differs("clock or --clock", clock, other.clock),
                        ports)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Earlier releases made every RUN with the LLVM that is now the last resort. */
    private String wayToLastResort() {
        return llvm.equals("20.1.7") ? "; in a checkout, EXEGETE_LLVM=maven selects 20.1.7" : "";
    }

    private String running() {
        return clock.equals(NO_CLOCK) ? "one that times nothing" : "timing on the CPU itself";
    }

    private String features() {
        return mattr.isEmpty() ? "none" : String.join(",", mattr);
    }

    private static Optional<String> differs(String what, @Nullable Object mine, @Nullable Object theirs) {
        return Objects.equals(mine, theirs)
                ? Optional.empty()
                : Optional.of("another " + what + " (" + mine + ", not " + theirs + ")");
    }

    public boolean hasCalibratedClock() {
        return clock.startsWith(CALIBRATED);
    }
}
