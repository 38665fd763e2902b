package dev.exegete.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Fixtures;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Fault;
import dev.exegete.harness.Layout;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.isa.aarch64.A64Target;
import dev.exegete.isa.x86.X86Target;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Subtarget;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessExecutionTest {
    private static final Llvm LLVM = Llvm.open(Fixtures.BRIDGE, Subtarget.HOST);
    private static final Llvm ARM = Fixtures.open("aarch64-linux-gnu", "neoverse-v2");

    private static Target x86() {
        Fixtures.needX86Host();
        return X86Target.of(LLVM, LLVM.host().presentFeatures(), Generation.USUAL);
    }

    private static Snippet snippet(Target target, String text, RegisterValue... values) {
        return Snippet.of(
                text,
                Setup.of(List.of(values)),
                List.of(Code.text(text)),
                1,
                target.helpers().loop(false));
    }

    private static List<Execution.Outcome> run(Llvm llvm, Target target, List<String> command, Snippet... snippets) {
        Program program = ProgramBuilder.build(target, new Assembler(llvm), List.of(snippets), Unrolling.MINIMAL);
        try (Runner runner = new Runner(command);
                var execution = new ProcessExecution(runner, program, target.frames(), Optional.empty())) {
            return execution.run(
                    IntStream.range(0, snippets.length)
                            .mapToObj(i -> new Execution.Visit(i, 3, 2))
                            .toList(),
                    OptionalInt.of(Cpus.LOCAL.allowed().getLast()));
        }
    }

    private static Execution.Witness witness(Execution.Outcome outcome) {
        return ((Execution.Outcome.Timed) outcome).witness();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ud2                                   | SIGILL (illegal instruction)
            movq 0x1234, %rax                     | SIGSEGV (unmapped memory) at address 0x1234
            xorl %esp, %esp; pushq %rax           | SIGSEGV (unmapped memory) at address 0xfffffffffffffff8
            xorl %ecx, %ecx; divl %ecx            | SIGFPE
            hlt                                   | SIGSEGV (privileged instruction
            int3                                  | SIGTRAP
            movl $57, %eax; syscall               | SIGSYS
            movl $1, %eax; int $0x80              | SIG
            """)
    void aFaultComesBackAndCostsOnlyItsOwnVisit(String text, String described) {
        Target target = x86();
        List<Execution.Outcome> outcomes =
                run(LLVM, target, List.of(), snippet(target, "nop"), snippet(target, text), snippet(target, "nop"));
        assertThat(outcomes)
                .hasExactlyElementsOfTypes(
                        Execution.Outcome.Timed.class,
                        Execution.Outcome.Signalled.class,
                        Execution.Outcome.Timed.class);
        assertThat(((Execution.Outcome.Signalled) outcomes.get(1)).fault().describe())
                .startsWith(described);
    }

    @Test
    void anEndlessLoopMeetsTheDeadline() {
        Target target = x86();
        assertThat(Reading.ofFailure(run(LLVM, target, List.of(), snippet(target, "1: jmp 1b"))
                        .getFirst()))
                .containsInstanceOf(Reading.TimedOut.class);
    }

    @Test
    void registersHoldTheirValuesAtTheFirstInstruction() {
        Target target = x86();
        Value wide = new Value(List.of(0x1122_3344_5566_7788L, 0x3fffL));
        List<Register> registers = Stream.of("RAX", "RSP", "R9", "XMM3", "MM2")
                .map(LLVM.tables()::register)
                .toList();
        List<RegisterValue> values = new ArrayList<>(registers.stream()
                .map(register -> new RegisterValue(register, wide))
                .toList());
        values.add(new RegisterValue(LLVM.tables().register("EFLAGS"), Value.of(1)));
        Snippet snippet =
                snippet(target, "nop", values.toArray(RegisterValue[]::new)).observing(registers);
        List<Value> seen =
                witness(run(LLVM, target, List.of(), snippet).getFirst()).observed();
        assertThat(seen).extracting(value -> value.word(0)).containsOnly(wide.word(0));
        assertThat(seen.get(3).word(1)).isEqualTo(wide.word(1));
    }

    @ParameterizedTest
    @CsvSource({"R15, false", "R15, true", ", false", ", true"})
    void everyKindOfLoopRunsEveryCopy(String counter, boolean keepsFlags) {
        Target target = x86();
        Register rcx = LLVM.tables().register("RCX");
        Loop loop = new Loop(counter == null ? null : LLVM.tables().register(counter), keepsFlags);
        Snippet snippet = Snippet.of(
                "count",
                Setup.of(List.of(new RegisterValue(rcx, Value.of(100)))),
                List.of(Code.text("leaq 1(%rcx), %rcx")),
                1,
                loop);
        assertThat(witness(run(LLVM, target, List.of(), snippet.observing(List.of(rcx)))
                                .getFirst())
                        .observed()
                        .getFirst()
                        .word(0))
                .isEqualTo(100 + 3 * 2);
    }

    @Test
    void invalidValuesAreReportedForTheSnippetThatMadeThem() {
        Target target = x86();
        List<Execution.Outcome> outcomes = run(
                LLVM,
                target,
                List.of(),
                snippet(target, "xorps %xmm0, %xmm0; divps %xmm0, %xmm0"),
                snippet(target, "nop"),
                snippet(target, "fadd %st(1), %st"));
        assertThat(outcomes)
                .extracting(outcome -> witness(outcome).exceptions())
                .containsExactly(List.of("invalid operation"), List.of(), List.of("invalid operation"));
    }

    @Test
    void aReplyThatIsCutOffIsADeathAndNoFigure() {
        Target target = x86();
        // The first reply, to the start-up script, passes whole; the next does not.
        List<String> cutting = List.of("sh", "-c", "\"$0\" | { dd bs=1 count=200 2>/dev/null; kill $$; }");
        assertThat(run(LLVM, target, cutting, snippet(target, "nop")).getFirst())
                .isInstanceOf(Execution.Outcome.Died.class);
    }

    @Test
    void aRunnerThatDoesNotRunTheProgramIsNamed() {
        Target target = x86();
        assertThatThrownBy(() -> run(LLVM, target, List.of("false"), snippet(target, "nop")))
                .isInstanceOf(EnvironmentException.class)
                .hasMessage("the runner 'false' did not start: it exited with status 1");
    }

    @Test
    void anAArch64AddRunsUnderQemuAndFaultsComeBack() {
        Fixtures.need("qemu-aarch64");
        Target target = A64Target.of(ARM, Generation.USUAL);
        Register sum = ARM.tables().register("X0");
        RegisterValue[] values = {
            new RegisterValue(sum, Value.of(1L << 40)),
            new RegisterValue(ARM.tables().register("X1"), Value.of(7))
        };
        List<Execution.Outcome> outcomes = run(
                ARM,
                target,
                List.of("qemu-aarch64"),
                snippet(target, "add x0, x0, x1", values).observing(List.of(sum)),
                snippet(target, "ldr x2, [x1]", values));
        assertThat(witness(outcomes.get(0)).observed().getFirst().word(0)).isEqualTo((1L << 40) + 3 * 2 * 7);
        Fault fault = ((Execution.Outcome.Signalled) outcomes.get(1)).fault();
        assertThat(fault.describe()).isEqualTo("SIGSEGV (unmapped memory) at address 0x7");
        assertThat(fault.pc()).isBetween(Layout.DEFAULT.base(), Layout.DEFAULT.base() + Layout.SPAN);
    }

    @Test
    void readsListsOfCpus() {
        assertThat(Cpus.parse("Cpus_allowed_list:\t0-2,8")).containsExactly(0, 1, 2, 8);
    }
}
