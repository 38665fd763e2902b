package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs run behind {@code env}, which executes them without timing. In the tables, "~" stands for a line break. */
class SnippetCommandTest {
    @TempDir
    Path folder;

    private static Processes.Done snippet(String text, Object... args) {
        Fixtures.needX86Host();
        String source = text.replace("~", "\n").replace("@@", "# LLVM-EXEGESIS-");
        return Cli.withInput(
                source,
                Stream.concat(Stream.of("snippet", "-", "--runner=env", "--format=csv"), Arrays.stream(args))
                        .toArray());
    }

    private static Map<String, String> row(String text, Object... args) {
        Processes.Done done = snippet(text, args);
        assertThat(done.out()).as(done.err()).isNotEmpty();
        return Cli.rows(done).getFirst();
    }

    private SnippetResult stored(String text) {
        Path file = folder.resolve("a.run");
        assertThat(snippet(text, "-o", file, "--force").err()).isEmpty();
        return RunReader.read(file, _ -> {}).snippets().getFirst();
    }

    /** Each snippet ends in a check of its own, which traps unless the flags say "equal". */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            @@DEFREG RAX 0x10~cmpq $16, %rax
            @@DEFREG\\trax\\t10~cmpq $16, %rax
            @@DEFREG RAX ff~cmpq $255, %rax
            @@DEFREG RSP 1234~@@DEFREG R15 5~leaq (%rsp,%r15), %rbx~cmpq $0x1239, %rbx
            @@DEFREG RAX ffffffffffff~@@DEFREG EAX 11223344~@@DEFREG AH 55~cmpq $0x11225544, %rax
            @@DEFREG XMM1 ff~pextrw $7, %xmm1, %eax~cmpl $0xffff, %eax
            @@DEFREG XMM1 00ff~pextrw $7, %xmm1, %eax~cmpl $0, %eax
            @@DEFREG EFLAGS 40~nop
            @@DEFREG MXCSR 9f80~stmxcsr (%rdi)~cmpl $0x9f80, (%rdi)
            @@DEFREG ST0 4000c000000000000000~fistl (%rdi)~cmpl $3, (%rdi)
            @@MEM-DEF a 4096 0000002a~@@MEM-MAP a 65536~@@DEFREG RDI 10000~cmpl $42, 4092(%rdi)
            @@MEM-DEF a 9000 112233~@@MEM-MAP a 0x100000~cmpl $0x33112233, 0x100000+8190
            @@MEM-DEF a 10 ff~@@MEM-MAP a 0x100000~cmpl $0xffff, 0x100008
            @@MEM-DEF a 4096 00~@@MEM-MAP a 65536~@@MEM-MAP a 131072~movl $7, 65540~cmpl $7, 131076
            @@MEM-DEF a 4096 07~@@MEM-MAP a 0x65000000~@@MEM-MAP a 0x40000000~cmpb $7, 0x65000010
            @@MEM-DEF a 268431360 07~@@MEM-MAP a 0x500000000~movabsq $0x50fffefff, %rax~cmpb $7, (%rax)
            @@MEM-DEF a 4096 09~@@MEM-MAP a 65536~@@DEFREG FS 10000~cmpb $9, %fs:40
            @@LIVEIN RDI~cmpq $0, 1048568(%rdi)
            @@SNIPPET-ADDRESS 7000000000~leaq (%rip), %rax~shrq $20, %rax~cmpq $0x70000, %rax
            cmpl $77, value(%rip)~.data~.long 1~value: .long 77~.text
            movl $value, %eax~cmpl $77, (%rax)~.section .rodata~value: .long 77~.text
            movl $5, unknown(%rip)~movl $6, other(%rip)~cmpl $5, unknown(%rip)
            movl $3, %ecx~1: decl %ecx~jnz 1b
            movl $0x7654321, %eax~movl $1, (%rax)~cmpl $1, (%rax)
            """)
    void theCodeSeesWhatItsAnnotationsAndDataSay(String text) {
        assertThat(row(text.replace("\\t", "\t") + "~je 9f~ud2~9: nop")).containsEntry("status", "executed");
    }

    @Test
    void aCheckThatDoesNotHoldIsSeen() {
        assertThat(row("@@DEFREG RAX 11~cmpq $16, %rax~je 9f~ud2~9: nop")).containsEntry("status", "faulted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            lock incq (%rdi)                                      | f048ff07
            rep movsb                                             | f3a4
            .byte 0x90~jmp 1f~nop~1: nop                          | 90eb019090
            ADD RAX, QWORD PTR [RDI]                              | 480307
            ADDQ (%RDI), %RAX                                     | 480307
            push rax # not %rax~pop rax                           | 5058
            .intel_syntax noprefix~/* a~b */ add rax, 1 // c      | 4883c001
            f: .cfi_startproc~imull %eax, %eax~ret~.cfi_endproc   | 0fafc0
            top: decl %ecx~jne top                                | ffc975fc
            ud2~# LLVM-MCA-BEGIN~je out~nop # LLVM-MCA-END~ud2~out: | 740190
            """)
    void theBytesRunAreTheBytesWrittenButForWhereTheyWouldLeave(String text, String bytes) {
        assertThat(stored(text))
                .extracting(SnippetResult::encoding, SnippetResult::status)
                .containsExactly(bytes, Status.EXECUTED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "movq $1, %r8~xorl %esp, %esp",
                "@@LOOP-REGISTER R8~xorl %r8d, %r8d",
                ".irp r,ax,bx,cx,dx,si,di,bp,sp,8,9,10,11,12,13,14,15~orq $-1, %r\\r~.endr",
                "pushq %rbp~subq $600, %rsp~movq %rax, (%rsp)",
                "movq (%rdi), %rax~movq (%rax), %rbx~movq $0, 8(%rbx)~movq 8(%rax), %rcx~movq (%rcx), %rdx",
                "addq %rsi, %rax~divq %rsi",
                "addq $4096, %rdi~movq (%rdi), %rax",
                "testl %edi, %edi~je 1f~ret~1: incl %eax~ret",
                "movq %fs:40, %rax~std~fadd %st(1), %st"
            })
    void codeThatWouldUpsetANaiveHarnessRuns(String text) {
        assertThat(row(text)).containsEntry("status", "executed");
    }

    @Test
    void aByteOrderMarkAndOtherLineEndsChangeNothing() {
        String text = "@@DEFREG RAX 2~~imulq %rax, %rbx~";
        assertThat(stored("\uFEFF" + text.replace("~", "\r\n")))
                .isEqualTo(stored(text))
                .isEqualTo(stored(text.replace("~", "\r")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nop~@@DEFRG RAX 1                                  | stdin:2: unknown annotation LLVM-EXEGESIS-DEFRG; did you mean DEFREG?
            @@DEFREG RAXX 1~nop                                | stdin:1: unknown register 'RAXX'; did you mean RAX
            @@DEFREG RAX zz~nop                                | stdin:1: 'zz' is not a hexadecimal number
            @@DEFREG AL 100~nop                                | stdin:1: the value has 9 bits, and AL holds 8
            @@DEFREG RIP 1~nop                                 | stdin:1: register RIP cannot be set
            @@DEFREG RAX~nop                                   | stdin:1: DEFREG takes REGISTER HEX
            @@MEM-DEF a big 00~nop                             | stdin:1: the size 'big' is not a decimal number
            @@MEM-DEF a 4096 0~nop                             | even number of digits
            @@MEM-DEF a 99999999999 00~nop                     | the limit is 1 to 268435456 bytes
            @@MEM-MAP a 65536~nop                              | stdin:1: memory 'a' has no MEM-DEF
            @@MEM-DEF a 1 00~@@MEM-MAP a 0x10001~nop           | stdin:2: the address 65537 (0x10001) is not a multiple
            @@MEM-DEF a 5000 00~@@MEM-MAP a 65536~@@MEM-MAP a 69632 | stdin:3: the mapping overlaps
            @@MEM-DEF a 1 00~@@MEM-MAP a 65536~@@SNIPPET-ADDRESS 10000~nop | would overlap a mapping
            /* a~b */ nop~frob %rax                            | stdin:3: invalid instruction mnemonic 'frob'
            .rept 1000~.rept 1000~nop~.endr~.endr              | stdin:2: .rept expands to more than 100000 lines
            .fill 70000, 1, 0x90                               | 70000 bytes of code, and the limit is 65536
            .include "/etc/passwd"                             | stdin:1: .include reads another file; pass --allow-include
            .INCBIN "/etc/passwd"                              | stdin:1: .incbin reads another file
            call printf                                        | stdin: it calls printf
            nop~# LLVM-MCA-END                                 | stdin:2: LLVM-MCA-END matches no open region
            /* nothing */                                      | stdin holds no instructions
            """)
    void badInputGivesFileLineAndCause(String text, String message) {
        Processes.Done done = snippet(text);
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains(message).hasLineCount(1);
    }

    @Test
    void aRegisterThatTheCpuLacksIsOneLine() {
        assertThat(snippet("@@DEFREG YMM16 0~nop", "--mcpu=haswell").err())
                .isEqualTo("exegete: stdin:1: register YMM16 needs avx512f, which this CPU lacks\n");
    }

    @Test
    void anIncludeIsReadFromBesideTheFileWhenAllowed() throws IOException {
        Files.writeString(folder.resolve("part.s"), "nop\n");
        Path main = Files.writeString(folder.resolve("main.s"), ".include \"part.s\"\n");
        assertThat(Cli.run("snippet", main, "--runner=env", "--allow-include").out())
                .contains("executed");
    }

    @Test
    void memoryIsStoredWithTheResult() {
        SnippetResult result = stored("@@MEM-DEF a 8192 00ff~@@MEM-MAP a 65536~movl 65536, %eax");
        assertThat(result.memoryValues()).containsExactly(new SnippetResult.MemoryValue("a", 8192, "00ff"));
        assertThat(result.memoryMappings()).containsExactly(new SnippetResult.MemoryMapping(65536, "a"));
    }

    @Test
    void whatIsInferredCanBePastedBackAndLeavesNothingToInfer() {
        String code = "addps (%rdi,%rsi,4), %xmm1~movl 0x7654320, %eax~addq %rbx, %rcx";
        String inferred = snippet(code, "--annotate").err();
        assertThat(inferred)
                .contains("DEFREG RSI 0\n", "DEFREG RBX 10\n", "DEFREG XMM1 ", "MEM-MAP auto-page-0 124076032")
                .doesNotContain("RAX");
        assertThat(snippet(inferred + code, "--annotate").err()).startsWith("# nothing was inferred");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1: jmp 1b                                                  | timed-out | CPU time
            ud2                                                        | faulted   | SIGILL
            xorl %eax, %eax~movq %rax, (%rax)                          | faulted   | at address 0x0
            movabsq $0xdead000000000000, %rax~movq %rax, (%rax)        | faulted   | SIGSEGV
            movb $0, (%rip)                                            | faulted   | access not allowed
            xorl %esp, %esp~pushq %rax                                 | faulted   | SIGSEGV
            movl $0x100000, %eax~1: movq %rax, (%rax)~addq $4096, %rax~jmp 1b | faulted | stopped at its limit of 512 pages
            movl $231, %eax~xorl %edi, %edi~syscall                    | faulted   | SIGSYS
            movl $1, %eax~movl $1, %edi~movq %rsp, %rsi~movl $8, %edx~syscall | faulted | SIGSYS
            movl $41, %eax~movl $1, %edi~movl $1, %esi~syscall         | faulted   | SIGSYS
            movl $57, %eax~syscall                                     | faulted   | SIGSYS
            movl $62, %eax~xorl %edi, %edi~xorl %esi, %esi~syscall     | faulted   | SIGSYS
            """)
    void misbehaviourGivesAClearStatusAndLeavesNoProcess(String text, String status, String note) {
        Fixtures.needX86Host();
        Processes.Done done = Cli.withInput(text.replace("~", "\n"), "snippet", "-", "--format=csv");
        assertThat(done.code()).isEqualTo(1);
        assertThat(Cli.rows(done).getFirst())
                .containsEntry("status", status)
                .containsEntry("cycles", "")
                .hasEntrySatisfying("note", said -> assertThat(said).contains(note));
        assertThat(ProcessHandle.current().descendants().flatMap(child -> child.info().command().stream()))
                .noneMatch(command -> command.contains("/exegete-") && !command.endsWith("bridge"));
    }

    @Test
    void codeThatBorrowsTheHarnessesOwnSystemCallStillCannotCreateAFile() {
        Fixtures.needX86Host();
        Path victim = folder.resolve("created");
        String text = """
                leaq (%%rip), %%rbx
                andl $-65536, %%ebx
                2: incl %%ebx
                cmpw $0x050f, (%%rbx)
                jne 2b
                movl $85, %%eax
                leaq name(%%rip), %%rdi
                movl $0644, %%esi
                jmp *%%rbx
                .data
                name: .asciz "%s"
                """.formatted(victim);
        assertThat(Cli.withInput(text, "snippet", "-").out()).contains("SIGSYS");
        assertThat(victim).doesNotExist();
    }

    @Test
    void anotherMachineGetsAPredictionAloneLabelledAsOne() {
        Processes.Done done = Cli.run(
                "snippet",
                "examples/cortex-m85/multiply.s",
                "--mtriple=thumbv8.1m.main",
                "--mcpu=cortex-m85",
                "--format=csv");
        List<Map<String, String>> rows = Cli.rows(done);
        assertThat(done.code()).isZero();
        assertThat(rows)
                .hasSize(2)
                .allSatisfy(row -> assertThat(row)
                        .containsEntry("cycles", "")
                        .containsEntry("note", "a prediction for cortex-m85, not a measurement"));
        assertThat(Double.parseDouble(rows.getLast().get("predicted_cycles")))
                .isPositive()
                .isLessThan(Double.parseDouble(rows.getFirst().get("predicted_cycles")));
    }

    @Test
    void aPredictionIsThatOfTheSteadyState() {
        Processes.Done done = Cli.run(
                "snippet",
                "examples/latency-chain.s",
                "--mtriple=x86_64-linux-gnu",
                "--mcpu=sandybridge",
                "--format=csv");
        assertThat(Cli.rows(done).getFirst())
                .containsEntry("status", "assembled")
                .containsEntry("predicted_cycles", "9");
    }

    @Test
    void aCpuWithoutAModelIsOneLine() {
        assertThat(Cli.withInput("nop", "snippet", "-", "--mtriple=riscv64-linux-gnu", "--mcpu=generic-rv64")
                        .err())
                .hasLineCount(1)
                .contains("no scheduling model for generic-rv64");
    }
}
