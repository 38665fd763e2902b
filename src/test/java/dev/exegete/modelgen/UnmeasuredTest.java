package dev.exegete.modelgen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.RoundTrip;
import dev.exegete.llvm.Subtarget;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.Forwarding;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.SchedClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a sweep did not measure is as in LLVM's own model. */
class UnmeasuredTest {
    private static final int OPCODES = 80;

    @TempDir
    Path folder;

    private static GeneratedModel model(ProcessorModel base, String triple, String cpu, String results) {
        String run = Runs.HEADER.replace("x86_64-unknown-linux-gnu", triple).replace("znver3", cpu) + results;
        return ModelBuilderTest.built(base, run).model();
    }

    /** A chain through each of many opcodes: all registers of a class are one, which also brings out idioms. */
    private static List<RoundTrip> chains(ProcessorModel base) {
        List<Opcode> opcodes = new ArrayList<>(base.opcodes());
        opcodes.removeIf(opcode -> opcode.is(Opcode.Trait.PSEUDO)
                || opcode.is(Opcode.Trait.TRANSFERS_CONTROL)
                || opcode.touchesMemory()
                || opcode.outputs() == 0);
        Collections.shuffle(opcodes, new Random(0));
        List<Inst> insts = opcodes.stream()
                .limit(10L * OPCODES)
                .map(opcode -> new Inst(
                        opcode.id(),
                        0,
                        IntStream.range(0, opcode.operands().size())
                                .mapToObj(at -> operand(opcode, at))
                                .toList()))
                .toList();
        return base.resolve(insts).stream()
                .filter(each -> each.resolution().described() != null)
                .flatMap(each -> base.llvm().roundTrip(List.of(each.inst())).getFirst().stream())
                .limit(OPCODES)
                .toList();
    }

    private static Operand operand(Opcode opcode, int at) {
        return switch (opcode.operands().get(at)) {
            case Opcode.OperandType.InClass(RegisterClass choices)
            when choices.members().size() > 2 -> choices.members().get(2);
            case Opcode.OperandType.Tied(int to) -> operand(opcode, to);
            default -> opcode.example().operands().get(at);
        };
    }

    @ParameterizedTest
    @CsvSource({
        "x86_64-unknown-linux-gnu, znver3, PDEP64rr RSI RDI RBX",
        "aarch64-unknown-linux-gnu, neoverse-v2, CLZXr X1 X2",
        "riscv64-unknown-linux-gnu, sifive-p670, MUL X5 X6 X7",
        "powerpc64le-unknown-linux-gnu, pwr9, MULLW R3 R4 R5",
        "mips-unknown-linux-gnu, mips32r2, CLZ T0 T1"
    })
    void manyOpcodesArePredictedAsTheBaseDoes(String triple, String cpu, String measured) throws IOException {
        try (ProcessorModel base = ProcessorModel.open(Fixtures.BRIDGE, new Subtarget(triple, cpu, List.of()))) {
            Llvm llvm = base.llvm();
            GeneratedModel empty = model(base, triple, cpu, "");
            GeneratedModel partial =
                    model(base, triple, cpu, Runs.opcode(measured, 1, Runs.path("src", 1, "dst", 0, Runs.exact(11))));
            Predictor stock = Predictors.stock(llvm, Optional.empty());
            Predictor nothing = Predictors.of(llvm, new LoadedModel(empty, llvm), Optional.empty());
            var loaded = new LoadedModel(partial, llvm);
            Predictor some = Predictors.of(llvm, loaded, Optional.empty());
            List<RoundTrip> chains = chains(base);
            assertThat(chains).hasSizeGreaterThan(OPCODES / 2);
            for (RoundTrip chain : chains) {
                Prediction expected = stock.predict(chain.bytes());
                assertThat(nothing.predict(chain.bytes()))
                        .as(chain.decoded().text())
                        .isEqualTo(expected);
                Inst inst = chain.decoded().inst();
                Assignment own =
                        partial.opcodes().get(llvm.tables().opcodeNames().get(inst.opcode()));
                SchedClass described = llvm.schedule(List.of(inst)).getFirst().orElse(null);
                if (own != null && own.origin() == Assignment.Origin.BASE && described != null) {
                    assertThat(some.predict(chain.bytes()))
                            .as(chain.decoded().text())
                            .isEqualTo(expected);
                    assertSamePaths(loaded, inst, described, chain.decoded().text());
                }
            }
            assertLlvmMcaAgrees(empty, chains);
        }
    }

