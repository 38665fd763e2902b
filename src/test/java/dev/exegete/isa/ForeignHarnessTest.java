package dev.exegete.isa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.engine.Machine;
import dev.exegete.harness.Fault;
import dev.exegete.harness.Layout;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Script;
import dev.exegete.harness.Startup;
import dev.exegete.harness.Unrolling;
import dev.exegete.input.SnippetFile;
import dev.exegete.llvm.Register;
import dev.exegete.run.Cpus;
import dev.exegete.run.Execution;
import dev.exegete.run.Runner;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the harness of each instruction set under its emulator. */
class ForeignHarnessTest {
    private static Snippet snippet(Machine machine, String text, List<RegisterValue> values, Register... observed) {
        return Snippet.of(
                        text,
                        Setup.of(values),
                        List.of(Code.text(text)),
                        1,
                        machine.target().helpers().loop(false))
                .observing(List.of(observed));
    }

    private static List<Value> observed(Execution.Outcome outcome) {
        assertThat(outcome).isInstanceOf(Execution.Outcome.Timed.class);
        return ((Execution.Outcome.Timed) outcome).witness().observed();
    }

    private static List<RegisterValue> define(
            Machine machine, List<RegisterValue> earlier, String register, String hex) {
        return machine.target()
                .userCode()
                .define(earlier, machine.llvm().tables().register(register), new BigInteger(hex, 16), 4 * hex.length());
    }

