package dev.exegete;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Uses the archive, the installed jar and the README as a newcomer would. All are for the default LLVM. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ShippingTest {
    @TempDir
    static Path folder;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void unpackTheArchive() {
        Fixtures.needX86Host();
        Fixtures.needNoLlvmConfig();
        succeeds("""
                mkdir 'a place' bin && ln -s "$(command -v readlink)" bin
                tar -xf "$("$CHECKOUT/scripts/package" .)" -C 'a place' --strip-components 1
                ln -s "$PWD/a place/bin/exegete" bin && ln -s exegete bin/llvm-exegesis
                find 'a place' -type f -exec chmod a-w {} + && touch unpacked
                """);
    }

    private static Processes.Done shell(String script) {
        ProcessBuilder builder = new ProcessBuilder("bash", "-ec", script).directory(folder.toFile());
        builder.environment()
                .putAll(Map.of("CHECKOUT", Fixtures.ROOT.toString(), "JAVA_HOME", System.getProperty("java.home")));
        return Processes.finish(Processes.start(builder));
    }

    private static String succeeds(String script) {
        Processes.Done done = shell(script);
        assertThat(done.code()).as(script + "\n" + done.out() + done.err()).isZero();
        return done.out();
    }

    @Test
    @Timed
    void theArchiveMeasuresAndReportsWithNoJavaAndNoHome() throws IOException {
        String bare = "env -i PATH=\"$PWD/bin\" HOME=/dev/null ";
        Processes.Done done = shell(bare + "exegete measure IMUL64rr --format=csv -o a.run " + Timings.BUDGET);
        assertThat(Cli.rows(done)).as(done.err()).hasSize(1);
        Map<String, String> row = Cli.rows(done).getFirst();
        Timings.assertRightOrUnstable(row, "latency", 3);
        assertThat(done.code()).isEqualTo(row.get("status").equals("measured") ? 0 : 1);
        assertThat(succeeds(bare + "exegete export a.run --format=csv")).isEqualTo(done.out());
        // A saved run, since the one above need not hold a figure.
        succeeds(bare + "exegete analyze \"$CHECKOUT/src/test/resources/format-1.run\" --html saved.html");
        assertThat(folder.resolve("saved.html")).content().contains("IMUL64rr");
        assertThat(succeeds(bare + "llvm-exegesis -version")).contains("in place of llvm-exegesis");
        assertThat(succeeds("find 'a place' -newer unpacked")).isEmpty();
        assertThat(succeeds("readelf -d 'a place/lib/bridge'")).contains("[$ORIGIN/llvm/lib]");

        String notices = Files.readString(folder.resolve("a place/share/doc/exegete/licenses/NOTICES"));
        for (String jar : succeeds("ls 'a place/lib/lib'").split("\n")) {
            assertThat(notices).contains(jar.replaceFirst("-.*", ""));
        }
        assertThat(
                        succeeds(
                                "source 'a place/share/bash-completion/completions/exegete'; set +e; COMP_WORDS=(exegete sweep --res); COMP_CWORD=2; COMP_LINE='exegete sweep --res'; _complete_exegete; echo \"${COMPREPLY[@]}\""))
                .contains("--resume");
    }

    @Test
    void theArchiveHasEveryLibraryButTheCLibraryAndItsLicence() {
        List<String> loaded = succeeds("env -u LD_LIBRARY_PATH ldd 'a place/lib/bridge' | grep '=>'")
                .lines()
                .map(String::strip)
                .filter(line -> !line.matches("lib(c|m|dl|rt|pthread)\\.so.*"))
                .toList();
        assertThat(loaded).anyMatch(line -> line.startsWith("libLLVM"));
        for (String line : loaded) {
            assertThat(line).contains("/a place/lib/llvm/");
            assertThat(folder.resolve("a place/share/doc/exegete/licenses/" + line.split(" ", 2)[0] + ".txt"))
                    .content(ISO_8859_1)
                    .containsPattern("(?i)copyright|licen[cs]e");
        }
    }

    @Test
    void theArchiveHasAManPage() {
        Fixtures.need("man");
        assertThat(succeeds("man --warnings -l 'a place/share/man/man1/exegete.1' 2>&1"))
                .contains("--opcode-name", "--fail-on-mismatch")
                .doesNotContain("warning:");
    }

    @Test
    void theArchiveCompletesInZsh() {
        Fixtures.need("zsh");
        assertThat(
                        succeeds(
                                "zsh -fc '_arguments() { print -l -- $@ }; words=(exegete sweep --); CURRENT=3; source \"a place/share/zsh/site-functions/_exegete\"'"))
                .contains("--resume[", "--clock=[");
    }

    @Test
    @Timed
    void aProjectOutsideTheBuildUsesTheInstalledJar() {
        assertThat(succeeds("""
                cp -r "$CHECKOUT/examples/api" example
                mvn -B -q -f "$CHECKOUT" "-Dexegete.build=$PWD/build" -Dmaven.test.skip=true install
                mvn -B -f example test
                """)).contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    }

    /** The commands of the other tests here, and the tests themselves, are left out. A busy host may make a figure unstable, or leave no time to learn ports. */
    @Test
    @Timed
    void theCommandsInTheReadmeWork() throws IOException {
        Fixtures.need("qemu-aarch64");
        succeeds("ln -s \"$CHECKOUT/exegete\" \"$CHECKOUT/examples\" .");
        List<String> commands = Files.readString(Path.of("README.md"))
                .replace("\\\n", "")
                .lines()
                .filter(line -> line.startsWith("    ./exegete ") || line.startsWith("    cc "))
                .toList();
        assertThat(commands).hasSizeGreaterThan(5);
        for (String command : commands) {
            Processes.Done done = shell(command);
            boolean unstable = done.code() == 1 && done.out().contains("unstable");
            boolean shared = done.code() == 3 && done.err().contains("the core was shared too often");
            assertThat(done.code() == 0 || unstable || shared)
                    .as(command + "\n" + done.out() + done.err())
                    .isTrue();
            if (unstable || shared) {
                Timings.tally(false);
            }
        }
        assertThat(folder.resolve("report.html")).isNotEmptyFile();
    }
}
