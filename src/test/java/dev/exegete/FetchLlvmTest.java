package dev.exegete;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Drives {@code scripts/fetch-llvm} on an empty cache, with stand-ins for the sources that are to fail. */
class FetchLlvmTest {
    private static final String SCRIPT =
            Fixtures.ROOT.resolve("scripts/fetch-llvm").toString();

    @TempDir
    Path folder;

    private Path cache;
    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void startWithNoLlvmInstalled() throws IOException {
        cache = folder.resolve("a cache");
        environment.put("EXEGETE_CACHE", cache.toString());
        environment.put("EXEGETE_LLVM", "");
        environment.put("PATH", Files.createDirectory(folder.resolve("bin")) + ":" + System.getenv("PATH"));
        program("llvm-config-22", "exit 1");
        program("llvm-config", "echo 14.0.6");
    }

    private Path program(String name, String script) throws IOException {
        Path file = Files.writeString(folder.resolve("bin").resolve(name), "#!/bin/sh\n" + script + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Path install(String configuration) throws IOException {
        Files.createDirectories(folder.resolve("llvm/MC"));
        Files.createDirectories(folder.resolve("llvm/Config"));
        Files.writeString(folder.resolve("llvm/MC/MCInst.h"), "");
        Files.writeString(folder.resolve("libLLVM.so"), "");
        Files.writeString(folder.resolve("llvm/Config/llvm-config.h"), configuration);
        return program("llvm-config-22", """
                case $1 in
                --version) echo 22.1.0 ;; --shared-mode) echo shared ;; --assertion-mode) echo OFF ;; *) echo '%s' ;;
                esac""".formatted(folder));
    }

    @Test
    void anInstalledLlvmIsTakenOnlyWithClassNames() throws IOException {
        environment.put("EXEGETE_LLVM", "installed");
        install("/* #undef LLVM_ENABLE_DUMP */\n");
        assertThat(Processes.run(environment, SCRIPT).err()).contains("no LLVM 22 with headers and class names");
        Path config = install("#define LLVM_ENABLE_DUMP\n");
        assertThat(Processes.run(environment, SCRIPT)).isEqualTo(new Processes.Done(0, config.toRealPath() + "\n", ""));
    }

    @Test
    void sourcesThatFailLeadToLlvm20WhichStaysUntilTheChoiceIsMadeAgain() throws IOException {
        program("micromamba", "exit 1");
        program("apt-get", "exit 100");
        Processes.Done first = Processes.run(environment, SCRIPT, "--keep");
        assertThat(first.out()).as(first.err()).endsWith("/llvm-20.1.7\n");
        assertThat(first.err().lines().toList().getLast())
                .contains("no class names", "conda-forge: failed", "apt: failed", "run scripts/fetch-llvm");

        Path config = install("#define LLVM_ENABLE_DUMP\n");
        assertThat(Processes.run(environment, SCRIPT, "--keep")).isEqualTo(new Processes.Done(0, first.out(), ""));
        assertThat(Processes.run(environment, SCRIPT).out()).isEqualTo(config.toRealPath() + "\n");
        assertThat(Processes.run(environment, SCRIPT, "--keep").out()).isEqualTo(config.toRealPath() + "\n");
    }

    @Test
    void whenEverySourceFailsEachIsNamedAndNothingOfAKilledFetchRemains() throws IOException {
        program("micromamba", "mkdir env; kill -9 \"$FETCHER\"");
        assertThat(Processes.run(environment, "bash", "-c", "FETCHER=$$ exec \"$0\"", SCRIPT)
                        .code())
                .isEqualTo(137);
        assertThat(cache).isDirectoryContaining("glob:**/fetching.*").isDirectoryNotContaining("glob:**/llvm-*");

        program("micromamba", "echo no such package; exit 1");
        program("apt-get", "exit 100");
        program("mvn", "exit 1");
        Processes.Done done = Processes.run(environment, SCRIPT, "--keep");
        assertThat(done.code()).isEqualTo(3);
        assertThat(done.err().lines().toList().getLast())
                .contains("cannot get an LLVM", "installed: no", "conda-forge: failed", "apt: failed", "maven: failed");
        assertThat(cache.resolve("fetch-conda-forge.log")).hasContent("no such package");
        assertThat(cache).isDirectoryNotContaining("glob:**/{fetching.,llvm-}*");
    }

    @Test
    void anInterruptDoesNotLeadToTheNextSource() throws IOException {
        program("micromamba", "kill -INT \"$FETCHER\"; exit 1");
        program("apt-get", "exit 100");
        // A job in the background inherits an ignored SIGINT, which a shell cannot trap.
        Processes.Done done = Processes.run(
                environment, "env", "--default-signal=INT", "bash", "-c", "FETCHER=$$ exec \"$0\"", SCRIPT);
        assertThat(done.code()).isEqualTo(130);
        assertThat(done.err()).doesNotContain("with apt");
        assertThat(cache).isDirectoryNotContaining("glob:**/{fetching.,llvm-}*");
    }

    @Test
    void anUnknownSourceIsRefused() {
        environment.put("EXEGETE_LLVM", "apt,../brew");
        Processes.Done done = Processes.run(environment, SCRIPT);
        assertThat(done.code()).isEqualTo(3);
        assertThat(done.err()).hasLineCount(1).contains("EXEGETE_LLVM takes installed, conda-forge, apt or maven");
    }

    @Test
    @Timeout(value = 5, unit = TimeUnit.MINUTES)
    void aptBringsTheLibrariesThatTheMachineLacks() throws IOException {
        Assumptions.assumeTrue(
                Processes.run(Map.of(), "sh", "-c", "apt-cache show llvm-22-dev")
                                .code()
                        == 0,
                "apt has no LLVM 22");
        Path nothingInstalled = Files.writeString(folder.resolve("apt.conf"), "Dir::State::status \"/dev/null\";\n");
        environment.putAll(Map.of("EXEGETE_LLVM", "apt", "APT_CONFIG", nothingInstalled.toString()));
        Processes.Done done = Processes.run(environment, SCRIPT);
        Path llvm = cache.resolve("llvm-22-apt");
        assertThat(done.out()).as(done.err()).isEqualTo(llvm.resolve("bin/llvm-config") + "\n");
        assertThat(Processes.run(Map.of(), llvm.resolve("bin/llvm-mca").toString(), "--version")
                        .out())
                .contains("LLVM version 22.");
        assertThat(llvm.resolve("include/llvm/Target/Target.td")).isNotEmptyFile();
        assertThat(llvm.resolve("lib"))
                .isDirectoryContaining("glob:**/libedit.so.*")
                .isDirectoryNotContaining("glob:**/libc.so*");
        assertThat(llvm.resolve("licenses")).isDirectoryContaining("glob:**/libedit.so.*");
    }
}
