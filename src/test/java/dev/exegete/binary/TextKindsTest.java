package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Source;
import dev.exegete.input.SnippetFile;
import dev.exegete.isa.aarch64.A64Syntax;
import dev.exegete.isa.arm.ArmSyntax;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.isa.riscv.RvSyntax;
import dev.exegete.isa.x86.X86Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of text gives its functions' loops. Nothing runs. */
class TextKindsTest {
    private static final Path CORPUS = Path.of("src/test/corpus/listings");

    private static final List<CodeFile.Candidate> SETS = List.of(
            new CodeFile.Candidate(Fixtures.WIDE, X86Target.SYNTAX),
            new CodeFile.Candidate(Fixtures.open("aarch64-linux-gnu", "neoverse-v2"), A64Syntax.SYNTAX),
            new CodeFile.Candidate(Fixtures.open("riscv64-linux-gnu", "sifive-p670"), RvSyntax.SYNTAX),
            new CodeFile.Candidate(Fixtures.open("powerpc64le-linux-gnu", "pwr10"), RiscSyntax.POWERPC),
            new CodeFile.Candidate(Fixtures.open("i686-linux-gnu", "skylake"), X86Target.SYNTAX),
            new CodeFile.Candidate(Fixtures.open("thumbv8.1m.main-none-eabi", "cortex-m85"), ArmSyntax.THUMB),
            new CodeFile.Candidate(Fixtures.open("mips64el-linux-gnuabi64", "mips64r2"), RiscSyntax.MIPS),
            new CodeFile.Candidate(Fixtures.open("mipsel-linux-gnu", "mips32r2"), RiscSyntax.MIPS),
            new CodeFile.Candidate(Fixtures.open("s390x-linux-gnu", "z16"), RiscSyntax.SYSTEMZ));

    /** The first function has no loop, since llvm-objdump hides its name in an object for Apple silicon. */
    private static final String KERNELS = """
            long total, other;
            __attribute__((noinline)) long square(long x) { return x * x; }
            void count(long n) { while (n--) { *(volatile long *) &total += 3; *(volatile long *) &other = n; } }
            float decay(const float *v, long n) { float s = 0; while (n--) s = s * 0.37f + v[n]; return s; }
            long calls(long n) { long s = 0; while (n--) s += square(s + n); return s; }
            """;

    @TempDir
    Path folder;

    @AfterAll
    static void close() {
        SETS.stream().skip(1).forEach(set -> set.llvm().close());
    }

    private static CodeFile read(Path file) {
        return CodeFile.read(
                Source.of(file),
                SETS.stream()
                        .<Supplier<CodeFile.Candidate>>map(set -> () -> set)
                        .toList());
    }

    private static List<FoundLoop> loops(Path path) {
        CodeFile file = read(path);
        Llvm llvm = SETS.stream()
                .map(CodeFile.Candidate::llvm)
                .filter(each -> each.tables().architecture().equals(file.architecture()))
                .findFirst()
                .orElse(SETS.getLast().llvm());
        return LoopFinder.find(llvm, file.functions());
    }

    /** Each loop's function and bytes. */
    private static String sizes(Path file) {
        return loops(file).stream()
                .map(loop -> loop.function().name() + "="
                        + loop.blocks().stream()
                                .mapToInt(block -> block.end() - block.start())
                                .sum())
                .collect(Collectors.joining(" "));
    }

