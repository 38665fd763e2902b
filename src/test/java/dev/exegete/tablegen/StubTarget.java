package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * A target for llvm-tblgen that has a real one's opcodes, each with its SchedRW list, and its SchedWrites, SchedReads and register
 * classes. As in LLVM's tree, a model must define every write and read that it meets, and a complete one must cover every opcode.
 */
public final class StubTarget {
    private final String tblgen = Fixtures.llvmTool("llvm-tblgen");
    private final Llvm llvm;
    private final TargetWrites writes;
    private final Map<String, TargetWrites.SchedRw> lists = new LinkedHashMap<>();

    /** Each opcode has the likeliest of its lists. */
    public StubTarget(Llvm llvm) {
        this(llvm, List::getFirst);
    }

    public StubTarget(Llvm llvm, Function<List<TargetWrites.SchedRw>, TargetWrites.SchedRw> choice) {

        Fixtures.needLlvm22();
        this.llvm = llvm;
        writes = TargetWrites.of(llvm);
        List<String> names = llvm.tables().opcodeNames();
        for (int id = names.indexOf("G_UBFX") + 1; id < names.size(); id++) {
            lists.put(names.get(id), choice.apply(writes.candidates(id)));
        }
    }

    private String operands() {
        Set<String> defs = new LinkedHashSet<>();
        List<String> sequences = new ArrayList<>();
        for (String write : writes.lists().stream()
                .flatMap(list -> list.writes().stream())
                .distinct()
                .toList()) {
            if (writes.mayBeSequence(write)) {
                defs.add("def " + write + "Part : SchedWrite;\n");
                List<String> parts = writes.sequence(write).orElse(List.of(write + "Part"));
                sequences.add("def " + write + " : WriteSequence<" + parts + ">;\n");
            } else {
                defs.add("def " + write + " : SchedWrite;\n");
            }
        }
        writes.lists().stream()
                .flatMap(list -> list.reads().stream())
                .filter(read -> !read.equals("ReadDefault"))
                .forEach(read -> defs.add("def " + read + " : SchedRead;\n"));
        llvm.scheduling().settings().registerFiles().stream()
                .flatMap(file -> file.costs().stream())
                .forEach(cost -> defs.add(
                        "def " + cost.registerClass() + " : RegisterClass<\"Toy\", [i32], 32, (add ToyR0)>;\n"));
        return String.join("", defs) + String.join("", sequences);
    }

    private String instructions() {
        StringBuilder text = new StringBuilder();
        lists.forEach((opcode, list) -> {
            boolean expected =
                    writes.isInAnyInstRw(llvm.tables().findOpcode(opcode).orElseThrow());
            String field =
                    list.writes().isEmpty() ? "hasNoSchedulingInfo = " + !expected : "SchedRW = " + list.operands();
            text.append("def " + opcode + " : Toy { let " + field + "; }\n");
        });
        return text.toString();
    }

    /** Runs {@code llvm-tblgen -gen-subtarget} on the target with some text that defines the SchedMachineModel {@code model}. */
    public Processes.Done run(Path folder, String text, String model) throws IOException {
        Path target =
                Files.writeString(folder.resolve("target.td"), """
                include "llvm/Target/Target.td"
                def ToyR0 : Register<"r0">;
                def ToyRegs : RegisterClass<"Toy", [i32], 32, (add ToyR0)>;
                class Toy : Instruction { let Namespace = "Toy"; let OutOperandList = (outs); let InOperandList = (ins); }
                %s
                %s
                def ToyInstrInfo : InstrInfo;
                def ToyTarget : Target { let InstructionSet = ToyInstrInfo; }
                %s
                def : ProcessorModel<"toy", %s, []>;
                """.formatted(operands(), instructions(), text, model));
        String include = Processes.run(Map.of(), Fixtures.llvmTool("llvm-config"), "--includedir")
                .out()
                .strip();
        return Processes.run(Map.of(), tblgen, "-gen-subtarget", "-I", include, target.toString());
    }

    /** The same for a text that must compile without a warning. */
    public StubTables compile(Path folder, String text, String model) throws IOException {
        Processes.Done done = run(folder, text, model);
        assertThat(done.err()).isEmpty();
        assertThat(done.code()).isZero();
        return new StubTables(done.out(), model, llvm.tables(), lists);
    }
}
