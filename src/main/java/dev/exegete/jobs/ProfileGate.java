package dev.exegete.jobs;

import dev.exegete.binary.FunctionNames;
import dev.exegete.changes.ProfileChanges;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.format.ProfileReport;
import dev.exegete.format.Rows;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Profile;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Holds a profile against that of an earlier run. It is read before the program starts, so that a bad baseline costs no run. */
public final class ProfileGate {
    private final Path file;
    private final Profile baseline;

    private ProfileGate(Path file, Profile baseline) {
        this.file = file;
        this.baseline = baseline;
    }

    /** Refuses a file that is no profile, or is from another CPU than {@code own} describes. */
    public static ProfileGate read(Path file, Header own, Consumer<String> warn) {
        Profile baseline = RunReader.profile(file, warn);
        String signature = baseline.header().cpuSignature();
        if (!Objects.equals(own.cpuSignature(), signature)) {
            throw new BadInputException(Rows.plain(file + " is from another CPU (" + signature + ", not "
                    + own.cpuSignature() + "); profile the earlier build on this one"));
        }
        return new ProfileGate(file, baseline);
    }

    /**
     * Prints the comparison of the named functions, or else of the run, and says whether it passes. Without a limit it always does.
     *
     * @param limit the share by which each may be slower, as 0.05 for 5%
     */
    public boolean passes(
            Profile profile,
            List<String> functions,
            OptionalDouble limit,
            Consumer<String> out,
            Consumer<String> warn) {
        var comparison = new ProfileChanges(baseline, profile);
        List<ProfileChanges.Change> changes = functions.isEmpty()
                ? List.of(comparison.run())
                : functions.stream()
                        .flatMap(pattern -> named(comparison, pattern, warn).stream())
                        .distinct()
                        .toList();
        out.accept("\n" + comparison.rows(changes).aligned());
        comparison.caveats().forEach(warn);
        if (limit.isEmpty()) {
            return true;
        }
        ProfileChanges.Ruling ruling = comparison.ruling(changes, limit.getAsDouble());
        ruling.doubts().forEach(warn);
        ruling.objections().forEach(warn);
        return ruling.objections().isEmpty();
    }

    /** A program that has failed keeps its exit status, so a name that matches nothing is then only a warning. */
    private List<ProfileChanges.Change> named(ProfileChanges comparison, String pattern, Consumer<String> warn) {
        List<ProfileChanges.Change> changes = comparison.functions(
                function -> FunctionNames.isCalled(function.name(), function.demangled(), pattern));
        if (changes.isEmpty()) {
            List<String> names = Stream.of(comparison.before(), comparison.after())
                    .flatMap(profile -> profile.program().functions().stream())
                    .map(ProfileReport::name)
                    .distinct()
                    .toList();
            String problem = Rows.plain("neither this run nor " + file + " has a sample in a function called '"
                    + pattern + "'" + Causes.nearest(pattern, names));
            if (comparison.after().program().exitStatus() == 0) {
                throw new BadInputException(problem);
            }
            warn.accept(problem);
        }
        return changes;
    }
}
