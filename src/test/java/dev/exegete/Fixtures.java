package dev.exegete;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.OpcodeBenchmarker;
import dev.exegete.code.Assembler;
import dev.exegete.engine.Machine;
import dev.exegete.engine.Settings;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Target;
import dev.exegete.isa.Templates;
import dev.exegete.isa.x86.X86Target;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.McaTool;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Subtarget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Assumptions;

/** The bridge, and LLVMs and targets that tests share. */
public final class Fixtures {
    public static final Path ROOT = Path.of("").toAbsolutePath();

    /** For whichever LLVM the environment selects. */
    public static final Path BRIDGE =
            Path.of(Processes.run(Map.of(), ROOT.resolve("scripts/build-bridge").toString())
                    .out()
                    .strip());

    /** The build gives tests a cache of their own, apart from the user's. */
    public static final Path CACHE = BRIDGE.getParent().getParent();

    /** A CPU with AVX-512, for tests of structure, which need not run. */
    public static final Llvm WIDE = open("x86_64-linux-gnu", "sapphirerapids");

    public static final Target WIDE_TARGET = X86Target.of(WIDE, WIDE.tables().enabledFeatures(), Generation.USUAL);

    private Fixtures() {}

    public static Llvm open(String triple, String cpu) {
        return Llvm.open(BRIDGE, new Subtarget(triple, cpu, List.of()));
    }

    public static Opcode opcode(Llvm llvm, String name) {
        return llvm.describe(List.of(llvm.tables().opcodeNames().indexOf(name))).getFirst();
    }

    public static Templates.Answer describe(Llvm llvm, Target target, String name) {
        return target.templates()
                .describe(List.of(new Templates.Request(opcode(llvm, name), null)))
                .getFirst();
    }

    public static List<InstructionTemplate> templates(String name) {
        return ((Templates.Variants) describe(WIDE, WIDE_TARGET, name)).templates();
    }

    public static OpcodeBenchmarker opcodes(BenchmarkRunner runner) {
        return new OpcodeBenchmarker(WIDE, new Assembler(WIDE), WIDE_TARGET.helpers(), runner, 0);
    }

    public static OpcodeBenchmarker opcodes(Machine machine) {
        return machine.benchmarkers()
                .opcodes(machine.benchmarkers().runner(machine.counters(), Unrolling.NORMAL, _ -> {}));
    }

    public static Machine machine(Subtarget subtarget, String... runner) {
        return Machine.open(
                new Settings(BRIDGE, CACHE, subtarget, List.of(runner), OptionalInt.empty(), 0, Generation.USUAL),
                Optional.empty());
    }

    /** Skips the test, and says why, on a machine that lacks the program. */
    public static void need(String program) {
        Assumptions.assumeTrue(
                Processes.run(Map.of(), "sh", "-c", "PATH=$PATH:/usr/sbin; command -v " + program)
                                .code()
                        == 0,
                program + " is not installed");
    }

    public static void needX86Host() {
        Assumptions.assumeTrue(System.getProperty("os.arch").equals("amd64"), "this test runs x86-64 code");
    }

    /** Asks the kernel itself, so that no fault of Exegete's can cause the skip. */
    public static void needSoftwareEvents() {
        needX86Host();
        Assumptions.assumeTrue(HostCounters.opensSoftwareEvent(), "the kernel does not let this user open perf events");
    }

    /** A tool of the LLVM in use, such as llvm-mca or llvm-tblgen. Maven's LLVM has none, and the test is then skipped. */
    public static String llvmTool(String name) {
        Path tool = McaTool.toolsOf(BRIDGE).resolve(name);
        Assumptions.assumeTrue(Files.isExecutable(tool), "the LLVM in use has no " + name);
        return tool.toString();
    }

    /** Asks LLVM's headers, so that no fault of Exegete's can cause the skip. Maven's LLVM has neither names nor tools. */
    public static void needClassNames() {
        Assumptions.assumeTrue(
                Processes.run(
                                        Map.of(),
                                        "sh",
                                        "-c",
                                        """
                        [ "$("$0" --assertion-mode)" = ON ] ||
                        grep -q '^#define LLVM_ENABLE_DUMP' "$("$0" --includedir)"/llvm/Config/llvm-config*.h
                        """,
                                        McaTool.toolsOf(BRIDGE)
                                                .resolve("llvm-config")
                                                .toString())
                                .code()
                        == 0,
                "the LLVM in use has no class names");
    }

    /** For tests that hold the LLVM in use against what that release gives. */
    public static void needLlvm22() {
        Assumptions.assumeTrue(WIDE.host().llvmVersion().startsWith("22."), "this test runs with LLVM 22 only");
    }

    /** For tests of what is built and shipped with an LLVM that scripts/fetch-llvm chose. */
    public static void needNoLlvmConfig() {
        Assumptions.assumeTrue(
                System.getenv().getOrDefault("LLVM_CONFIG", "").isEmpty(), "this test runs without LLVM_CONFIG only");
    }
}
