package dev.exegete.microarch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Repeatability;
import dev.exegete.microarch.ScriptedCore.Effect;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuestionsTest {
    private static final int WIDTH = 6;
    private static final Map<Set<Effect>, List<CoreFigure>> PROBED = new ConcurrentHashMap<>();

    private static Double value(Set<Effect> effects, CoreProperty property) {
        return value(
                PROBED.computeIfAbsent(effects, _ -> CoreBenchmark.of(new ScriptedCore(WIDTH, effects), WIDTH)),
                property);
    }

    private static Double value(List<CoreFigure> figures, CoreProperty property) {
        return figures.stream()
                .filter(figure -> figure.property() == property)
                .findFirst()
                .orElseThrow()
                .value();
    }

    /** An empty cell is unknown. The effects after the first are there both times. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            UOP_CACHE,                      UOP_CACHE,                   1408,
            UOP_CACHE,                      UOP_CACHE_WIDTH,             6,   2
            UOP_CACHE,                      DECODE_WIDTH,                3,
            UOP_CACHE,                      DECODE_BYTES,                16,
            PREFIX_STALL UOP_CACHE,         LENGTH_CHANGING_PREFIX,      3,   0
            WIDE_IMMEDIATES_TAKE_TWO,       WIDE_IMMEDIATES,             3,   6
            QUICK_JUMPS,                    TAKEN_BRANCH,                1,   2
            QUICK_JUMPS,                    SMALL_LOOP,                  1,   2
            FETCH_BY_LINES QUICK_JUMPS,     SMALL_LOOP,                  1,   1
            FETCH_BY_LINES QUICK_JUMPS,     SMALL_LOOP_ACROSS_LINES,     2,   1
            TWO_BRANCH_PORTS,               UNTAKEN_BRANCHES,            2,   1
            TWO_BRANCH_PORTS,               FUSED_BRANCHES,              2,   1
            FUSES_COMPARE,                  COMPARE_FUSION,              1,   0
            FUSES_ARITHMETIC,               ARITHMETIC_FUSION,           1,   0
            FUSES_TEST,                     TEST_FUSION,                 1,   0
            FUSES_AND,                      AND_FUSION,                  1,   0
            FUSES_OR FUSES_AND,             OR_FUSION,                   1,   0
            FUSES_INCREMENT,                INCREMENT_FUSION,            1,   0
            FUSES_MEMORY_COMPARE,           MEMORY_COMPARE_FUSION,       1,   0
            FUSES_MEMORY_IMMEDIATE_COMPARE, MEMORY_IMMEDIATE_FUSION,     1,   0
            FUSES_NOPS,                     NOP_FUSION,                  1,   0
            MICRO_FUSION,                   LOAD_OPERATE_SLOTS,          1,   2
            MICRO_FUSION,                   STORE_SLOTS,                 1,   2
            MICRO_FUSION,                   UPDATE_SLOTS,                2,   4
            INDEXED_MICRO_FUSION,           INDEXED_LOAD_OPERATE_SLOTS,  1,   2
            INDEXED_MICRO_FUSION,           INDEXED_THREE_OPERAND_SLOTS, 1,   2
            INDEXED_MICRO_FUSION,           INDEXED_STORE_SLOTS,         1,   2
            INDEXED_MICRO_FUSION,           INDEXED_UPDATE_SLOTS,        2,   4
            RENAMES_BY_PREDICTION,          MEMORY_RENAMING,             1,   0
            RENAMES_BY_PREDICTION,          STORE_FORWARDING,            6,   6
            RENAMES_BY_PREDICTION,          RELOAD_LATENCY,              0,   6
            RENAMES_BY_PREDICTION,          ALIASED_RELOAD_LATENCY,      0,   6
            RENAMES_BY_PREDICTION,          INDEXED_RELOAD_LATENCY,      0,   6
            RENAMES_BY_PREDICTION,          RELOAD_LATENCY_32,           0,   6
            RENAMES_BY_PREDICTION,          RELOAD_LATENCY_8,            6,   6
            RENAMES_BY_PREDICTION,          UPDATE_LATENCY,              1,   7
            RENAMES_BY_PREDICTION,          UNROLLED_UPDATE_LATENCY,     7,   7
            RENAMES_BY_PREDICTION,          RENAMED_PAIRS,               16,
            RENAMES_BY_PREDICTION,          RENAMING_DISTANCE,           8,
            RENAMES_BY_PREDICTION,          FAR_RELOAD_LATENCY,          0,   6
            RENAMES_BY_OPERANDS,            RELOAD_LATENCY,              0,   6
            RENAMES_BY_OPERANDS,            FAR_RELOAD_LATENCY,          6,   6
            RENAMES_BY_OPERANDS,            ALIASED_RELOAD_LATENCY,      6,   6
            RENAMES_BY_OPERANDS,            UNROLLED_UPDATE_LATENCY,     1,   7
            RENAMES_BY_OPERANDS,            UPDATE_LATENCY_8,            1,   7
            RENAMES_BY_OPERANDS,            RENAMED_PAIRS,               128,
            RENAMES_STACK,                  RELOAD_LATENCY,              6,   6
            RENAMES_STACK,                  STACK_RELOAD_LATENCY,        0,   6
            RENAMES_STACK,                  PUSH_POP_LATENCY,            0,   6
            RENAMES_STACK,                  STACK_RENAMED_PAIRS,         128,
            SLOW_INDEX,                     INDEX_LATENCY,               1,   0
            SLOW_SCALE,                     SCALED_INDEX_LATENCY,        1,   0
            SLOW_SEGMENT,                   SEGMENT_LATENCY,             1,   0
            QUICK_POINTERS,                 POINTER_CHASE_LATENCY,       4,   5
            QUICK_POINTERS,                 LOAD_LATENCY,                5,   5
            THREE_ACCESSES,                 LOADS,                       3,   2
            THREE_ACCESSES,                 VECTOR_LOADS,                3,   2
            THREE_ACCESSES,                 ACCESSES,                    3,   2
            PAIRS_STORES,                   STORES_TO_ONE_LINE,          2,   1
            PAIRS_STORES,                   STORES_TO_MANY_LINES,        1,   1
            PAIRS_STORES,                   VECTOR_STORES,               2,   1
            PAIRS_STORES,                   STORE_BLOCK,                 64,
            PAIRS_STORES,                   STORES_PER_COMMIT,           2,   1
            MERGES_STORES,                  STORE_BLOCK,                 32,
            MERGES_STORES,                  STORES_PER_COMMIT,           3,   1
            MERGES_BYTES,                   NARROW_STORE,                5,   2
            SLOW_FORWARDS,                  FORWARDED_PAIR,              1.5, 1
            SLOW_FORWARDS,                  UNRELATED_PAIR,              1,   1
            FEW_WAITING_LOADS,              LOAD_CHAINS,                 2.5, 2
            FEW_PASSING_LOADS,              LATE_STORE_ADDRESS,          5,   2
            WIDE_FETCH,                     FETCH_GROUP,                 8,   6
            SPLITS_SUMS,                    THREE_PART_SUM_SLOTS,        2,   1
            PORTS_AT_DISPATCH,              PORT_ASSIGNMENT_LOSS,        25,  0
            QUICK_LOCKS,                    LOCKED_UPDATE,               7.5, 18
            DOMAINS,                        FLOAT_INTEGER_BYPASS,        2,   0
            DOMAINS,                        FLOAT_LOGIC_BYPASS,          2,   0
            DOMAINS,                        FLOAT_SHUFFLE_BYPASS,        2,   0
            DOMAINS,                        INTEGER_SHUFFLE_BYPASS,      2,   0
            DOMAINS,                        FLOAT_FLOAT_LOGIC_BYPASS,    0,   0
            DOMAINS,                        FLOAT_FLOAT_SHUFFLE_BYPASS,  0,   0
            DOMAINS,                        PRODUCT_SUM_BYPASS,          0,   0
            ELIMINATES_MOVES,               MOVE_ELIMINATION,            6,   0
            ELIMINATES_MOVES,               INDEPENDENT_MOVES,           6,   3
            SHARED_RESULT_BUS,              TRANSFER_BESIDE_CHAIN,       1.5, 1
            FOLDS_IMMEDIATES,               IMMEDIATE_FOLDING,           6,   0
            IDIOMS,                         ZERO_IDIOMS,                 1,   0
            IDIOMS,                         DEPENDENCY_BREAKING,         1,   0
            STACK_ENGINE,                   STACK_ENGINE,                1,   0
            STACK_ENGINE,                   STACK_SYNCHRONISATION,       1,   0
            STACK_ENGINE,                   STACK_ADJUSTMENT,            2,   2
            QUICK_JUMPS,                    MISPREDICT_PENALTY,          15,  15
            """)
    void eachFigureFollowsItsEffect(String names, CoreProperty property, Double with, Double without) {
        List<Effect> effects = Stream.of(names.split(" ")).map(Effect::valueOf).toList();
        assertThat(value(Set.copyOf(effects), property)).isEqualTo(with);
        assertThat(value(Set.copyOf(effects.subList(1, effects.size())), property))
                .isEqualTo(without);
    }

    /** Each character is a size: it fits, it does not, or its loop was unsteady. */
    @ParameterizedTest
    @CsvSource({"++--, 2", "+?+-, 3", "++?-, 2", "+??-,", "+-+-,", "++??,", "----,", "????,", "++++, 4"})
    void aLadderNeedsOneClearStep(String rungs, Double expected) {
        var ladder = new Ladder(
                CoreProperty.RENAMED_PAIRS,
                "pairs fit",
                List.of(1, 2, 3, 4),
                size -> Probe.loop(Piece.NOP, size),
                Probe.EMPTY);
        Map<Probe, Double> times = new HashMap<>(Map.of(Probe.EMPTY, 1.0));
        for (int size = 1; size <= rungs.length(); size++) {
            if (rungs.charAt(size - 1) != '?') {
                times.put(Probe.loop(Piece.NOP, size), rungs.charAt(size - 1) == '+' ? 1.0 : 2.0);
            }
        }
        Question question = ladder.question((_, cycles, control) -> cycles <= control, true);
        assertThat(question.answer().apply(times).value()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "LOAD_LATENCY, 1, 1 cycle",
        "LOAD_LATENCY, 1.5, 1.5 cycles",
        "UNTAKEN_BRANCHES, 1, 1 branch a cycle",
        "ACCESSES, 1, 1 access a cycle"
    })
    void oneOfAUnitIsSingular(CoreProperty property, double value, String expected) {
        assertThat(property.spell(value)).isEqualTo(expected);
    }

    @Test
    void timesThatNoCountExplainsGiveNoFigure() {
        var core = new ScriptedCore(WIDTH, Set.of());
        Probe.Timer odd = probes -> {
            Map<Probe, Double> times = new HashMap<>(core.time(probes));
            times.replaceAll((probe, cycles) -> probe.has(Piece.LOAD_OPERATE) ? cycles + 12 * 0.62 / WIDTH : cycles);
            times.replaceAll((probe, cycles) -> probe.has(Piece.SCALED_CHASE) ? cycles - 1 : cycles);
            return times;
        };
        List<CoreFigure> figures = CoreBenchmark.of(odd, WIDTH);
        assertThat(value(figures, CoreProperty.LOAD_OPERATE_SLOTS)).isNull();
        assertThat(value(figures, CoreProperty.SCALED_INDEX_LATENCY)).isNull();
        assertThat(value(figures, CoreProperty.STORE_SLOTS)).isEqualTo(2);
    }

    /** On Zen 5 one such loop has read 2.7% slow, which is two thirds of what fusion saves. */
    @Test
    void oneSlowLoopDoesNotHideFusion() {
        var core = new ScriptedCore(WIDTH, Set.of(Effect.FUSES_COMPARE));
        Probe together = Probe.of(Piece.COMPARE, Piece.BRANCH).fill(3 * WIDTH).times(12);
        Probe.Timer slowed = probes -> {
            Map<Probe, Double> times = new HashMap<>(core.time(probes));
            times.computeIfPresent(together, (_, cycles) -> 1.04 * cycles);
            return times;
        };
        assertThat(new Slots(WIDTH).questions().getFirst().probes()).contains(together);
        assertThat(value(CoreBenchmark.of(slowed, WIDTH), CoreProperty.COMPARE_FUSION))
                .isEqualTo(1);
    }

    @Test
    void aLoopWithSeveralRhythmsCountsAtItsQuickest() {
        Repeatability votes = new Repeatability(List.of(
                new Repeatability.Vote(OptionalDouble.of(1.5), true),
                new Repeatability.Vote(OptionalDouble.of(0.7), false),
                new Repeatability.Vote(OptionalDouble.of(1), true)));
        Statistics times = Statistics.pooled(List.of(Statistics.of(new double[] {1, 1.2, 1.5})), votes);
        var reading =
                new Reading.Unsteady(times, Reason.NOT_REPEATABLE, "", new Execution.Witness(List.of(), List.of()));
        assertThat(CoreBenchmark.cycles(Probe.loop(Piece.NOP, 1), reading)).contains(1.0);
        assertThat(CoreBenchmark.cycles(Probe.of(Piece.NOP), reading)).isEmpty();
    }
}
