package dev.exegete.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Profiles;
import dev.exegete.changes.ProfileChanges;
import dev.exegete.failure.BadInputException;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.ProgramResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileGateTest {
    @TempDir
    Path folder;

    private final StringBuilder table = new StringBuilder();
    private final List<String> warnings = new ArrayList<>();

    /** One function has a share of it, and main has the rest. */
    private static Profile run(double seconds, @Nullable Double rate, long samples, String function, double percent) {
        List<ProgramResult.FunctionShare> functions = List.of(
                new ProgramResult.FunctionShare("a.out", "main", null, 100, 100 - percent, 0),
                new ProgramResult.FunctionShare("a.out", function, null, percent, percent, 0));
        var tree = new ProgramResult.Frame("all", null, 100, List.of());
        return new Profile(
                Profiles.HEADER,
                new ProgramResult(List.of("a.out"), 0, seconds, rate, samples, 0, 0, functions, tree, List.of()),
                List.of());
    }

    private ProfileGate gate(Profile before) {
        return ProfileGate.read(Profiles.save(before, folder.resolve("a.run")), Profiles.HEADER, warnings::add);
    }

    private boolean passes(Profile before, Profile after, String... functions) {
        warnings.clear();
        return gate(before).passes(after, List.of(functions), OptionalDouble.of(0.05), table::append, warnings::add);
    }

    @Test
    void theRunIsComparedInCyclesAndNotInTime() {
        assertThat(passes(run(2, 3e9, 8000, "f", 50), run(3, 2e9, 8000, "f", 50)))
                .isTrue();
        assertThat(warnings).isEmpty();
        assertThat(table.toString()).containsPattern("the run +6000.00 +6000.00 +1.00");
        assertThat(passes(run(2, 3e9, 8000, "f", 50), run(2, 3.3e9, 8000, "f", 50)))
                .isFalse();
        assertThat(warnings).containsExactly("the run is slower: its ratio is 1.10");
    }

    @Test
    void withoutAClockRateItIsComparedInTimeAndSaysSo() {
        assertThat(passes(run(2, 3e9, 8000, "f", 50), run(3, null, 8000, "f", 50)))
                .isFalse();
        assertThat(warnings.getFirst()).contains("CPU time is compared");
        assertThat(table.toString()).contains("ms of CPU time").containsPattern("2000.00 +3000.00 +1.50");
    }

    @Test
    void aFunctionIsJudgedByItsCyclesAndNotByItsShare() {
        assertThat(passes(run(4, 3e9, 40_000, "f", 25), run(2, 3e9, 20_000, "f.isra.0", 50), "f"))
                .isTrue();
        assertThat(warnings).isEmpty();
        assertThat(passes(run(2, 3e9, 20_000, "f", 50), run(4, 3e9, 40_000, "f", 30), "f"))
                .isFalse();
        assertThat(warnings).containsExactly("f is slower: its ratio is 1.20");
    }

    @Test
    void fewSamplesDecideNothing() {
        assertThat(passes(run(2, 3e9, 100, "f", 10), run(2, 3e9, 100, "f", 12), "f"))
                .isFalse();
        assertThat(warnings).singleElement().asString().startsWith("f is undecided");
        assertThat(passes(run(2, 3e9, 100, "f", 10), run(2, 3e9, 100, "f", 10), "f"))
                .isTrue();
        assertThat(warnings).singleElement().asString().startsWith("f passes, but may be slower");
    }

    @Test
    void theRangeHoldsTheTrueRatioNineteenTimesInTwenty() {
        var random = new Random(25);
        Supplier<Profile> sampled = () -> run(
                2,
                3e9,
                1000,
                "f",
                random.doubles(1000).filter(draw -> draw < 0.2).count() / 10.0);
        long held = Stream.generate(() -> new ProfileChanges(sampled.get(), sampled.get()))
                .limit(1000)
                .map(changes -> changes.functions(function -> function.name().equals("f"))
                        .getFirst()
                        .ratio()
                        .orElseThrow())
                .filter(ratio -> ratio.low() <= 1 && ratio.high() >= 1)
                .count();
        assertThat(held).isBetween(930L, 970L);
    }

    @Test
    void whatCannotBeComparedFails() {
        assertThat(passes(run(2, 3e9, 8000, "f", 50), run(2, 3e9, 8000, "g", 50), "f"))
                .isFalse();
        assertThat(warnings).containsExactly("f cannot be compared: this run has no sample of it");
        Profile whole = run(2, 3e9, 8000, "f", 50);
        var crashed = new ProgramResult(
                List.of("a.out", "x"),
                139,
                9,
                3e9,
                8000,
                0,
                0,
                List.of(),
                whole.program().tree(),
                List.of());
        assertThat(passes(new Profile(Profiles.HEADER, crashed, List.of()), whole))
                .isFalse();
        assertThat(warnings)
                .hasSize(2)
                .anyMatch(line -> line.contains("workload may differ"))
                .anyMatch(line -> line.contains("status 139"));
    }

    @Test
    void aProgramThatFailedIsNotTurnedIntoBadInput() {
        Profile whole = run(2, 3e9, 8000, "f", 50);
        var failed = new ProgramResult(
                List.of("a.out"),
                9,
                1,
                3e9,
                10,
                0,
                0,
                List.of(),
                whole.program().tree(),
                List.of());
        assertThat(passes(whole, new Profile(Profiles.HEADER, failed, List.of()), "missing"))
                .isFalse();
        assertThat(warnings.getFirst()).contains("called 'missing'");
    }

    @Test
    void aGlobDoesNotPairOneFunctionWithAnother() {
        assertThat(passes(run(2, 3e9, 8000, "sort_a", 50), run(2, 3e9, 8000, "sort_b", 50), "sort_*"))
                .isFalse();
        assertThat(warnings).hasSize(2).allMatch(line -> line.contains("cannot be compared"));
    }

    @Test
    void badInputIsRefused() {
        Profile run = run(2, 3e9, 8000, "filter", 50);
        assertThatThrownBy(() -> passes(run, run, "filtre"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("'filtre'", "filter");
        assertThatThrownBy(() -> gate(new Profile(Profiles.header("profile", "Other-3-4"), run.program(), List.of())))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("another CPU (Other-3-4, not Maker-1-2)");
        assertThatThrownBy(() ->
                        ProfileGate.read(Path.of("src/test/resources/format-1.run"), Profiles.HEADER, warnings::add))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("is not a profile");
    }
}
