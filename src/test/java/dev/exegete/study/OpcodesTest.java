package dev.exegete.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Fixtures;
import dev.exegete.code.Value;
import dev.exegete.measure.Bench;
import dev.exegete.measure.Effort;
import dev.exegete.results.Figure;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import dev.exegete.run.Execution;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpcodesTest {
    /** The script is lines of "pattern = cycles"; the first pattern found in a title answers. */
    private static ToDoubleFunction<String> script(String lines) {
        return title -> lines.lines()
                .map(line -> line.split(" = "))
                .filter(rule -> Pattern.compile(rule[0]).matcher(title).find())
                .mapToDouble(rule -> Double.parseDouble(rule[1]))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no rule for " + title));
    }

    private static OpcodeResult study(String opcode, Bench bench) {
        return Fixtures.opcodes(bench)
                .study(List.of(new Subject(Fixtures.forms(opcode), null)), Effort.BULK)
                .getFirst();
    }

    private static OpcodeResult study(String opcode, String lines) {
        return study(opcode, new ScriptedBench(script(lines)));
    }

    private static Trial path(OpcodeResult result, String name) {
        return result.paths().stream()
                .filter(path -> path.name().equals(name))
                .findFirst()
                .orElseThrow()
                .trial();
    }

    @Test
    void aHelperInARingOfTwoCyclesIsTakenOutExactly() {
        OpcodeResult result = study("CMP64rr", "helper = 2.01\nthroughput = 0.25\nlatency = 2");
        assertThat(result.latency())
                .extracting(Figure::cycles, Figure::upperBound, Figure::clock)
                .containsExactly(1.0, false, "scripted");
        assertThat(result.findings()).isEmpty();
    }

    @Test
    void aRoundTripBetweenFilesGivesABoundAndSaysSo() {
        OpcodeResult result = study("VADDPSrm", """
                helper vmovq = 7
                helper xorq = 2
                helper = 1
                throughput = 0.5
                dst -> dst = 0.5
                src -> dst = 3
                base -> dst = 14
                memory = 20""");
        assertThat(path(result, "src->dst").figure())
                .extracting(Figure::cycles, Figure::upperBound)
                .containsExactly(3.0, false);
        assertThat(result.latency())
                .extracting(Figure::cycles, Figure::upperBound)
                .containsExactly(11.0, true);
        assertThat(result.latency().low()).isCloseTo(6, within(0.1));
        assertThat(result.notes()).singleElement().asString().contains("bound");
    }

    @Test
    void aMoveThatAddsNothingToADelayIsEliminated() {
        OpcodeResult result =
                study("MOV64rr", "imulq = 3\nhelper = 2\nsrc -> dst with a delay = 8.02\ndst -> dst = 2\n. = 0.1667");
        assertThat(result.latency().cycles()).isZero();
        assertThat(result.findings()).extracting(OpcodeResult.Finding::kind).containsExactly("eliminated");
    }

    @Test
    void aPathThatTheCoreDoesNotWaitForHasNoLatency() {
        OpcodeResult result = study("MOV16ri", "imulq = 3\ndelay = 2\n. = 0.25");
        assertThat(path(result, "dst->dst").reason()).isEqualTo(Trial.INDEPENDENT);
        assertThat(result.latency()).isNull();
    }

    @Test
    void aFalseDependencyIsReportedApartFromTheLatency() {
        OpcodeResult result = study(
                "POPCNT64rr",
                "imulq = 3\nhelper = 2\nthroughput = 1\ndst -> dst with a delay = 9\n-> dst = 3\nlatency = 4");
        assertThat(result.latency().cycles()).isEqualTo(3);
        assertThat(result.findings()).extracting(OpcodeResult.Finding::kind).containsExactly("false-dependency");
    }

    @ParameterizedTest
    @CsvSource({"0, zero-idiom", "-1, dependency-breaking"})
    void anIdiomIsNamedByWhatItLeavesInTheRegister(long left, String kind) {
        ScriptedBench bench = new ScriptedBench(
                script("helper = 1\nsame register = 0.17\nthroughput = 0.25\ndst -> dst = 0.5\nlatency = 1"));
        bench.witness = new Execution.Witness(List.of(), List.of(Value.of(left)));
        OpcodeResult result = study("VPXORrr", bench);
        assertThat(result.latency().cycles()).isEqualTo(1);
        assertThat(result.findings()).extracting(OpcodeResult.Finding::kind).containsExactly(kind);
    }

    @Test
    void aSharedCoreOnOnePathLeavesTheLatencyUnknown() {
        OpcodeResult result = study("PADDDrr", "src -> dst = NaN\nthroughput = 0.25\n. = 1");
        assertThat(result)
                .extracting(OpcodeResult::status, OpcodeResult::reason, OpcodeResult::latency)
                .containsExactly(Status.UNSTABLE, "core-shared", null);
    }

    @Test
    void driftingValuesGiveNoFigure() {
        ScriptedBench bench = new ScriptedBench(_ -> 4);
        bench.witness = new Execution.Witness(List.of("overflow"), List.of());
        OpcodeResult result = study("MULPSrr", bench);
        assertThat(result)
                .extracting(OpcodeResult::reason, OpcodeResult::latency, OpcodeResult::inverseThroughput)
                .containsExactly("invalid-values", null, null);
    }

    @Test
    void theBestArrangementOfCopiesCounts() {
        assertThat(study("PMULLWrr", "arrangement 3 = 0.5\nthroughput = 0.62\n. = 3")
                        .inverseThroughput()
                        .cycles())
                .isEqualTo(0.5);
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1.2, true"})
    void throughputIsABoundOnlyIfMoreBreakersSlowIt(double doubled, boolean bound) {
        OpcodeResult result =
                study("MUL64r", "helper = 2\ndoubled = " + doubled + "\nwithout breakers = 3\nthroughput = 1\n. = 5");
        assertThat(result.inverseThroughput())
                .extracting(Figure::cycles, Figure::upperBound)
                .containsExactly(1.0, bound);
    }

    @Test
    void aWholeNumberStandsOnlyIfTwoSpacedChainsAgreeOnIt() {
        assertThat(study("PMULLWrr", "spaced by (15|18)$ = 6\nhelper = 1\ndelay = 11\nthroughput = 1\n. = 6.4")
                        .latency()
                        .cycles())
                .isEqualTo(6);
        assertThat(study("PMULLWrr", "spaced by 15$ = 6\nhelper = 1\ndelay = 11.4\nthroughput = 1\n. = 6.4")
                        .latency()
                        .cycles())
                .isEqualTo(6.4);
    }

    @Test
    void aLatencyThatChangesBetweenProcessesIsUnstable() {
        AtomicInteger runs = new AtomicInteger();
        OpcodeResult result = study(
                "BSWAP64r",
                new ScriptedBench(title -> title.contains("throughput") ? 1 : 30 + 3 * (runs.getAndIncrement() % 2)));
        assertThat(result)
                .extracting(OpcodeResult::status, OpcodeResult::reason)
                .containsExactly(Status.UNSTABLE, "not-repeatable");
        assertThat(result.latency().high()).isGreaterThanOrEqualTo(33);
    }
}
