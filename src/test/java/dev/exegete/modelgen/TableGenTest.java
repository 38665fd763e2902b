package dev.exegete.modelgen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.analysis.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the patch with llvm-tblgen, against a target that has every opcode's name and nothing else. */
class TableGenTest {
    @TempDir
    Path folder;

    private String compiled(String model, String name) throws IOException {
        Fixtures.need("llvm-tblgen-22");
        Fixtures.need("llvm-config-22");
        List<String> names = Fixtures.WIDE.tables().opcodeNames();
        Path target = Files.writeString(folder.resolve("target.td"), """
                include "llvm/Target/Target.td"
                def R0 : Register<"r0">;
                def Regs : RegisterClass<"Toy", [i32], 32, (add R0)>;
                class Toy : Instruction { let Namespace = "Toy"; let OutOperandList = (outs Regs:$d); let InOperandList = (ins Regs:$s); }
                %s
                def ToyInstrInfo : InstrInfo;
                def ToyTarget : Target { let InstructionSet = ToyInstrInfo; }
                %s
                def : ProcessorModel<"toy", %s, []>;
                """.formatted(
                        names.stream()
                                .skip(names.indexOf("G_UBFX") + 1)
                                .map(opcode -> "def " + opcode + " : Toy;")
                                .collect(Collectors.joining("\n")),
                        model,
                        name));
        Processes.Done done = Processes.run(
                Map.of(),
                "llvm-tblgen-22",
                "-gen-subtarget",
                "-I",
                Processes.run(Map.of(), "llvm-config-22", "--includedir").out().strip(),
                target.toString());
        assertThat(done.code()).as(done.err()).isZero();
        return done.out();
    }

    @Test
    void thePatchCompilesAndOverridesNoOpcodeTwice() throws IOException {
        Path run = Files.writeString(
                folder.resolve("a.run"),
                KnownCore.of(2).sweep(false)
                        + Runs.opcode("BSWAP64r RSI RSI", 1, Runs.path("src", 1, "dst", 0, Runs.exact(7))));
        assertThat(Cli.run("model", run, "-o", folder).code()).isZero();
        String patch = Files.readString(folder.resolve("patch.td"));
        Function<String, List<String>> found = pattern -> Pattern.compile(pattern)
                .matcher(patch)
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(found.apply("\\(instrs\\s+([^)]*)\\)").stream().flatMap(list -> Stream.of(list.split(",\\s+"))))
                .isNotEmpty()
                .doesNotHaveDuplicates();
        assertThat(patch)
                .containsPattern(
                        patch.contains("no names for classes")
                                ? "// BSWAP64r: latency src->dst: measured 7.00, model 1.00\ndef Patch"
                                : "// BSWAP64r: latency src->dst: measured 7.00, model 1.00\ndef : WriteRes<WriteBSWAP64, ");
        String stubs = found.apply("(Zn3\\w+)").stream()
                .distinct()
                .map(name -> "def " + name + " : ProcResource<2>;\n")
                .collect(Collectors.joining());
        assertThat(compiled(
                        found.apply("WriteRes<(Write\\w+),").stream()
                                        .map(name -> "def " + name + " : SchedWrite;\n")
                                        .collect(Collectors.joining())
                                + "def Old : SchedMachineModel { let CompleteModel = 0; }\nlet SchedModel = Old in {\n"
                                + stubs + patch + "}",
                        "Old"))
                .contains("ADD64rm");
    }
}
