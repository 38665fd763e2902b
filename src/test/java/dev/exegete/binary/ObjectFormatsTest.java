package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.api.Exegete;
import dev.exegete.api.Options;
import dev.exegete.isa.x86.X86Target;
import dev.exegete.llvm.Binaries;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.FilePart;
import dev.exegete.llvm.Llvm;
import dev.exegete.semantics.Instruction;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Objects, programs and archives of every format. */
class ObjectFormatsTest {
    private static final String KERNELS = """
            unsigned long long hash(const unsigned char *text, unsigned n) {
              unsigned long long value = 0xcbf29ce484222325;
              for (unsigned i = 0; i < n; i++) value = (value ^ text[i]) * 0x100000001b3;
              return value;
            }
            void rows(int *sums, const int *table, int height, int width) {
              for (int row = 0; row < height; row++)
                for (int column = 0; column < width; column++) sums[row] += table[row * width + column];
            }
            int straight(int a) { return a * 12345679; }
            int find(const int *values, int wanted) {
              int at = 0;
              while (values[at] != wanted) at++;
              return at;
            }
            """;

    private static final String DATA = """
            static const int table[4] = {11, 22, 33, 44};
            static const int other[4] = {55, 66, 77, 88};
            int second(long i) { return table[i] + other[i]; }
            __attribute__((noinline)) double scaled(double x) { return x * 2.5 + 7.25; }
            double caller(double x) { return scaled(x) + x; }
            int run(const unsigned char *code, int n, int a) {
              for (int i = 0; i < n; i++)
                switch (code[i]) {
                case 0: a += 3; break;
                case 1: a *= 7; break;
                case 2: a ^= i; break;
                case 3: a >>= 1; break;
                case 4: a -= n; break;
                case 5: a = ~a; break;
                default: return -1;
                }
              return a;
            }
            int _fltused;
            """;

    private static final List<String> LOOPS = List.of("hash", "rows", "rows", "find");

    @TempDir
    Path folder;

    private Path object(String name, String source, String flags) throws IOException {
        return Compiled.of(
                folder, name + ".c", source, "clang -O2 -fno-unroll-loops -fno-vectorize -ffreestanding -c " + flags);
    }

    private Path archive(String flags, Path... members) {
        Path archive = folder.resolve("lib" + flags + ".a");
        Compiled.run("ar " + flags + " " + archive + " "
                + Stream.of(members).map(Path::toString).collect(Collectors.joining(" ")));
        return archive;
    }

    private static List<String> column(List<Map<String, String>> rows, String name) {
        return rows.stream().map(row -> row.get(name)).toList();
    }