    private Path written(String text) throws IOException {
        return Files.writeString(folder.resolve("text"), text.replace(" / ", "\n"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "apple.s | aarch64 | _first=12 _second=8",
                "windows.s | x86_64 | scale=13",
                "msvc.asm | x86_64 | decay=16 ?count@@YAXH@Z=17",
                "dotnet.asm | x86_64 | Mixer:Half(double[],int):double=16 Mixer:Half(double[],int):double=31",
                "go-compiler.txt | x86_64 | demo.Acc=37",
                "go-compiler-arm64.txt | aarch64 | demo.Fold=24",
                "go-arm64.txt | aarch64 | demo.Fold=24",
                "aarch64-no-bytes.txt | aarch64 | f=12",
                "powerpc.txt | powerpc64le | f=12",
                "relocations.txt | x86_64 | f=20"
            })
    void aSampleGivesItsLoops(String sample, String architecture, String loops) throws IOException {
        assertThat(read(CORPUS.resolve(sample)).architecture()).isEqualTo(architecture);
        assertThat(sizes(CORPUS.resolve(sample))).isEqualTo(loops);
        String pasted =
                Files.readString(CORPUS.resolve(sample)).replace("\t", "    ").replace("\n", " \r\n");
        assertThat(sizes(Files.writeString(folder.resolve(sample), "\ufeff```\r\n" + pasted + "```")))
                .isEqualTo(loops);
    }

    @ParameterizedTest
    @CsvSource({
        "msvc.asm, 000000000000d03f",
        "windows.s, 000000000000d03f",
        "dotnet.asm, ae47e17a14aed73f",
        "go-compiler.txt, ae47e17a14aed73f"
    })
    void constantsArrive(String sample, String bytes) {
        assertThat(constants(CORPUS.resolve(sample))).anyMatch(constant -> constant.startsWith(bytes));
    }

    /** What each field names, if it is the last of its instruction. */
    private static Stream<String> constants(Path file) {
        return read(file)
                .functions()
                .flatMap(function -> function.references().values().stream()
                        .flatMap(
                                field -> function
                                        .file()
                                        .constant(new Reference(field.symbol(), field.offset() + Integer.BYTES))
                                        .stream())
                        .map(Bytes::hex));
    }

    @Test
    void base64IsData() throws IOException {
        assertThat(constants(written("f: movq .LC0(%rip), %rax / .section .rodata / .LC0: / .base64 \"AQID/w==\"")))
                .containsExactly("010203ff");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "f: / .L1: dec ecx / jne .L1 / ret / g: / .L2: dec rcx / jne .L2 / ret | f=4 g=5",
                "f: / .L1: dec ecx / jne .L1 / call abort / g: / 1: dec rcx / jne 1b / jmp f | f=4 g=5",
                "f: nop / again: dec ecx / middle: nop / jne again / ret | f=5",
                "f: jmp test / body: nop / test: dec ecx / jne body / ret | f=5",
                "f: jz other / ret / other: dec ecx / jne other / ret | f=4",
                "f: / 1: jmp 2f / stray: nop / 2: dec ecx / jne 1b / ret | f=6",
                "f: / 1: nop / .pushsection .note.a / .quad 0 / .popsection / nop / jne 1b | f=4",
                "f: / 1: nop; .pushsection .note.a; .quad 0; .popsection; nop / jne 1b | f=4",
                "f: / 1: nop / .section .debug_x / .byte 1 / .previous / nop / jne 1b | f=4",
                "f: / 1: nop / .pushsection .note.a / .pushsection .data / .previous / .byte 1 / .popsection / .byte 1 / .popsection / jne 1b | f=3",
                "f: / 1: nop / .subsection 1 / ud2 / .previous / nop / .text 2 / ud2 / .text / jne 1b / ret | f=4",
                "f: / 1: nop / .pushsection .text, 1 / ud2 / .popsection / jne 1b / ret | f=3",
                ".macro mark / .pushsection .note.a / .byte 1 / .popsection / .endm / f: / 1: mark / nop / jne 1b | f=3",
                ".section hot,\"ax\" / f: / 1: nop / .data / .byte 1 / .section hot / jne 1b | f=3",
                "f: / 1: nop /* not / ud2 / this */ / jne 1b | f=3",
                "f: / 1: nop / .seh_handlerdata / .long (\"?a@@\")@IMGREL / .text / jne 1b | f=3"
            })
    void labelsAndSectionsAreFollowed(String text, String loops) throws IOException {
        assertThat(sizes(written(text))).isEqualTo(loops);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "thumbv8.1m.main-none-eabihf",
                "arm64-apple-macos",
                "x86_64-apple-macos",
                "x86_64-pc-windows-msvc",
                "i686-linux-gnu",
                "aarch64-linux-gnu",
                "riscv64-linux-gnu",
                "mipsel-linux-gnu",
                "mips64el-linux-gnuabi64",
                "s390x-linux-gnu"
            })
    void aCompilersTextAndItsListingsAgree(String triple) throws IOException {
        String clang = "clang -O2 -fno-unroll-loops -ffreestanding -target " + triple;
        Path assembly = Compiled.of(folder, "text.c", KERNELS, clang + " -S");
        Path object = Compiled.of(folder, "object.c", KERNELS, clang + " -c");
        String expected = sizes(assembly);
        assertThat(expected).matches("_?count=\\d+ _?decay=\\d+ _?calls=\\d+");
        String objdump = "llvm-objdump-22";
        Fixtures.need(objdump);
        assertThat(sizes(listed(objdump, "-d", object))).isEqualTo(expected);
        assertThat(sizes(listed(objdump, "-dr", object))).isEqualTo(expected);
        // Without bytes, the assembler may find a shorter form.
        assertThat(sizes(listed(objdump, "-d --no-show-raw-insn", object)).replaceAll("=\\d+", ""))
                .isEqualTo(expected.replaceAll("=\\d+", ""));
        assertThat(sizes(listed(objdump, "-d --no-show-raw-insn --symbolize-operands", object))
                        .replaceAll("=\\d+", ""))
                .isEqualTo(expected.replaceAll("=\\d+", ""));
    }

    @Test
    void assemblyForThirtyTwoBitRiscVIsNotTakenForSixtyFour() throws IOException {
        Path text = written(".attribute 5, \"rv32i2p0_m2p0\" / f: / 1: addi a0, a0, -1 / bnez a0, 1b");
        assertThat(Cli.run("loops", text).out()).contains("sifive-e76", "riscv32");
    }

    @Test
    void aChainThroughAGlobalOfPowerPcIsPredicted() throws IOException {
        String loop = "f: / 1: lwz 7, total@toc@l(4) / addi 7, 7, 1 / stw 7, %s@toc@l(4) / bdnz 1b";
        assertThat(Cli.run("loops", written(loop.formatted("total"))).out()).contains("memory-dependence");
        assertThat(Cli.run("loops", written(loop.formatted("other"))).out())
                .contains("pwr10")
                .doesNotContain("memory-dependence");
    }

    @ParameterizedTest
    @CsvSource({"armv7a-none-eabi, cortex-a57", "thumbv7em-none-eabi, cortex-m85"})
    void aListingWithoutBytesIsArmOrThumbByItsAddresses(String triple, String cpu) throws IOException {
        String code = "f: " + "add r0, r0, r1; ".repeat(20) + "subs r2, r2, #1; bne f; bx lr\n";
        Path object = Compiled.of(folder, "a.s", code, "clang -c -target " + triple);
        Fixtures.need("llvm-objdump-22");
        assertThat(Cli.run("loops", listed("llvm-objdump-22", "-d --no-show-raw-insn", object))
                        .out())
                .contains(cpu);
    }

    private Path listed(String tool, String options, Path object) throws IOException {
        Processes.Done done = Processes.run(Map.of(), (tool + " " + options + " " + object).split(" "));
        assertThat(done.code()).as(done.err()).isZero();
        return Files.writeString(folder.resolve("listing" + options.replace(" ", "")), done.out());
    }

    @Test
    void anUnlinkedListingHasItsGlobalsOrSaysThatItHasNot() throws IOException {
        Fixtures.need("objdump");
        String source =
                "f: imulq $3, total(%rip), %rax; movq %rax, total(%rip); movl $1, other(%rip); decq %rdi; jne f\n";
        Path object = Compiled.of(folder, "a.s", source, "cc -c");
        for (String options : List.of("-dr", "-dr --no-show-raw-insn", "-drw -Mintel --no-show-raw-insn")) {
            FunctionCode function =
                    loops(listed("objdump", options, object)).getFirst().function();
            assertThat(new InstructionReader(Fixtures.WIDE, X86Target.SYNTAX, Fixtures.WIDE_TARGET.semantics())
                            .read(function, 0, function.code().size()))
                    .flatMap(each -> each.operation().field().stream()
                            .map(Operation.Field::place)
                            .toList())
                    .containsExactly(
                            new Reference("sym.total", 0),
                            new Reference("sym.total", 0),
                            new Reference("sym.other", 0));
        }
        assertThat(Cli.rows(Cli.run("loops", "--runner=env", "--format=csv", listed("objdump", "-d", object))))
                .singleElement()
                .satisfies(row -> {
                    assertThat(row).containsEntry("status", "skipped");
                    assertThat(row.get("note")).contains("name the same data", "objdump -dr");
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0000000000001000 <f@@LIB_1.2> (File Offset: 0x1000): / 1000:\t/-> 48 0f af c6 \timul %rsi,%rax / 1004:\t\\-- 75 fa \tjne 1000 <f>",
                "0x10 <f>:\timul %rsi,%rax / 0x14 <f+4>:\tjne 0x10 <f> / 0x16 <g>:\tret",
                "a.out: / (__TEXT,__text) section / f: / 0000000100003f50\timulq\t%rsi, %rax / 0000000100003f54\tjne\t0x100003f50",
                "(__TEXT,__text) section / f: / 0:\tmul\ta0, a0, a1 / 4:\tbnez\ta0, 0x0 / 6:\tret"
            })
    void aListingMayHaveAnotherLayout(String text) throws IOException {
        assertThat(sizes(written(text))).isEqualTo("f=6");
    }

    @Test
    void aBranchThatAwaitsTheLinkerIsNoLoop() throws IOException {
        assertThat(sizes(written(
                        "0000000000000000 <f>: / 0:\t91000400 \tadd\tx0, x0, #0x1 / 4:\t14000000 \tb\t0 <ext>")))
                .isEmpty();
        assertThat(sizes(written("0000000000000000 <f>: / 0:\tadd\tx0, x0, #0x1 / 4:\tb\t0x4 <f+0x4>")))
                .isEmpty();
    }

    @Test
    void aListingSaysWhatItLacks() throws IOException {
        Path listing = written(
                "0000000000001000 <f>: / 1000:\t(bad) / 1001:\tjne 1000 <f> / 1003:\tdec %rcx / 1006:\tja 100a <f+0xa>"
                        + " / 1008:\tjmp *%rax / 100a:\tjne 1003 <f+0x3> / 100c:\tret");
        assertThat(Cli.rows(Cli.run("loops", listing, "--format=csv", "--mtriple=x86_64-linux-gnu", "--mcpu=btver2")))
                .extracting(row -> row.get("note"))
                .satisfiesExactly(
                        note -> assertThat(note).contains("line 2 is no instruction"),
                        note -> assertThat(note).contains("where the jump at line 6 leads is not known"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "#include <stdio.h> / int main(void) { / return 0; / } | source in C",
                "define i32 @f(i32 %0) { / ret i32 %0 / } | LLVM IR",
                "demo 4242 1234.567890:     250000 cpu-clock:u:  401185 mix+0x5 (/bin/demo) | output of perf script",
                "# Overhead  Command  Symbol /     99.00%  demo     [.] mix | output of perf report",
                "Samples: 9  of event 'cycles' / 0000000000001040 <f>: / 8: nop / 1.92 dec %eax / c: jne 8 | --stdio2",
                "section .text / f: ret | NASM",
                "TEXT main.f(SB), NOSPLIT, $0-8 / MOVQ AX, BX | Go's syntax",
                "0x0000 00000 (a.go:3) XORL CX, CX / 0x0002 00002 (a.go:3) RET | bytes that follow line 2",
                "a.o: file format elf64-loongarch / 0000000000000000 <f>: / 0:\t07 fe \tbr %r14 / 2:\t07 07 \tnopr | the code is for loongarch64",
                "1000:\t06 06 06 \tfrob / 1003:\t06 06 06 \tfrob | name its --mtriple"
            })
    void textWithNoCodeIsNamed(String text, String message) throws IOException {
        Path file = written(text);
        assertThatThrownBy(() -> read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aSnippetHasTheDialectOfWhatItIncludes() throws IOException {
        Files.writeString(folder.resolve("body.inc"), "imulq %rax, %rax\n");
        try (InputStream in = Files.newInputStream(written(".include \"body.inc\""))) {
            assertThat(SnippetFile.read("a.s", in, Fixtures.WIDE, X86Target.SYNTAX, folder))
                    .extracting(snippet -> snippet.code().hex())
                    .containsExactly("480fafc0");
        }
    }

    @Test
    void aListingIsNoSnippet() throws IOException {
        try (InputStream in = Files.newInputStream(CORPUS.resolve("objdump.txt"))) {
            assertThatThrownBy(() -> SnippetFile.read("a.txt", in, Fixtures.WIDE, X86Target.SYNTAX, null))
                    .hasMessageContaining("'exegete loops' reads");
        }
    }
}
