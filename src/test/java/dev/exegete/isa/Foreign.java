package dev.exegete.isa;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.engine.Settings;
import dev.exegete.harness.ClockLoops;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.llvm.Subtarget;
import dev.exegete.run.Execution;
import dev.exegete.run.ProcessExecution;
import dev.exegete.run.Runner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;

/** The other instruction sets, each with a CPU and the emulator that implements it. */
public enum Foreign {
    AARCH64("aarch64-linux-gnu", "neoverse-v2", "", "qemu-aarch64 -cpu max,pauth-impdef=on"),
    RISCV64(
            "riscv64-linux-gnu",
            "generic-rv64",
            "+m,+a,+c,+v,+zba,+zbb,+zbs,+zfh,+zvfh,+zicsr",
            "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,Zfh=true"),
    POWERPC("powerpc64le-linux-gnu", "pwr10", "", "qemu-ppc64le -cpu power10"),
    MIPS("mips-linux-gnu", "mips32r2", "+dspr2", "qemu-mips -cpu 74Kf"),
    MIPSEL("mipsel-linux-gnu", "mips32r5", "+msa,+fp64,+nan2008", "qemu-mipsel -cpu P5600"),
    MIPS64EL("mips64el-linux-gnuabi64", "mips64r2", "", "qemu-mips64el -cpu MIPS64R2-generic");

    private final String triple;
    private final String cpu;
    private final String attributes;
    private final String runner;

    Foreign(String triple, String cpu, String attributes, String runner) {
        this.triple = triple;
        this.cpu = cpu;
        this.attributes = attributes;
        this.runner = runner;
    }

    /** Skips the test if the emulator is not installed. */
    public List<String> runner() {
        List<String> words = List.of(runner.split(" "));
        Fixtures.need(words.getFirst());
        return words;
    }

    private Subtarget subtarget() {
        return new Subtarget(triple, cpu, attributes.isEmpty() ? List.of() : List.of(attributes.split(",")));
    }

    /** A machine that only assembles. */
    public Machine open() {
        return Fixtures.machine(subtarget());
    }

    public Machine open(Generation generation) {
        return Machine.open(
                new Settings(
                        Fixtures.BRIDGE, Fixtures.CACHE, subtarget(), runner(), OptionalInt.empty(), 0, generation),
                Optional.empty());
    }

    /** Runs a command with CSV output behind the emulator. */
    public Processes.Done command(String stdin, String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(List.of(
                "--mtriple=" + triple, "--mcpu=" + cpu, "--format=csv", "--runner=" + String.join(" ", runner())));
        if (!attributes.isEmpty()) {
            all.add("--mattr=" + attributes);
        }
        return Cli.withInput(stdin, all.toArray());
    }

    /** Three trips round each snippet's loops. */
    public List<Execution.Outcome> run(
            Machine machine, Unrolling unrolling, Optional<AddressSpace> memory, List<Snippet> snippets) {
        Program program = ProgramBuilder.build(
                machine.target(),
                new Assembler(machine.llvm()),
                snippets,
                unrolling,
                memory,
                ClockLoops.plain(machine.target().frames()));
        try (Runner emulator = new Runner(runner());
                var execution =
                        new ProcessExecution(emulator, program, machine.target().frames(), Optional.empty())) {
            return execution.run(
                    IntStream.range(0, snippets.size())
                            .mapToObj(i -> new Execution.Visit(i, 3, 1))
                            .toList(),
                    OptionalInt.empty());
        }
    }

    /** The same opcodes for the same seed, of those that can be run. */
    public static List<RunnableOpcode> sample(Machine machine, long seed, int opcodes) {
        List<Integer> all = new ArrayList<>(
                IntStream.range(0, machine.llvm().tables().opcodeNames().size())
                        .boxed()
                        .toList());
        Collections.shuffle(all, new Random(seed));
        return machine.catalog().plan(all.subList(0, opcodes)).subjects();
    }
}
