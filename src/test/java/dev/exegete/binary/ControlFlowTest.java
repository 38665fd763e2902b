package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.llvm.Branch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where jumps through tables and calls lead. */
class ControlFlowTest {
    private static final String SWITCHES = """
            long checked(const unsigned char *code, long n, long a) {
              for (long i = 0; i < n; i++)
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
            long unchecked(const unsigned char *code, long n, long a) {
              for (long i = 0; i < n; i++)
                switch (code[i]) {
                case 0: a += 5; break;
                case 1: a *= 11; break;
                case 2: a ^= i; break;
                case 3: a >>= 2; break;
                case 4: a -= n; break;
                default: __builtin_unreachable();
                }
              return a;
            }
            int main(void) {}
            """;

    private static final String CALLS = """
            __attribute__((noinline)) long exported(long a) { return a * a; }
            __attribute__((noinline, noclone)) static long hidden(long a) { return a * a + 1; }
            static void *pick(void) { return exported; }
            long picked(long) __attribute__((ifunc("pick")));
            long foreign(long);
            long caller(long a, long (*pointer)(long)) { return pointer(foreign(picked(hidden(exported(a))))) + 1; }
            """;

    @TempDir
    Path folder;

    private static List<Block> cases(FlowGraph graph) {
        return graph.blocks().stream()
                .filter(block -> block.branch().filter(Branch::isComputedJump).isPresent())
                .flatMap(block -> graph.successors(block).stream())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -O2 -fPIC -c",
                "gcc -O2 -fno-pic -c -ffunction-sections",
                "gcc -O2 -fPIC -S -fcf-protection",
                "gcc -O2 -fno-pic -S",
                "gcc -O2 -fPIC -shared -s",
                "gcc -O2 -fno-pic -no-pie",
                "gcc -O0 -fPIC -c",
                "gcc -O0 -fno-pic -no-pie",
                "clang -O2 -fno-unroll-loops -fPIC -S",
                "clang -O2 -fno-unroll-loops -fPIC -shared -s",
                "clang -O2 -fno-unroll-loops -fno-pic -no-pie",
                "clang -O0 -fPIC -c"
            })
    void aSwitchInALoopHasJustItsOwnCases(String compiler) throws IOException {
        Path file = Compiled.of(folder, "a.c", SWITCHES, compiler);
        Map.of("checked", 6, "unchecked", 5).forEach((function, count) -> {
            FlowGraph graph = Compiled.graph(file, function);
            assertThat(cases(graph))
                    .as(function)
                    .hasSize(count)
                    .allMatch(graph.loops().getFirst()::contains);
            assertThat(Compiled.listed(file, function)).as(function).hasSize(1);
        });
    }

    @Test
    void aLoopMayBeClosedByItsTableAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("a.s"), """
                f: lea .Ltable(%rip), %r8
                .Lagain: movslq (%r8,%rdi,4), %rax
                add %r8, %rax
                jmp *%rax
                .Ldone: ret
                .section .rodata
                .Ltable: .long .Ldone-.Ltable, .Lagain-.Ltable
                """);
        assertThat(Compiled.listed(file)).extracting(row -> row.get("loop")).containsExactly("line 2");
    }

    @Test
    void aTailCallThroughARegisterThatHeldATableIsNoSwitch() throws IOException {
        Path file = Files.writeString(folder.resolve("a.s"), """
                f: lea .Ltable(%rip), %r8
                .Lagain: mov (%rsi), %r8
                jmp *(%r8,%rdi,8)
                .Ldone: ret
                .section .rodata
                .Ltable: .quad .Ldone, .Lagain
                """);
        assertThat(cases(Compiled.graph(file, "f"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-c", "-S", "-shared"})
    void aColdPartTakesOnlyItsOwnCaseOutOfTheLoop(String kind) throws IOException {
        String source = "void fail(void) __attribute__((cold));\n" + SWITCHES.replace("a *= 7;", "fail(); a *= 7;");
        Path file = Compiled.of(folder, "a.c", source, "gcc -O2 -fPIC " + kind);
        assertThat(Compiled.read(file).functions().map(FunctionCode::name)).contains("checked.cold");
        FlowGraph graph = Compiled.graph(file, "checked");
        assertThat(cases(graph)).hasSize(5).allMatch(graph.loops().getFirst()::contains);
        assertThat(Compiled.listed(file))
                .extracting(row -> row.get("function"))
                .containsExactly("checked", "unchecked");
    }

    private static List<String> callees(FlowGraph graph) {
        return graph.blocks().stream()
                .flatMap(block -> graph.calls(block).stream())
                .map(call ->
                        graph.function().callee(call).map(FunctionCode::name).orElse("unknown"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-c",
                "-c -ffunction-sections",
                "-c -fno-plt",
                "-S",
                "-S -ffunction-sections",
                "-shared",
                "-shared -fno-plt",
                "-shared -fcf-protection -Wl,-z,ibtplt,-z,now"
            })
    void aCallIsFollowedToAFunctionOfTheSameFileButNoIfunc(String flags) throws IOException {
        Path file = Compiled.of(folder, "a.c", CALLS, "gcc -O2 -fPIC " + flags);
        assertThat(callees(Compiled.graph(file, "caller")))
                .containsExactly("exported", "hidden", "unknown", "unknown", "unknown");
    }

    @Test
    void handWrittenAssemblyCallsPlainLabels() throws IOException {
        Path file = Files.writeString(folder.resolve("a.s"), "f: call helper\nret\nhelper: imul %rax, %rax\nret\n");
        assertThat(callees(Compiled.graph(file, "f"))).containsExactly("helper");
    }
}
