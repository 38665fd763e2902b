package dev.exegete.modelgen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.Fixtures;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.prediction.Predictor;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelBuilderTest {
    private static final ProcessorModel BASE =
            ProcessorModel.open(Fixtures.BRIDGE, new Subtarget("x86_64-unknown-linux-gnu", "znver3", List.of()));

    static ModelBuilder.Built built(String run) {
        return built(BASE, run);
    }

    static ModelBuilder.Built built(ProcessorModel base, String run) {
        try (Spool spool = new Spool()) {
            SpooledRun sweep = RunReader.salvage(
                    new Source("run", () -> new ByteArrayInputStream(run.getBytes(UTF_8))), spool, warning -> {
                        throw new AssertionError(warning);
                    });
            return ModelBuilder.of(base, sweep.header(), sweep.opcodes(), _ -> {});
        }
    }

    static Predictor simulator(GeneratedModel model) {
        return new McaPredictor(
                BASE.llvm(), new LoadedModel(model, BASE.llvm()), Optional.of(Fixtures.WIDE_TARGET.semantics()));
    }

    private static double cycles(GeneratedModel model, String assembly) {
        return simulator(model)
                .predict(BASE.llvm().assemble(assembly, 0, null).text())
                .cycles();
    }

    @ParameterizedTest
    @ValueSource(strings = {"incomplete", "nearest-fit"})
    void portsInDoubtGiveTheModelThatUnknownOnesDo(String caveat) {
        String sweep = KnownCore.of(0).sweep(true);
        Function<String, GeneratedModel> with =
                word -> built(sweep.replace("\"caveats\":[]", "\"caveats\":[\"" + word + "\"]"))
                        .model();
        assertThat(with.apply(caveat))
                .isEqualTo(with.apply("unknown"))
                .isNotEqualTo(built(sweep).model());
    }

    @ParameterizedTest
    @CsvSource({"5, 4", "4, 4", "3, 3"})
    void theLoadLatencyIsNoMoreThanThePlainLoadsTake(double probed, int stated) {
        Header header = Json.parse(Runs.HEADER, Header.class)
                .orElseThrow()
                .withCore(List.of(new CoreFigure(CoreProperty.LOAD_LATENCY, probed, "a chain of loads")));
        String loads = Stream.of("MOV64rm RAX", "MOV32rm EAX", "MOVZX32rm8 EAX")
                .map(load -> Runs.opcode(
                        load + " RSI i_0x1 %noreg i_0x0 %noreg", 0.33, Runs.path("base", 1, "dst", 0, Runs.exact(4))))
                .collect(Collectors.joining());
        assertThat(built(Json.of(header) + "\n" + loads).model().whole(CoreProperty.LOAD_LATENCY))
                .isEqualTo(stated);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2, 3})
    void theModelOfAKnownCorePredictsItsCycles(long seed) {
        KnownCore core = KnownCore.of(seed);
        Predictor truth = simulator(core.truth());
        Predictor generated = simulator(built(core.sweep(true)).model());
        Random random = new Random(seed);
        for (int i = 0; i < 40; i++) {
            Bytes block = core.block(BASE.llvm(), random);
            assertThat(generated.predict(block).cycles())
                    .as(block.hex())
                    .isCloseTo(truth.predict(block).cycles(), withinPercentage(1));
        }
    }

    @Test
    void withoutPortsEachOpcodeStillHasItsLatencyAndRate() {
        KnownCore core = KnownCore.of(5);
        GeneratedModel model = built(core.sweep(false)).model();
        ToDoubleFunction<GeneratedModel> width = own -> own.whole(CoreProperty.DISPATCH_WIDTH);
        BiFunction<GeneratedModel, String, Behaviour> of =
                (own, name) -> own.classes().get(own.opcodes().get(name).behaviour());
        BiFunction<GeneratedModel, String, Double> rate = (own, name) -> Math.max(
                of.apply(own, name).uops() / width.applyAsDouble(own),
                new Resources(own.resources()).bound(of.apply(own, name).uses()));
        for (String name : core.instances().keySet()) {
            assertThat(of.apply(model, name).latencies())
                    .as(name)
                    .isEqualTo(of.apply(core.truth(), name).latencies());
            assertThat(rate.apply(model, name))
                    .as(name)
                    .isCloseTo(rate.apply(core.truth(), name), withinPercentage(15));
        }
    }

    @Test
    void aCoreWithMoreAddersThanItsBaseGetsThem() {
        String adders = Stream.of("ADD", "SUB", "AND", "OR")
                .map(stem ->
                        Runs.opcode(stem + "64rr RSI RSI RBX", 1.0 / 6, Runs.path("dst", 1, "dst", 0, Runs.exact(1))))
                .collect(Collectors.joining());
        GeneratedModel model = built(Runs.HEADER + adders).model();
        assertThat(cycles(
                        model,
                        "add %r8, %rax; add %r8, %rbx; add %r8, %rcx; add %r8, %rdx; add %r8, %rsi; add %r8, %rdi"))
                .isEqualTo(1);
    }

    @Test
    void whatWasNotMeasuredIsMarked() {
        ModelBuilder.Built built = built(KnownCore.of(0).sweep(true));
        Map<String, Assignment> opcodes = built.model().opcodes();
        assertThat(opcodes.get("SUBPSrr"))
                .isEqualTo(new Assignment(
                        opcodes.get("ADDPSrr").behaviour(), Assignment.Origin.KIN, "ADDPSrr", List.of()));
        assertThat(opcodes.get("CPUID").origin()).isEqualTo(Assignment.Origin.BASE);
        assertThat(built.evidence().csv())
                .containsPattern(
                        "\nADD64rm,measured,,\\d+,dst->dst [\\d.]+; base->dst [\\d.]+,[12].00 slots inferred,.*1\\*p67.* inferred; throughput")
                .contains("\nSUBPSrr,kin,ADDPSrr,", "\nCPUID,base,");
    }

    /** LEA's shapes, a zero idiom and a false dependency. */
    static String special() {
        Function<String, PathLatency> shaped = variant -> new PathLatency(
                variant,
                PathKind.REGISTER,
                Runs.end("base", 1),
                Runs.end("dst", 0),
                Runs.exact(variant.isEmpty() ? 1 : 3),
                null);
        var fromIndex = new PathLatency(
                "three", PathKind.REGISTER, Runs.end("index", 3), Runs.end("dst", 0), Runs.exact(2), null);
        BiFunction<String, Idiom, String> with =
                (line, idiom) -> "{\"findings\":" + Json.of(List.of(idiom)) + "," + line.substring(1);
        return Runs.HEADER
                + Runs.opcode(
                        "LEA64r RDI RSI i_0x1 %noreg i_0x8 %noreg",
                        List.of(
                                new OpcodeResult.Throughput("", null, Runs.exact(0.25)),
                                new OpcodeResult.Throughput(
                                        "three", "LEA64r RDI RSI i_0x1 RBX i_0x8 %noreg", Runs.exact(1))),
                        List.of(shaped.apply(""), shaped.apply("three"), fromIndex),
                        List.of())
                + with.apply(
                        Runs.opcode("ANDN64rr RSI RDI RBX", 0.25, Runs.path("src", 1, "dst", 0, Runs.exact(2))),
                        new Idiom(Idiom.Kind.ZERO_IDIOM, "zero", Runs.exact(0.17)))
                + with.apply(
                        Runs.opcode("POPCNT64rr RSI RDI", 0.25, Runs.path("src", 1, "dst", 0, Runs.exact(3))),
                        new Idiom(Idiom.Kind.FALSE_DEPENDENCY, "false", Runs.exact(3)));
    }

    @Test
    void operandsChooseAmongAnOpcodesClasses() {
        GeneratedModel model = built(special()).model();
        assertThat(Stream.of(
                                "lea 16(%rax), %rax",
                                "lea 16(%rax,%rbx), %rax",
                                "lea 16(%rbx,%rax), %rax",
                                "andn %rax, %rbx, %rax",
                                "popcnt %rbx, %rax",
                                "popcnt %rax, %rax; andn %rax, %rax, %rax")
                        .map(code -> Math.round(cycles(model, code))))
                .containsExactly(1L, 3L, 2L, 2L, 3L, 0L);
    }

    @Test
    void aLoadIsOnAChainOnlyIfItsAddressIs() {
        GeneratedModel model = built(Runs.HEADER
                        + Runs.opcode("IMUL64rr RSI RSI RBX", 1, Runs.path("dst", 1, "dst", 0, Runs.exact(3)))
                        + Runs.opcode(
                                "ADD64rm RAX RAX RSI i_0x1 %noreg i_0x0 %noreg",
                                0.5,
                                Runs.path("dst", 1, "dst", 0, Runs.exact(3)),
                                Runs.path("base", 2, "dst", 0, Runs.exact(9))))
                .model();
        assertThat(Stream.of("(%rdi), %rax", "(%rdi), %rax; add $8, %rdi", "(%rax), %rax")
                        .map(rest -> cycles(model, "imul %rbx, %rax; add " + rest)))
                .containsExactly(6.0, 6.0, 12.0);
    }

    @Test
    void aPathThatLlvmHasNoWriteForStillGivesTheLatency() {
        var onTheStack = new PathLatency(
                "", PathKind.REGISTER, Runs.end("ST0", null), Runs.end("ST0", null), Runs.exact(4), null);
        GeneratedModel model =
                built(Runs.HEADER + Runs.opcode("FRNDINT", 1, onTheStack)).model();
        assertThat(model.classes()
                        .get(model.opcodes().get("FRNDINT").behaviour())
                        .latency())
                .isEqualTo(4);
    }
}
