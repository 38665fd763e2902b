package dev.exegete.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.HostCounters;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.counters.Event;
import dev.exegete.counters.EventNames;
import dev.exegete.engine.Machine;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Count;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Counts with a real kernel: this machine's, and that of an emulated Arm machine, whose counts are exact. */
class RealCountersTest {
    private static final EventNames NAMES = new EventNames(Map.of());

    private static Program program(Machine machine, String... bodies) {
        Loop loop = machine.target().helpers().loop(false);
        return ProgramBuilder.build(
                machine.target(),
                new Assembler(machine.llvm()),
                Stream.of(bodies)
                        .map(text -> Snippet.of(text, Setup.of(List.of()), List.of(Code.text(text)), 1, loop))
                        .toList(),
                Unrolling.NORMAL);
    }

    private static Runner emulatedArm() {
        Fixtures.need("qemu-system-aarch64");
        Assumptions.assumeTrue(
                Files.exists(Fixtures.CACHE.resolve("emulated-arm/kernel")), "run scripts/emulated-arm --fetch");
        return new Runner(List.of(Fixtures.ROOT.resolve("scripts/emulated-arm").toString()));
    }

    private static Machine arm() {
        return Fixtures.machine(new Subtarget("aarch64-linux-gnu", "neoverse-v2", List.of()));
    }

    @Test
    void retiredInstructionsAreExactInEveryPass() {
        List<Event> events = IntStream.range(0, 9)
                .mapToObj(i -> NAMES.find(i % 2 == 0 ? "instructions" : "r08"))
                .toList();
        try (Runner runner = emulatedArm();
                Machine machine = arm();
                var counter = new EventCounter(
                        runner,
                        program(
                                machine,
                                "add x0, x0, x1",
                                "add x0, x0, x1; mul x2, x2, x2; fadd d0, d0, d0",
                                "b 1f; nop; 1: nop",
                                "udf #0"),
                        events)) {
            assertThat(counter.passes()).isEqualTo(2);
            assertThat(counter.count(0, 100, 0))
                    .hasSize(9)
                    .extracting(Count::value)
                    .containsOnly(1.0);
            assertThat(counter.count(1, 100, 0)).extracting(Count::value).containsOnly(3.0);
            assertThat(counter.count(2, 100, 0)).extracting(Count::value).containsOnly(2.0);
            assertThat(counter.count(3, 100, 0)).isEmpty();
        }
    }

    /** The emulator's cycle is an instruction. */
    @Test
    void theCycleCounterIsReadAroundEachLoopAndLeavesRegistersAlone() {
        try (Runner runner = emulatedArm();
                Machine machine = arm()) {
            List<Register> registers = Stream.of("X0", "X1", "X8")
                    .map(machine.llvm().tables()::register)
                    .toList();
            Snippet snippet = Snippet.of(
                            "two",
                            Setup.of(registers.stream()
                                    .map(register -> new RegisterValue(register, Value.of(77)))
                                    .toList()),
                            List.of(Code.text("nop"), Code.text("nop")),
                            1,
                            machine.target().helpers().loop(false))
                    .observing(registers);
            Program program = ProgramBuilder.build(
                    machine.target(), new Assembler(machine.llvm()), List.of(snippet), Unrolling.NORMAL);
            try (var execution =
                    new ProcessExecution(runner, program, machine.target().frames(), Optional.of(Event.CYCLES))) {
                var timed = (Execution.Outcome.Timed) execution
                        .run(List.of(new Execution.Visit(0, 10, 5)), OptionalInt.of(0))
                        .getFirst();
                Execution.Work work = execution.work(0);
                assertThat(timed.rounds())
                        .hasSize(5)
                        .map(Execution.Round::counted)
                        .noneMatch(Execution.Cycles::multiplexed)
                        .extracting(counted -> counted.subjectLong() - counted.subjectShort())
                        .containsOnly(10L * 2 * (work.subjectLong() - work.subjectShort()));
                assertThat(timed.witness().observed())
                        .extracting(value -> value.word(0))
                        .containsExactly(77L, 77L, 77L);
            }
        }
    }

    private static List<Count> onHost(String body, String... names) {
        Fixtures.needSoftwareEvents();
        try (Runner runner = new Runner(List.of());
                Machine machine = Fixtures.machine(Subtarget.HOST);
                var counter = new EventCounter(
                        runner,
                        program(machine, body),
                        Stream.of(names).map(NAMES::find).toList())) {
            return counter.count(0, 500, Cpus.LOCAL.alike().getFirst());
        }
    }

    @Test
    @Tag("timing")
    void softwareEventsAreCountedOnThisMachine() {
        List<Count> counts = onHost("imulq %rax, %rax", "task-clock", "page-faults");
        assertThat(counts.get(0).value()).as("nanoseconds for a multiplication").isBetween(0.2, 20.0);
        assertThat(counts.get(1)).isEqualTo(new Count("page-faults", 0.0));
    }

    @Test
    void hardwareEventsAreCountedWhereThisMachineHasThem() {
        Assumptions.assumeTrue(HostCounters.listsOneKind(), "this machine has no counters, or two kinds");
        assertThat(onHost("imulq %rax, %rax; nop", "instructions").getFirst().value())
                .isCloseTo(2, within(0.05));
    }

    @Test
    void onARealArmKernelMemoryIsMappedAndSystemCallsAreStopped() {
        emulatedArm().close();
        String snippet = """
                // LLVM-EXEGESIS-MEM-DEF ring 4096 0000000000020000
                // LLVM-EXEGESIS-MEM-MAP ring 131072
                // LLVM-EXEGESIS-DEFREG X1 20000
                ldr x1, [x1]
                ldr x1, [x1]
                svc #0
                """;
        assertThat(Cli.withInput(
                                snippet,
                                "snippet",
                                "-",
                                "--mtriple=aarch64-linux-gnu",
                                "--mcpu=neoverse-v2",
                                "--runner",
                                "scripts/emulated-arm")
                        .out())
                .contains("faulted", "SIGSYS")
                .doesNotContain("mapped");
    }
}
