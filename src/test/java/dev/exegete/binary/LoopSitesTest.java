package dev.exegete.binary;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.SourceLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where loops are in their source, and which of them a user names. */
class LoopSitesTest {
    private static final String SOURCE = """
            static inline long square(long x) {
              return x * x;
            }
            long search(const long *a, long n, long sum) {
              for (long i = 0; i < n; i++) {
                sum += square(a[i]);
                if (sum == 77)
                  break;
              }
              return sum;
            }
            void nest(volatile long *a, long n) {
              for (long i = 0; i < n; i++)
                for (long j = 0; j < n; j++)
                  a[j] += i;
              for (long i = 0; i < n; i++)
                a[i] = 1;
            }
            """;

    @TempDir
    Path folder;

    private static List<String> sources(Path file, String... functions) {
        return Compiled.listed(file, functions).stream()
                .map(row -> row.get("source").replaceFirst(".*/", ""))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -O2 -g -c",
                "gcc -O2 -g -c -ffunction-sections",
                "gcc -O2 -gdwarf-4 -shared -fPIC",
                "gcc -O2 -g -S",
                "gcc -O0 -g -c",
                "clang -O1 -g -c -ffunction-sections",
                "clang -O1 -g -S"
            })
    void aLoopHasTheLineOfItsFor(String compiler) throws IOException {
        assertThat(sources(Compiled.of(folder, "a.c", SOURCE, compiler)))
                .containsExactlyInAnyOrder("a.c:5", "a.c:13", "a.c:14", "a.c:16");
    }

    @Test
    void aListingNamesWhatWasInlined() throws IOException {
        Path file = Compiled.of(folder, "a.c", SOURCE, "gcc -O2 -g -c -ffunction-sections");
        assertThat(Cli.run("loops", file, "--function=search", "--mtriple=x86_64-linux-gnu", "--mcpu=btver2")
                        .out())
                .containsPattern("; a.c:2, inlined from square\n +0x\\w+  imul")
                .contains("; a.c:6\n");
    }

    @Test
    void aLoopIsNotNamedByTheTestOfItsIterator() throws IOException {
        Path file = Compiled.of(folder, "a.cpp", """
                static inline bool next(const long *&at, const long *end) {
                  if (at == end)
                    return false;
                  asm volatile("add $8, %0" : "+r"(at));
                  return true;
                }
                namespace maths { static inline long product(const long *at, const long *end, long all) {
                  while (next(at, end))
                    all *= *at;
                  return all;
                } }
                long outer(const long *at, const long *end) { return maths::product(at, end, 3) + 1; }
                """, "g++ -O2 -g -c");
        LoopResult.Site site =
                LoopSites.of(Compiled.graph(file, "_Z5outerPKlS0_").loops().getFirst());
        assertThat(site.demangled()).isEqualTo("outer(long const*, long const*)");
        assertThat(site.source()).extracting(SourceLine::line).isEqualTo(8);
        assertThat(requireNonNull(site.source()).inlined())
                .singleElement()
                .asString()
                .endsWith("product");
    }

    @Test
    void aSeparateDebugFileIsFoundByItsLink() throws IOException {
        Path file = Compiled.of(folder, "a.c", SOURCE, "gcc -O2 -g -shared -fPIC");
        Path debug = folder.resolve("a.debug");
        Compiled.run("objcopy --only-keep-debug " + file + " " + debug);
        Compiled.run("objcopy --strip-all --add-gnu-debuglink=" + debug + " " + file);
        assertThat(sources(file, "search")).containsExactly("a.c:5");
        Files.delete(debug);
        assertThat(sources(file, "search")).containsExactly("");
    }

    @ParameterizedTest
    @ValueSource(strings = {".debug_info", ".debug_abbrev", ".debug_line"})
    void damagedDebugInformationCostsOnlyTheLines(String section) throws IOException {
        Path file = Compiled.of(folder, "a.c", SOURCE, "gcc -O2 -g -shared -fPIC");
        byte[] noise = new byte[4096];
        new Random(1).nextBytes(noise);
        Compiled.run(
                "objcopy --update-section " + section + "=" + Files.write(folder.resolve("noise"), noise) + " " + file);
        assertThat(sources(file)).containsExactly("", "", "", "");
    }

    @Test
    void anAddressNamesTheLoopsAroundItAndAStrippedFunctionAllOfItsOwn() throws IOException {
        Path file = Compiled.of(folder, "a.c", SOURCE, "gcc -O2 -s -shared -fPIC -fvisibility=hidden");
        List<Map<String, String>> all = Compiled.listed(file);
        Map<String, String> inner = all.stream()
                .filter(row -> row.get("depth").equals("1"))
                .findFirst()
                .orElseThrow();
        String within = "0x" + Long.toHexString(Long.decode(inner.get("loop")) + 1);
        assertThat(Compiled.listed(file, within))
                .extracting(row -> row.get("depth"))
                .containsExactly("0", "1");
        assertThat(Compiled.listed(file, inner.get("function"))).hasSize(3);
        assertThat(Compiled.listed(file, within, all.getFirst().get("function")))
                .hasSize(3);
        Processes.Done outside = Cli.run("loops", file, "--function=0x7f0000001000");
        assertThat(outside.err()).contains("no function of a binary lies at 0x7f0000001000");
        assertThat(outside.code()).isEqualTo(2);
    }

    @Test
    void theLoopWithTheMostSamplesComesFirst() throws IOException {
        Path file = Files.writeString(folder.resolve("perf.txt"), """
                      :  0000000000401180 <f>:
                 5.00 :   401180: dec    %rcx
                 0.00 :   401183: jne    401180 <f>
                 0.00 :   401185: dec    %rdx
                 0.00 :   401188: jne    401185 <f+0x5>
                90.00 :   40118a: dec    %rsi
                 5.00 :   40118d: jne    40118a <f+0xa>
                """);
        assertThat(Compiled.listed(file))
                .extracting(row -> row.get("loop"))
                .containsExactly("line 6", "line 2", "line 4");
    }
}