    private static List<String> loops(Path file, String triple, String cpu) {
        try (Llvm llvm = Fixtures.open(triple, cpu)) {
            return LoopFinder.find(llvm, Compiled.read(file).functions()).stream()
                    .map(loop -> loop.function().name())
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "thumbv8.1m.main-none-eabihf -mcpu=cortex-m55, thumb-none-eabi, cortex-m85",
        "thumbv6m-none-eabi, thumb-none-eabi, cortex-m4",
        "armv7a-linux-gnueabihf, arm-none-eabi, cortex-a57",
        "arm64-apple-macos, aarch64-linux-gnu, apple-m1",
        "aarch64-pc-windows-msvc, aarch64-linux-gnu, neoverse-v2",
        "aarch64-linux-gnu, aarch64-linux-gnu, neoverse-v2",
        "x86_64-apple-macos, x86_64-linux-gnu, skylake",
        "x86_64-pc-windows-msvc -ffunction-sections, x86_64-linux-gnu, skylake",
        "i686-pc-windows-msvc, i686-linux-gnu, skylake",
        "i686-linux-gnu, i686-linux-gnu, skylake",
        "riscv64-linux-gnu, riscv64-linux-gnu, sifive-p670",
        "s390x-linux-gnu, s390x-linux-gnu, z16"
    })
    void everyFunctionsLoopsAreFoundUnderItsNameAlsoInAnArchive(String target, String triple, String cpu)
            throws IOException {
        Path object = object("kernels", KERNELS, "--target=" + target);
        assertThat(loops(object, triple, cpu)).isEqualTo(LOOPS);
        assertThat(loops(archive("rcS", object), triple, cpu)).isEqualTo(LOOPS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"qS", "qST"})
    void membersOfOneNameAreKeptApartAndHaveTheirOwnSourceLines(String flags) throws IOException {
        Path first = object("kernels", KERNELS, "-g");
        Path second = Files.move(
                object("more", "\n" + KERNELS.replace("hash", "digest"), "-g"),
                Files.createDirectory(folder.resolve("other")).resolve(first.getFileName()));
        Path metadata = Files.writeString(folder.resolve("lib.rmeta"), "rust\0\0");
        List<Map<String, String>> rows =
                Compiled.listed(archive(flags, metadata, first, second), "hash", "digest", "find");
        assertThat(column(rows, "function")).containsExactly("hash", "find", "digest", "find");
        assertThat(column(rows, "input").stream().distinct()).hasSize(2).allMatch(input -> input.contains(".a("));
        assertThat(column(rows, "source"))
                .extracting(source -> source.replaceFirst(".*/", ""))
                .containsExactly("kernels.c:3", "kernels.c:13", "more.c:4", "more.c:14");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hexagon", "msp430"})
    void codeWhoseBranchesCannotBeFollowedIsNotSaidToHaveNoLoop(String target) throws IOException {
        String cpu = target.equals("hexagon") ? "hexagonv68" : target;
        Path object = object("kernels", KERNELS, "--target=" + target);
        Processes.Done done = Cli.run("loops", object, "--list", "--mtriple", target, "--mcpu", cpu);
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains("its loops cannot be found");
    }

    @Test
    void theApiNamesAMemberThatIsLeftOut() throws IOException {
        String target = "--target=aarch64-linux-gnu";
        Path mixed = archive("rcS", object("plain", KERNELS, target), object("bitcode", KERNELS, target + " -flto"));
        List<String> warnings = new ArrayList<>();
        try (Exegete machine = Exegete.open(Options.defaults().warnings(warnings::add))) {
            assertThat(machine.measureLoops(mixed, "hash")).hasSize(1);
        }
        assertThat(warnings).singleElement().asString().contains("its member bitcode.c.out is LLVM bitcode");
    }

    @Test
    void ofAUniversalFileTheSliceForTheTripleIsReadAndTheOthersAreNamed() throws IOException {
        byte[] intel = Files.readAllBytes(object("intel", KERNELS, "--target=x86_64-apple-macos -g"));
        byte[] arm = Files.readAllBytes(
                archive("rcS", object("arm", KERNELS.replace("hash", "digest"), "--target=arm64-apple-macos")));
        int first = 4096;
        int second = first + (intel.length + 15) / 16 * 16;
        ByteBuffer both = ByteBuffer.allocate(second + arm.length);
        both.asIntBuffer().put(new int[] {
            0xcafebabe, 2, 0x01000007, 3, first, intel.length, 3, 0x0100000c, 0, second, arm.length, 3
        });
        Path file = Files.write(
                folder.resolve("universal"),
                both.put(first, intel).put(second, arm).array());

        Processes.Done own = Cli.run("loops", file, "--list", "--format=csv");
        assertThat(Cli.rows(own).getFirst()).containsEntry("function", "hash");
        assertThat(Cli.rows(own).getFirst().get("source")).endsWith("intel.c:3");
        assertThat(own.err()).contains("its code for x86_64 is read, and not that for aarch64; --mtriple chooses");
        assertThat(Cli.rows(Cli.run("loops", file, "--format=csv", "--mtriple=arm64-apple-macos", "--mcpu=apple-m1"))
                        .getFirst())
                .containsEntry("function", "digest")
                .containsEntry("status", "assembled");
    }

    private Path built(String target, String linker) throws IOException {
        Path object = object("data", DATA, "--target=" + target);
        if (linker == null) {
            return object;
        }
        Path linked = folder.resolve("linked");
        Compiled.run(linker.formatted(linked) + " " + object);
        return linked;
    }

    private static List<Instruction> code(FlowGraph graph) {
        var reader = new InstructionReader(Fixtures.WIDE, X86Target.SYNTAX, Fixtures.WIDE_TARGET.semantics());
        return reader.read(graph.function(), 0, graph.blocks().getFirst().end());
    }

    /** What each place holds that the first block of a function names. */
    private static Stream<ByteBuffer> constants(Path file, String function) {
        FlowGraph graph = Compiled.graph(file, function);
        return code(graph).stream()
                .flatMap(each -> each.operation().field().stream())
                .map(field -> graph.function().file().constant(field.place()).orElseThrow())
                .map(bytes -> DataModel.LITTLE_64.wrap(bytes.toArray()));
    }

    @ParameterizedTest
    @CsvSource({
        "x86_64-apple-macos,",
        "x86_64-pc-windows-msvc,",
        "x86_64-w64-windows-gnu,",
        "x86_64-apple-macos11, 'ld.lld -flavor darwin -arch x86_64 -platform_version macos 11 11 -dylib -o %s'",
        "x86_64-pc-windows-msvc, 'lld-link /dll /noentry /export:second /export:scaled /export:caller /export:run /out:%s'",
        "x86_64-linux-gnu -fno-pic, 'ld.lld -e run -o %s'"
    })
    void constantsCalleesAndJumpTablesAreResolved(String target, String linker) throws IOException {
        Path file = built(target, linker);
        assertThat(constants(file, "second").map(ByteBuffer::getInt)).containsExactlyInAnyOrder(11, 55);
        assertThat(constants(file, "scaled").map(ByteBuffer::getDouble)).containsExactly(2.5, 7.25);
        FlowGraph caller = Compiled.graph(file, "caller");
        assertThat(caller.calls(caller.blocks().getFirst()))
                .extracting(call -> caller.function().callee(call).map(FunctionCode::name))
                .containsExactly(Optional.of("scaled"));
        FlowGraph run = Compiled.graph(file, "run");
        assertThat(run.loops()).hasSize(1);
        assertThat(run.blocks().stream()
                        .mapToInt(block -> run.successors(block).size())
                        .max())
                .hasValue(6);
    }

    @Test
    void codeForWindowsRunsOnItsOwnArgumentsUnlessOnlyALinkerResolvesIt() throws IOException {
        Path object = Compiled.of(folder, "windows.s", """
                .globl plain, relative
                plain: xorl %eax, %eax
                1: addl (%rcx,%rax,4), %r8d
                incq %rax
                cmpq %rdx, %rax
                jb 1b
                ret
                relative: leaq __ImageBase(%rip), %r9
                2: addl table@IMGREL(%r9,%rcx,4), %eax
                decq %rcx
                jne 2b
                ret
                .section .rdata
                table: .long 1, 2
                """, "clang -c --target=x86_64-pc-windows-msvc");
        List<Map<String, String>> rows = Cli.rows(Cli.run("loops", object, "--format=csv", "--runner=env"));
        assertThat(rows)
                .extracting(row -> row.get("function"), row -> row.get("status"))
                .containsExactly(tuple("plain", "executed"), tuple("relative", "assembled"));
        assertThat(rows.getLast().get("note")).contains("only a linker resolves its IMAGE_REL_AMD64_ADDR32NB");
    }

    @ParameterizedTest
    @CsvSource({
        "s390x-linux-gnu, BIG_ENDIAN",
        "aarch64_be-linux-gnu, BIG_ENDIAN",
        "powerpc64le-linux-gnu, LITTLE_ENDIAN"
    })
    void theByteOrderIsTheFiles(String target, String order) throws IOException {
        Binaries binaries = Fixtures.WIDE.binaries();
        FilePart whole =
                binaries.parts(object("kernels", KERNELS, "--target=" + target)).getFirst();
        assertThat(new ObjectImage(ObjectImage.map(whole.file()), binaries.tables(whole)).order())
                .hasToString(order);
    }
}
