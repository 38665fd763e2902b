package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.LoopFinder;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.format.Source;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Repeatability;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/**
 * A core that is not here. Its loops really run, under qemu. Their time is that of MCA's pipeline on LLVM's model of the core, with
 * chains through memory.
 */
enum ForeignCore {
    NEOVERSE_V2("aarch64", "neoverse-v2", "max,sve128=on,pauth-impdef=on"),
    CORTEX_A55("aarch64", "cortex-a55", "max,sve=off,pauth-impdef=on"),
    SIFIVE_P670("riscv64", "sifive-p670", "rv64,v=true,vext_spec=v1.0");

    private final String architecture;
    private final String cpu;
    private final String emulated;
    private Machine machine;

    ForeignCore(String architecture, String cpu, String emulated) {
        this.architecture = architecture;
        this.cpu = cpu;
        this.emulated = emulated;
    }

    synchronized Machine machine() {
        Fixtures.need("qemu-" + architecture);
        if (machine == null) {
            machine = Fixtures.machine(
                    new Subtarget(architecture + "-linux-gnu", cpu, List.of()),
                    "qemu-" + architecture,
                    "-cpu",
                    emulated);
        }
        return machine;
    }

    BenchmarkRunner untimed() {
        return machine().benchmarkers().untimed(machine().counters());
    }

    LoopBenchmarker benchmarker() {
        return new LoopBenchmarker(machine().llvm(), machine().target(), untimed(), untimed());
    }

    FoundLoop loop(String code) {
        var source = new Source(
                "a.s", () -> new ByteArrayInputStream(code.replace("; ", "\n").getBytes(StandardCharsets.UTF_8)));
        CodeFile file = CodeFile.read(
                source,
                List.of(() -> new CodeFile.Candidate(machine().llvm(), machine().syntax())));
        return LoopFinder.find(machine().llvm(), file.functions()).getFirst();
    }

    PreparedLoop prepared(String code, Assumptions assumptions) {
        return benchmarker().preparer().prepare(loop(code), assumptions, Effort.BULK, 0);
    }

    /** The instructions of a version, as they run. */
    private Bytes code(PreparedLoop loop, Version version) {
        Iteration iteration = loop.iteration();
        List<Bytes> code = new ArrayList<>(List.of(version.added().getOrDefault(Version.START, Bytes.EMPTY)));
        for (int index = 0; index < iteration.size(); index++) {
            Bytes own = iteration.get(index).bytes();
            boolean gone = version.removed().contains(index)
                    || version.branches().wavering().contains(index);
            code.add(
                    gone
                            ? loop.layout().target().nop(own.size())
                            : version.replaced().getOrDefault(index, own));
            code.add(version.added().getOrDefault(index, Bytes.EMPTY));
        }
        // LLVM's Cortex-A55 issues one NOP a cycle, as a branch. Here it is an addition that nothing needs.
        return this == CORTEX_A55
                ? Bytes.ofHex(Bytes.join(code).hex().replace("1f2003d5", "ff031f8b"))
                : Bytes.join(code);
    }

    /** What the experiments find. {@code stall} is what limits a version besides the model. Each version must run to its end. */
    List<Bottleneck> causes(String code, Assumptions assumptions, ToDoubleFunction<ScriptedCore.Run> stall) {
        PreparedLoop loop = prepared(code, assumptions);
        Llvm llvm = machine().llvm();
        Predictor model = Predictors.stock(llvm, Optional.of(machine().target().semantics()));
        ToDoubleFunction<Version> cycles = version -> {
            Bytes bytes = code(loop, version);
            List<String> lines = llvm.decode(bytes).stream().map(Decoded::text).toList();
            // The model of the Neoverse V2 has no atomics.
            return Math.max(
                    Math.max(1, Objects.requireNonNullElse(model.predict(bytes).cycles(), 0.0)),
                    stall.applyAsDouble(new ScriptedCore.Run(loop, version, lines)));
        };
        List<Version> timed = new ArrayList<>(List.of(loop.plain()));
        VersionTimes.Timer timer = versions -> {
            timed.addAll(versions);
            return versions.stream()
                    .map(version -> steady(cycles.applyAsDouble(version)))
                    .toList();
        };
        List<Bottleneck> causes = new BottleneckSearch(loop, llvm.modelWidth().orElseThrow(), timer)
                .find(cycles.applyAsDouble(loop.plain()))
                .map(verdict -> verdict.diagnosis().causes())
                .orElse(List.of());
        assertThat(run(timed.stream().map(loop::snippet).toList(), loop.memory()))
                .allSatisfy(reading -> assertThat(reading.witnessed()).isPresent());
        return causes;
    }

    List<Reading> run(List<Snippet> snippets, AddressSpace memory) {
        return untimed().read(snippets, Optional.of(memory), Effort.BULK, new Budget(Effort.BULK.budget()));
    }

    private static Reading steady(double cycles) {
        var votes = new Repeatability(Collections.nCopies(2, new Repeatability.Vote(OptionalDouble.of(cycles), true)));
        return new Reading.Steady(
                Statistics.pooled(List.of(Statistics.of(new double[] {cycles, cycles})), votes),
                new Execution.Witness(List.of(), List.of()));
    }
}
