package dev.exegete.microarch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Fixtures;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Repeater;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Subtarget;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The probes of AArch64 and RISC-V: executed under qemu, and timed on cores that MCA simulates from LLVM's models. */
class OtherTargetsTest {
    private static final String ARM = "aarch64-linux-gnu";
    private static final String RISC_V = "riscv64-linux-gnu";

    /** Times the very bytes of each loop. {@code error} turns true cycles into those that are read. */
    private record SimulatedCore(Llvm llvm, DoubleUnaryOperator error, Map<Bytes, Double> known)
            implements BenchmarkRunner {
        @Override
        public List<Reading> read(List<Snippet> snippets, Optional<AddressSpace> memory, Effort effort, Budget budget) {
            return snippets.stream().map(this::read).toList();
        }

        private Reading read(Snippet snippet) {
            Bytes code = snippet.scaled()
                    .map(loop -> loop.shared().bytes())
                    .orElseGet(() -> Bytes.join(new Assembler(llvm)
                            .assemble(snippet.body()).stream()
                                    .map(Encoding.Encoded::bytes)
                                    .toList()));
            Double cycles = known.computeIfAbsent(
                    code, _ -> new McaPredictor(llvm).predict(code).cycles());
            if (cycles == null) {
                return new Reading.Faulted(null, "the model lacks one of its instructions");
            }
            long trips = snippet.scaled()
                    .map(loop -> llvm.decode(loop.entries().getFirst().bytes()).getFirst().inst().operands().stream()
                            .filter(Operand.Immediate.class::isInstance)
                            .mapToLong(operand -> ((Operand.Immediate) operand).value())
                            .max()
                            .orElseThrow())
                    .orElse(1L);
            double read = error.applyAsDouble(cycles) * trips;
            return new Reading.Steady(
                    Statistics.of(new double[] {read, read, read}), new Execution.Witness(List.of(), List.of()));
        }

        @Override
        public String clock() {
            return "simulated";
        }

        @Override
        public OptionalDouble coreWidth() {
            return OptionalDouble.empty();
        }
    }

    private static Machine machine(String triple, String cpu, String... runner) {
        return Fixtures.machine(new Subtarget(triple, cpu, List.of()), runner);
    }

    private static CoreBenchmark.Timed timer(Machine machine, BenchmarkRunner runner) {
        Target target = machine.target();
        return new CoreBenchmark.Timed(
                target.coreProbes().orElseThrow(),
                target.helpers().nop(),
                target.helpers().loop(false),
                new Repeater(runner, Effort.BULK));
    }

    @ParameterizedTest
    @CsvSource({
        ARM + ", neoverse-v2, qemu-aarch64 -cpu max",
        ARM + ", cortex-a53, qemu-aarch64 -cpu cortex-a53",
        RISC_V + ", sifive-u74, qemu-riscv64"
    })
    void everyPieceRunsUnrolledAndAsALoop(String triple, String cpu, String emulator) {
        Fixtures.need(emulator.split(" ")[0]);
        try (Machine machine = machine(triple, cpu, emulator.split(" "))) {
            CoreBenchmark.Timed timer =
                    timer(machine, machine.benchmarkers().runner(machine.counters(), Unrolling.NORMAL, _ -> {}));
            List<Probe> probes = Stream.of(Piece.values())
                    .flatMap(piece -> Stream.of(Probe.Shape.values()).map(Probe.of(piece)::as))
                    .filter(timer::has)
                    .toList();
            assertThat(timer.read(probes)).hasSizeGreaterThan(120).hasOnlyElementsOfType(Reading.Executed.class);
        }
    }

    /** The sizes are those of LLVM's models. A core that runs in order has no window to find. */
    @ParameterizedTest
    @CsvSource({ARM + ", neoverse-v2, 4, 3", ARM + ", cortex-a55, 3, 1", RISC_V + ", sifive-p670, 4, 2"})
    void theProbesFindWhatASimulatedCoreHas(String triple, String cpu, double loadLatency, double loads) {
        try (Machine machine = machine(triple, cpu)) {
            Map<CoreProperty, Integer> model = machine.llvm().scheduling().pipeline();
            var core = new SimulatedCore(machine.llvm(), cycles -> cycles, new HashMap<>());
            List<CoreFigure> figures = CoreBenchmark.of(timer(machine, core), model.get(CoreProperty.DISPATCH_WIDTH));
            assertThat(figures).extracting(CoreFigure::property).containsExactly(CoreProperty.values());
            assertThat(CoreFigure.find(figures, CoreProperty.POINTER_CHASE_LATENCY))
                    .hasValue(loadLatency);
            assertThat(CoreFigure.find(figures, CoreProperty.LOADS)).hasValue(loads);
            int window = model.get(CoreProperty.REORDER_BUFFER);
            assertThat(CoreFigure.find(figures, CoreProperty.REORDER_BUFFER).orElse(0))
                    .isCloseTo(window, within(0.05 * window));
            assertThat(figures)
                    .filteredOn(figure -> Set.of(
                                    CoreProperty.SEGMENT_LATENCY, CoreProperty.UOP_CACHE, CoreProperty.UPDATE_SLOTS)
                            .contains(figure.property()))
                    .allMatch(figure ->
                            figure.value() == null && figure.evidence().equals(Question.LACKING));
        }
    }

    @ParameterizedTest
    @CsvSource({ARM + ", neoverse-v2", ARM + ", cortex-a55", RISC_V + ", sifive-p670"})
    void theFactsOfTimeHoldOnASimulatedCoreAndNotWithAWrongClock(String triple, String cpu) {
        try (Machine machine = machine(triple, cpu)) {
            Map<Bytes, Double> known = new HashMap<>();
            Function<DoubleUnaryOperator, List<Facts.Outcome>> outcomes = error -> new Facts(
                            machine.target(),
                            new Repeater(new SimulatedCore(machine.llvm(), error, known), Effort.BULK),
                            true)
                    .all().stream()
                            .filter(fact -> !fact.claim().contains("null pointer"))
                            .map(Facts.Fact::outcome)
                            .toList();
            assertThat(outcomes.apply(cycles -> cycles)).hasSize(7).containsOnly(Facts.Outcome.HOLDS);
            assertThat(outcomes.apply(cycles -> 1.1 * cycles)).contains(Facts.Outcome.BROKEN);
            assertThat(outcomes.apply(cycles -> cycles + 1)).contains(Facts.Outcome.BROKEN);
        }
    }
}
