package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.failure.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A binary file without code that can be read is named for what it is. */
class UnreadFilesTest {
    private static final String LOOP = "int sum(int *a, int n) { int s = 0; while (n--) s += *a++; return s; }";

    @TempDir
    Path folder;

    private static void assertRefused(Path file, String... words) {
        assertThatThrownBy(() -> Compiled.read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(file + ": ")
                .hasMessageContainingAll(words);
    }

    @ParameterizedTest
    @CsvSource({
        "50455246494c4532, a perf recording; pass the output of 'perf annotate --stdio'",
        "1f8b08, compressed with gzip; unpack it",
        "fd377a585a00, compressed with xz",
        "28b52ffd, compressed with zstd",
        "425a6839314159265359, compressed with bzip2",
        "04224d18, compressed with lz4",
        "504b0304, a zip file",
        "377abcaf271c, a 7-Zip archive",
        "edabeedb, an RPM package",
        "213c617263683e0a64656269616e2d62696e617279, a Debian package",
        "213c617263683e0a5f5f2e504b47444546, a Go object",
        "cafebabe00000045, a Java class",
        "6465780a30333500, Android bytecode",
        "3a3032303030303034303830304632 0a, a firmware image",
        "0061736d01000000, WebAssembly",
        "7f454c46020101000000000000000000 0400, a core dump",
        "4d444d50, a core dump",
        "cffaedfe07000001030000000a000000, debug information",
        "4d6963726f736f667420432f432b2b204d534620372e30300d0a, a PDB file",
        "0000ffff, an import library",
        "0000ffff0100648600000000 38feb30ca5d9ab4dac9bd6b6222653c2, an LTCG object",
        "01f7, an object for AIX",
        "50ed55ba, code for a GPU",
        "43504348, a precompiled header",
        "89504e470d0a1a0a0000, 'neither text nor an ELF, COFF or Mach-O file'",
        "01020300, 'neither text nor an ELF, COFF or Mach-O file'"
    })
    void byItsFirstBytes(String hex, String what) throws IOException {
        byte[] start = HexFormat.of().parseHex(hex.replace(" ", ""));
        assertRefused(Files.write(folder.resolve("file"), Arrays.copyOf(start, 512)), what);
    }

    @ParameterizedTest
    @CsvSource({"clang, LLVM bitcode", "gcc, an LTO object of GCC"})
    void anLtoObjectAloneAndInAnArchive(String compiler, String what) throws IOException {
        Path object = Compiled.of(folder, "lto.c", LOOP, compiler + " -O1 -flto -c");
        assertRefused(object, "it is " + what, "without -flto");
        Path archive = folder.resolve("lib.a");
        Compiled.run("ar rcS " + archive + " " + object);
        assertRefused(archive, "its member lto.c.out is " + what);
        Compiled.run("ar rcS " + archive + " " + Compiled.of(folder, "plain.c", LOOP, "gcc -O1 -c"));
        Processes.Done done = Cli.run("loops", archive, "--list", "--format=csv");
        assertThat(Cli.rows(done)).extracting(row -> row.get("input")).containsExactly(archive + "(plain.c.out)");
        assertThat(done.err()).contains("its member lto.c.out is " + what);
    }

    @Test
    void filesThatToolsMakeOfAnObject() throws IOException {
        Path object = Compiled.of(folder, "plain.c", LOOP, "gcc -O1 -g -c");
        Path made = folder.resolve("made");
        Compiled.run("objcopy --only-keep-debug " + object + " " + made);
        assertRefused(made, "a file of debug information");
        Compiled.run("tar -cf " + made + " -C " + folder + " plain.c.out");
        assertRefused(made, "a tar archive");
        assertRefused(Files.writeString(made, "!<arch>\n"), "an archive without an ELF, COFF or Mach-O object");

        Path archive = folder.resolve("lib.a");
        Compiled.run("ar rcS " + archive + " " + object);
        assertRefused(
                Files.write(made, Arrays.copyOf(Files.readAllBytes(archive), 400)), "truncated or malformed archive");
        Path thin = folder.resolve("thin.a");
        Compiled.run("ar rcST " + thin + " " + object);
        Files.delete(object);
        assertRefused(thin, "plain.c.out", "No such file");
    }
}