    /** Each is REGISTER=HEX, and then what must be read back if that differs. All are set together, so none may disturb another. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "AARCH64 | X0=8123456789abcdef W1=89abcdef FP=29 LR=30 SP=7fff0010 B2=a5 H3=3c01 S4=3f800001 D5=3ff0000000000001"
                        + " Q6=00112233445566778899aabbccddeeff Z7=0123456789abcdef=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
                        + " P1=0123456789abcdef P15=00000000000000f1 FFR=000000000000ffff NZCV=a0000000 FPCR=01c00000 FPSR=08000010",
                "RISCV64 | X1=8123456789abcdef X2=7fff0010 X10=ff=ffffffffffffffff X28=0ff F1_D=3ff0000000000001 F2_F=3f800001=ffffffff3f800001"
                        + " F3_H=3c01=ffffffffffff3c01 V0=0123456789abcdef=0123456789abcdef0123456789abcdef V31=00112233445566778899aabbccddeeff"
                        + " VL=3 VTYPE=52 FRM=3 FFLAGS=01 VXRM=2",
                "POWERPC | X0=8123456789abcdef X1=7fff0010 R3=89abcdef X4=ffffffffffff8000 F1=3ff0000000000001 VF2=4000000000000002"
                        + " V3=00112233445566778899aabbccddeeff VSL4=ffeeddccbbaa99887766554433221100 CR0=9 CR6=6 CR3EQ=1=2 CARRY=1 CTR=123456789 LR=fedcba9876",
                "MIPS | V0=89abcdef SP=7fff0010 RA=31 F2=3f800001 D2=3ff0000000000001 HI0=12345678 LO0=9abcdef0 FCC0=1",
                "MIPSEL | A0=89abcdef F3=3f800001 D4_64=3ff0000000000001 W5=00112233445566778899aabbccddeeff MSACSR=3 LO0=9abcdef0",
                "MIPS64EL | V0_64=8123456789abcdef V1=89abcdef=ffffffff89abcdef F3=3f800001 D4_64=3ff0000000000001 HI0_64=123456789abcdef0 FCR31=3"
            })
    void registersOfEveryClassHoldTheValuesAskedFor(Foreign target, String definitions) {
        try (Machine machine = target.open()) {
            List<String[]> wanted = Arrays.stream(definitions.split(" "))
                    .map(each -> each.split("="))
                    .toList();
            List<RegisterValue> values = List.of();
            for (String[] each : wanted) {
                values = define(machine, values, each[0], each[1]);
            }
            List<RegisterValue> all = values;
            List<Execution.Outcome> outcomes = target.run(
                    machine,
                    Unrolling.MINIMAL,
                    Optional.empty(),
                    all.stream()
                            .map(value -> snippet(machine, "nop", all, value.register()))
                            .toList());
            for (int i = 0; i < wanted.size(); i++) {
                String hex = wanted.get(i)[wanted.get(i).length - 1];
                int bytes = Math.max(Integer.BYTES, Math.ceilDiv(hex.length(), 2));
                assertThat(new BigInteger(
                                        observed(outcomes.get(i))
                                                .getFirst()
                                                .bytes(bytes)
                                                .reversed()
                                                .hex(),
                                        16)
                                .toString(16))
                        .as(wanted.get(i)[0])
                        .isEqualTo(new BigInteger(hex, 16).toString(16));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | X0    | add x0, x0, #1
            RISCV64  | X10   | addi a0, a0, 100
            POWERPC  | X3    | addi 3, 3, 1
            MIPS     | V0    | addiu $2, $2, 1
            MIPS64EL | V0_64 | daddiu $2, $2, 1
            """)
    void shortAndVeryLongLoopsMakeEveryTrip(Foreign target, String name, String increment) {
        try (Machine machine = target.open()) {
            Register sum = machine.llvm().tables().register(name);
            long step = Long.parseLong(increment.replaceFirst(".*\\D", ""));
            Snippet plain = snippet(machine, increment, List.of(new RegisterValue(sum, Value.ZERO)), sum);
            Snippet keepingFlags = Snippet.of(
                            "flags",
                            plain.setup(),
                            plain.body(),
                            1,
                            new Loop(plain.loop().counter(), true))
                    .observing(List.of(sum));
            for (int length : List.of(2, 20_000)) {
                assertThat(target.run(
                                machine, new Unrolling(length / 2, 2), Optional.empty(), List.of(plain, keepingFlags)))
                        .extracting(outcome -> observed(outcome).getFirst().word(0))
                        .containsExactly(3 * length * step, 3 * length * step);
            }
        }
    }

    /** The store goes through one mapping and the second load through another, so the two must be one memory. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | X0 X1 X2 X3             | ldr w2, [x0, #4]; str w0, [x0, #64]; ldr w3, [x1, #64]
            RISCV64  | X10 X11 X12 X13         | lw a2, 4(a0); sw a0, 64(a0); lw a3, 64(a1)
            POWERPC  | X3 X4 X5 X6             | lwz 5, 4(3); stw 3, 64(3); lwz 6, 64(4)
            MIPS     | A0 A1 A2 A3             | lw $6, 4($4); sw $4, 64($4); lw $7, 64($5)
            MIPSEL   | A0 A1 A2 A3             | lw $6, 4($4); sw $4, 64($4); lw $7, 64($5)
            MIPS64EL | A0_64 A1_64 A2_64 A3_64 | lw $6, 4($4); sw $4, 64($4); lw $7, 64($5)
            """)
    void aLoadReturnsTheBytesOfItsMemDefAndMappingsAreShared(Foreign target, String names, String code)
            throws IOException {
        try (Machine machine = target.open()) {
            List<Register> registers = Arrays.stream(names.split(" "))
                    .map(machine.llvm().tables()::register)
                    .toList();
            String file = """
                    # LLVM-EXEGESIS-MEM-DEF other 100 ff
                    # LLVM-EXEGESIS-MEM-DEF data 4096 12345678
                    # LLVM-EXEGESIS-MEM-MAP other 1048576
                    # LLVM-EXEGESIS-MEM-MAP data 2097152
                    # LLVM-EXEGESIS-MEM-MAP data 4194304
                    # LLVM-EXEGESIS-SNIPPET-ADDRESS 800000
                    nop
                    """;
            AddressSpace memory = SnippetFile.read(
                            "test",
                            new ByteArrayInputStream(file.getBytes(UTF_8)),
                            machine.llvm(),
                            machine.syntax(),
                            null)
                    .getFirst()
                    .annotations()
                    .memory();
            Snippet snippet = snippet(
                    machine,
                    code,
                    List.of(
                            new RegisterValue(registers.get(0), Value.of(2097152)),
                            new RegisterValue(registers.get(1), Value.of(4194304))),
                    registers.get(2),
                    registers.get(3));
            assertThat(observed(target.run(machine, Unrolling.MINIMAL, Optional.of(memory), List.of(snippet))
                            .getFirst()))
                    .extracting(value -> value.word(0))
                    .containsExactly(0x12345678L, 2097152L);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | mov x0, #0x120; ldr x0, [x0] | udf #0          | 1: b 1b
            RISCV64  | ld a0, 0x120(zero)           | unimp           | 1: j 1b
            POWERPC  | ld 3, 0x120(0)               | .4byte 0        | 1: b 1b
            MIPS     | lw $2, 0x120($0)             | .4byte 0xec000000 | 1: b 1b
            MIPS64EL | ld $2, 0x120($0)             | .4byte 0xec000000 | 1: b 1b
            """)
    void faultsAndDeadlinesAreReportedAndTheRestStillRuns(Foreign target, String wild, String illegal, String endless) {
        try (Machine machine = target.open()) {
            List<Execution.Outcome> outcomes = target.run(
                    machine,
                    Unrolling.MINIMAL,
                    Optional.empty(),
                    Stream.of(wild, illegal, endless, "nop")
                            .map(text -> snippet(machine, text, List.of()))
                            .toList());
            List<Fault> faults = outcomes.stream()
                    .limit(3)
                    .map(outcome -> ((Execution.Outcome.Signalled) outcome).fault())
                    .toList();
            assertThat(faults.get(0).describe()).isEqualTo("SIGSEGV (unmapped memory) at address 0x120");
            assertThat(faults.get(1).describe()).startsWith("SIGILL");
            assertThat(faults.get(2).isDeadline()).isTrue();
            assertThat(outcomes.getLast()).isInstanceOf(Execution.Outcome.Timed.class);
            // qemu lays a 64-bit MIPS context out otherwise than the kernel does.
            if (target != Foreign.MIPS64EL) {
                assertThat(faults.get(0).pc()).isBetween(Layout.DEFAULT.base(), Layout.DEFAULT.base() + Layout.SPAN);
            }
        }
    }

    /** The emulator's own table names each call that it is asked for. */
    @ParameterizedTest
    @EnumSource
    void systemCallsHaveTheKernelsNumbersAndResultsAreWhole(Foreign target, @TempDir Path folder) throws IOException {
        Path log = folder.resolve("calls");
        List<String> command = Stream.concat(target.runner().stream(), Stream.of("-strace", "-D", log.toString()))
                .toList();
        try (Machine machine = target.open();
                Runner runner = new Runner(command)) {
            Program program =
                    ProgramBuilder.build(machine.target(), new Assembler(machine.llvm()), List.of(), Unrolling.MINIMAL);
            Script script = new Script(program);
            script.systemCall(Abi.Syscall.LSEEK, 99, 0, 0);
            script.peek(script.data(0x8123_4567_89ab_cdefL));
            int pinned = Startup.pin(script, Cpus.LOCAL.allowed().getLast());
            Arrays.stream(Abi.Syscall.values())
                    .filter(call -> call != Abi.Syscall.EXIT_GROUP)
                    .forEach(call -> script.systemCall(call, -1, 0, 0, 0, 0, 0));
            runner.start(program, child -> {
                        LongBuffer words = child.exchange(script).words();
                        assertThat(List.of(words.get(0), words.get(1), words.get(pinned)))
                                .containsExactly(-9L, 0x8123_4567_89ab_cdefL, 0L);
                        // The log is written by the time that the next script has been read.
                        child.exchange(new Script(program));
                    })
                    .close();
        }
        String calls = Files.readString(log);
        for (Abi.Syscall call : EnumSet.complementOf(EnumSet.of(Abi.Syscall.EXIT_GROUP))) {
            assertThat(calls).containsPattern(" " + call.name().toLowerCase(Locale.ROOT) + "(64)?\\(");
        }
    }

    @ParameterizedTest
    @CsvSource({"AARCH64, true", "RISCV64, true", "POWERPC, false", "MIPS, false"})
    void aTargetSaysWhetherItsClockCanBeCalibrated(Foreign target, boolean can) {
        try (Machine machine = target.open()) {
            assertThat(machine.target().frames().hasOneCycleReference()).isEqualTo(can);
        }
    }
}