    /** These are what counts beside measured opcodes. */
    private static void assertSamePaths(LoadedModel model, Inst inst, SchedClass described, String text) {
        Behaviour behaviour = model.behaviour(inst).orElseThrow();
        var whole = new Forwarding(List.of(), model.forwarding(inst).after(behaviour));
        if (described.latency().isPresent()) {
            assertThat(behaviour.latencies()).as(text).isEqualTo(described.latencies());
        }
        assertThat(model.forwarding(inst).writeKinds()).as(text).isEqualTo(described.writeKinds());
        for (SchedClass.ReadAdvance advance : described.advances()) {
            assertThat(whole.advance(advance.read(), advance.writeKind()))
                    .as(text)
                    .isEqualTo(described.advance(advance.read(), advance.writeKind()));
        }
    }

    private void assertLlvmMcaAgrees(GeneratedModel model, List<RoundTrip> chains) throws IOException {
        if (!Fixtures.WIDE.host().llvmVersion().startsWith("22.")) {
            return;
        }
        Fixtures.need("llvm-mca-22");
        Path file = Files.writeString(folder.resolve("model.json"), Json.of(model));
        Path code = Files.write(
                folder.resolve("a.s"),
                chains.stream().map(chain -> chain.decoded().text()).toList());
        String skip = "-skip-unsupported-instructions=any";
        Processes.Done expected = Processes.run(
                Map.of(), "llvm-mca-22", "-mtriple=" + model.triple(), "-mcpu=" + model.cpu(), skip, code.toString());
        assertThat(expected.out()).as(expected.err()).contains("Total Cycles");
        assertThat(Cli.run("mca", "--model", file, skip, code).out()).isEqualTo(expected.out());
    }

    /** The measured opcode keeps the base from predicting alone. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "fmadd d0, d1, d2, d0 | 2",
                "fmadd d0, d0, d2, d3 | 4",
                "mla v0.4s, v1.4s, v2.4s | 1",
                "add x0, x0, x1, lsl 2 | 1",
                "add x0, x0, x1, lsr 9 | 2",
                "fmadd d0, d1, d2, d0; fabs d0, d0 | 6"
            })
    void besideAMeasuredOpcodeVariantsAndForwardingStay(String code, double expected) throws IOException {
        String assembly = code.replace("; ", "\n") + "\nclz x10, x11\n";
        Path file = Files.writeString(folder.resolve("model.json"), Neoverse.PARTIAL);
        assertThat(Double.parseDouble(Cli.rows(Cli.withInput(assembly, "snippet", "-", "--model", file, "--format=csv"))
                        .getFirst()
                        .get("predicted_cycles")))
                .isCloseTo(expected, within(0.02));
        Fixtures.llvmTool("llvm-mca");
        String report = Cli.withInput(assembly, "mca", "--model", file, "-iterations=1000")
                .out();
        assertThat(report).contains("Limit1");
        assertThat(Double.parseDouble(report.split("Total Cycles:", 2)[1].split("\n", 2)[0]) / 1000)
                .isCloseTo(expected, within(0.02));
    }

    @Test
    void theBaseIsTheModelsOwnOnAnotherMachine() {
        try (Llvm other = Fixtures.open("aarch64-unknown-linux-gnu", "cortex-a55")) {
            var model = new LoadedModel(
                    Json.parse(Neoverse.PARTIAL, GeneratedModel.class).orElseThrow(), other);
            assertThat(Stream.of("", "\nclz x10, x11")
                            .map(more -> other.assemble("fmadd d0, d1, d2, d0" + more, 0, null)
                                    .text())
                            .map(code -> Predictors.of(other, model, Optional.empty())
                                    .predict(code)
                                    .cycles()))
                    .containsExactly(2.0, 2.0);
        }
    }

    private static final class Neoverse {
        static final String PARTIAL = partial();

        private static String partial() {
            var subtarget = new Subtarget("aarch64-unknown-linux-gnu", "neoverse-v2", List.of());
            try (ProcessorModel base = ProcessorModel.open(Fixtures.BRIDGE, subtarget)) {
                return Json.of(model(
                        base,
                        subtarget.triple(),
                        subtarget.cpu(),
                        Runs.opcode("CLZXr X1 X2", 0.25, Runs.path("src", 1, "dst", 0, Runs.exact(3)))));
            }
        }
    }
}
