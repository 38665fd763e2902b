package dev.exegete.modelgen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.analysis.Runs;
import dev.exegete.prediction.Predictor;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.ModelWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles both forms with llvm-tblgen, against a target that has every opcode's name and nothing else. */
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

    /** The rows of one of the tables, each as its words and then its comment. */
    private static List<List<String>> table(String source, String name) {
        int start = source.indexOf(name + "[] = {");
        return Pattern.compile("(?m)^ *\\{(.*)\\},? *(?:// *(.*))?$")
                .matcher(source.substring(start, source.indexOf("\n};", start)))
                .results()
                .map(row -> List.of(
                        (row.group(1).replaceAll("DBGFIELD\\(.*?\\)|[\" ]", "") + "," + row.group(2)).split(",")))
                .toList();
    }

    private static List<List<String>> slice(List<List<String>> table, List<String> row, int column) {
        int from = Integer.parseInt(row.get(column));
        return table.subList(from, from + Integer.parseInt(row.get(column + 1)));
    }

    /** Each opcode's classes, as the generated tables have them: those of its cases in order, and then the usual one. */
    private static Map<String, List<Behaviour>> readBack(String source, Resources resources) {
        List<List<String>> classes = table(source, "ExModelSchedClasses");
        List<List<String>> names = table(source, "ExModelProcResources");
        List<List<String>> uses = table(source, "ToyTargetWriteProcResTable");
        List<List<String>> latencies = table(source, "ToyTargetWriteLatencyTable");
        List<List<String>> advances = table(source, "ToyTargetReadAdvanceTable");
        IntFunction<Behaviour> described = number -> {
            List<String> row = classes.get(number);
            Map<String, Integer> stored = slice(uses, row, 4).stream()
                    .collect(Collectors.toMap(
                            use -> names.get(Integer.parseInt(use.getFirst()))
                                    .getFirst()
                                    .substring(2),
                            use -> Integer.parseInt(use.get(1))));
            var ordered = new SchedClass(
                    0,
                    null,
                    0,
                    List.of(),
                    resources.all().stream()
                            .filter(each -> stored.containsKey(each.name()))
                            .map(each ->
                                    new SchedClass.ResourceUse(each.name(), each.units(), 0, stored.get(each.name())))
                            .toList(),
                    List.of(),
                    List.of(),
                    1);
            return Behaviour.plain(
                    Integer.parseInt(row.getFirst()),
                    slice(latencies, row, 6).stream()
                            .map(write -> Integer.parseInt(write.getFirst()))
                            .toList(),
                    slice(advances, row, 8).stream()
                            .collect(Collectors.toMap(
                                    read -> Integer.parseInt(read.getFirst()), read -> Integer.parseInt(read.get(2)))),
                    resources.issuable(resources.declared(ordered).stream()
                            .map(use -> new Behaviour.Use(use.resource(), use.cycles()))
                            .toList()));
        };
        Set<String> known = Set.copyOf(Fixtures.WIDE.tables().opcodeNames());
        Map<String, List<Behaviour>> byOpcode = new HashMap<>();
        Pattern.compile("(?m)^ *\\{DBGFIELD\\(/\\*(\\w+)\\*/ *\\d+\\) *(\\d+),.*// #(\\d+)$")
                .matcher(source.substring(source.indexOf("ExModelSchedClasses[] = {")))
                .results()
                .forEach(row -> {
                    int number = Integer.parseInt(row.group(3));
                    List<Behaviour> found =
                            switch (row.group(2)) {
                                case "8191" -> List.of();
                                case "8190" ->
                                    Pattern.compile("return (\\d+);")
                                            .matcher(source.split("\n  case " + number + ": //", 3)[1]
                                                    .split("\n    break;", 2)[0])
                                            .results()
                                            .map(chosen -> described.apply(Integer.parseInt(chosen.group(1))))
                                            .toList();
                                default -> List.of(described.apply(number));
                            };
                    opcodes(row.group(1), known).forEach(opcode -> byOpcode.put(opcode, found));
                });
        byOpcode.values().removeIf(List::isEmpty);
        return byOpcode;
    }

    /** A class is named after its opcodes, joined by what also stands within their names. */
    private static List<String> opcodes(String name, Set<String> known) {
        List<String> words = List.of(name.split("_"));
        List<String> opcodes = new ArrayList<>();
        for (int from = 0; from < words.size(); ) {
            int start = from;
            int until = IntStream.rangeClosed(from + 1, Math.min(words.size(), from + 8))
                    .filter(end -> known.contains(String.join("_", words.subList(start, end))))
                    .max()
                    .orElse(from + 1);
            opcodes.add(String.join("_", words.subList(from, until)));
            from = until;
        }
        return opcodes.stream().filter(known::contains).toList();
    }

    @Test
    void theTablesThatTableGenMakesAreTheModels() throws IOException {
        KnownCore core = KnownCore.of(1);
        ModelBuilder.Built built = ModelBuilderTest.built(
                core.sweep(true) + ModelBuilderTest.special().split("\n", 2)[1]);
        GeneratedModel model = built.model();
        String text = ModelWriter.of(model, built.unsupported());
        assertThat(text.lines()).hasSizeLessThan(4000);
        String source = compiled(text, "ExModel");
        Map<String, List<Behaviour>> read = readBack(source, new Resources(model.withQueues()));

        assertThat(read.keySet()).isEqualTo(model.opcodes().keySet());
        List<Behaviour> classes = new ArrayList<>(model.classes());
        model.opcodes().forEach((opcode, assignment) -> {
            assertThat(read.get(opcode))
                    .as(opcode)
                    .isEqualTo(assignment.behaviours().stream()
                            .map(model.classes()::get)
                            .map(own -> Behaviour.plain(own.uops(), own.latencies(), own.advances(), own.uses()))
                            .toList());
            classes.set(assignment.behaviour(), read.get(opcode).getLast());
        });
        assertThat(source)
                .containsPattern("ExModel = \\{\\s+" + model.whole(CoreProperty.DISPATCH_WIDTH) + ", // IssueWidth\\s+"
                        + model.whole(CoreProperty.REORDER_BUFFER) + ",")
                .containsPattern("\"ExPortAny\", +\\d+, 0, " + model.whole(CoreProperty.SCHEDULER) + ",");
        Predictor loaded = ModelBuilderTest.simulator(model);
        Predictor compiled = ModelBuilderTest.simulator(new GeneratedModel(
                1,
                model.triple(),
                model.cpu(),
                List.of(),
                "",
                "",
                model.core(),
                model.resources(),
                Map.of(),
                classes,
                model.opcodes()));
        Random random = new Random(0);
        Stream.generate(() -> core.block(Fixtures.WIDE, random))
                .limit(20)
                .forEach(block -> assertThat(compiled.predict(block).cycles())
                        .isNotNull()
                        .isEqualTo(loaded.predict(block).cycles()));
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
