package dev.exegete.tablegen;

import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.scheduling.GeneratedModel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a whole model as LLVM's own are written: numbers for each of the target's SchedWrites and SchedReads, and InstRWs for exceptions. */
public final class ModelWriter {
    /** As many as can be read in an hour. */
    public static final int MOST_INST_RWS = 250;

    /**
     * What model.td gives one opcode.
     *
     * @param exact whether that is its class in the model
     * @param spelling its records and their numbers
     */
    public record Given(boolean exact, String spelling) {}

    /** {@code given} is by opcode, and empty if no model could be written. */
    public record Written(String text, Map<String, Given> given) {}

    private static final String UNSUPPORTED = ModelText.PREFIX + "WriteUnsupported";

    private final GeneratedModel model;
    private final Llvm llvm;
    private final TargetWrites target;
    private final List<Opcode> opcodes;
    private final List<AlikeOpcodes> alike;
    private final WriteFit fit;
    private final List<InstRwChoice.Chosen> chosen;
    private final InstRwRecords records;

    /** Opcodes with neither a class nor a list, for which a complete model must still have an InstRW. */
    private final List<String> unsupported;

    private ModelWriter(GeneratedModel model, Llvm llvm, TargetWrites target, Map<String, Double> shares) {
        this.model = model;
        this.llvm = llvm;
        this.target = target;
        opcodes = llvm.describe(
                IntStream.range(0, llvm.tables().opcodeNames().size()).boxed().toList());
        alike = AlikeOpcodes.of(model, opcodes, target, shares);
        unsupported = opcodes.stream()
                .filter(opcode -> !model.opcodes().containsKey(opcode.name()) && target.needsInstRw(opcode.id()))
                .map(Opcode::name)
                .toList();
        var distance = new ClassDistance(model);
        fit = new WriteFit(target, alike, distance);
        chosen = InstRwChoice.of(alike, fit, distance, MOST_INST_RWS - (unsupported.isEmpty() ? 0 : 1));
        records = new InstRwRecords(fit);
    }

    /**
     * Without the names of classes, the text is only a comment that says so.
     *
     * @param base the LLVM that the model was built with
     * @param shares how often each opcode stands in some programs; they add up to 1
     * @param loadLatency that of the plain integer loads, if they were measured
     */
    public static Written of(GeneratedModel model, Llvm base, Map<String, Double> shares, OptionalInt loadLatency) {
        TargetWrites target = TargetWrites.of(base);
        if (!target.hasNames()) {
            return new Written(
                    Records.comment(
                            "No model is written here. One in LLVM's form defines the target's own SchedWrites, which are known only",
                            "from the names of scheduling classes, and this build of LLVM " + model.llvm()
                                    + " keeps none.",
                            "Run 'exegete model' again with one that does, such as Debian's or conda-forge's 22, named in LLVM_CONFIG."),
                    Map.of());
        }
        ModelWriter writer = new ModelWriter(model, base, target, shares);
        return new Written(writer.text(loadLatency), writer.given());
    }

    private String text(OptionalInt loadLatency) {
        var machine = new MachineRecords(model, llvm.scheduling());
        String exceptions = exceptions();
        return Records.comment(
                        "A scheduling model of " + model.measuredOn() + " for LLVM " + model.llvm()
                                + ", written by Exegete from measurements.",
                        "What was not measured is as in the model of " + model.cpu()
                                + ". evidence.csv has the figures behind each opcode's class,",
                        "and what this file gives it. To use it, include it, name " + ModelText.PREFIX
                                + "Model in a processor's definition,",
                        "and copy any UnsupportedFeatures from that of " + model.cpu() + ".")
                + "\n" + machine.machine(loadLatency) + "\n" + ModelText.CLASSES
                + "\nlet SchedModel = " + ModelText.PREFIX + "Model in {\n"
                + ModelText.section(
                        machine.resources(),
                        "Ports, and sets of them. A Unit is a divider, and a Cap bounds some sets together.",
                        "A Limit holds back what is slower than its ports explain.")
                + ModelText.section(machine.buffers(), "Queues, retirement and register files.")
                + ModelText.section(reads(), "The target's reads.")
                + ModelText.section(
                        writes(write -> fit.measured(write) > 0),
                        "The target's writes. Each comment says how many of its measured opcodes it suits exactly.",
                        "One that may be a WriteSequence, for which a WriteRes is ignored, has an alias.")
                + ModelText.section(writes(write -> fit.measured(write) == 0), "Writes that no measured opcode has.")
                + ModelText.section(unsupported(), "What is not supported.")
                + ModelText.section(records.common(), "Predicates, reads and further writes that exceptions share.")
                + exceptions
                + ModelText.section(
                        IdiomRecords.of(model, llvm.scheduling(), opcodes),
                        "Idioms that wait for none of their inputs, and moves that are eliminated.")
                + "\n} // SchedModel\n";
    }

    private String reads() {
        return fit.reads().entrySet().stream()
                .map(read -> "def : ReadAdvance<" + read.getKey() + ", " + read.getValue() + ">;\n")
                .collect(Collectors.joining());
    }

    private String writes(Predicate<String> wanted) {
        StringBuilder text = new StringBuilder();
        for (String write : fit.writeNames()) {
            fit.write(write).filter(_ -> wanted.test(write)).ifPresent(numbers -> {
                int measured = fit.measured(write);
                String end = measured == 0 ? "\n" : " " + Records.comment(fit.suited(write) + " of " + measured);
                if (target.mayBeSequence(write)) {

                    String name = ModelText.PREFIX + write;
                    text.append(
                            Records.def(name, ModelText.schedWriteRes(numbers)).stripTrailing() + end);
                    text.append("def : SchedAlias<" + write + ", " + name + ">;\n");
                } else {
                    text.append("def : " + ModelText.PREFIX + "WriteRes<" + write + ", " + ModelText.arguments(numbers)
                            + ">;" + end);
                }
            });
        }
        return text.toString();
    }

    private String unsupported() {
        Map<Boolean, List<String>> bySequence = fit.writeNames().stream()
                .filter(write -> fit.write(write).isEmpty())
                .collect(Collectors.partitioningBy(target::mayBeSequence));
        String aliases = forEach(bySequence.getOrDefault(true, List.of()), "SchedAlias<Write, " + UNSUPPORTED + ">;")
                + (unsupported.isEmpty() ? "" : Records.instRW(List.of(UNSUPPORTED), unsupported, true));
        return forEach(bySequence.getOrDefault(false, List.of()), "WriteRes<Write, []> { let Unsupported = true; }")
                + (aliases.isEmpty()
                        ? ""
                        : Records.def(UNSUPPORTED, "SchedWriteRes<[]> { let Unsupported = true; }") + aliases);
    }

    private static String forEach(List<String> writes, String body) {
        return writes.isEmpty() ? "" : Records.wrapped("foreach Write = " + writes + " in") + "  def : " + body + "\n";
    }

    private String exceptions() {
        Map<String, List<InstRwChoice.Chosen>> sections = new LinkedHashMap<>();
        chosen.stream()
                .sorted(Comparator.comparing(
                                (InstRwChoice.Chosen each) -> !each.leader().measured())
                        .thenComparing(each -> each.wanted().cases().isEmpty())
                        .thenComparing(each -> each.leader().touchesMemory()))
                .forEachOrdered(each -> sections.computeIfAbsent(title(each), _ -> new ArrayList<>())
                        .add(each));
        StringBuilder text = new StringBuilder();
        sections.forEach((title, own) -> text.append(ModelText.section(records.of(own), title)));
        return text.toString();
    }

    private static String title(InstRwChoice.Chosen exception) {
        if (!exception.leader().measured()) {
            return "Exceptions that were not measured.";
        }
        if (!exception.wanted().cases().isEmpty()) {
            return "Exceptions whose class depends on their operands.";
        }
        return exception.leader().touchesMemory() ? "Exceptions that load or store." : "Exceptions on registers.";
    }

    private Map<String, Given> given() {
        Map<String, WantedClass> excepted = new HashMap<>();
        chosen.forEach(each -> each.opcodes().forEach(opcode -> excepted.put(opcode, each.wanted())));
        Map<String, Given> given = new HashMap<>();
        for (AlikeOpcodes group : alike) {
            Given listed = listed(group);
            for (AlikeOpcodes.Member member : group.members()) {
                WantedClass own = excepted.get(member.name());
                given.put(member.name(), own == null ? listed : excepted(group, own, records.operands(member.name())));
            }
        }
        return given;
    }

    private static Given excepted(AlikeOpcodes group, WantedClass own, List<String> operands) {
        StringJoiner text = new StringJoiner(", else ", "InstRW " + String.join(" ", operands) + ": ", "");
        own.cases()
                .forEach(each -> text.add("if " + OperandChecks.name(each.conditions()) + " ("
                        + each.numbers().spelling() + ")"));
        text.add("(" + group.slots().seen(own.usual()).spelling() + ")");
        return new Given(own.equals(group.wanted()), text.toString());
    }

    /** Where several lists fit, each is named. */
    private Given listed(AlikeOpcodes group) {
        StringJoiner text = new StringJoiner(" or ");
        boolean exact = group.wanted().cases().isEmpty();
        for (TargetWrites.SchedRw list : group.lists()) {
            Optional<ClassNumbers> numbers = fit.of(list, group.slots());
            exact &= numbers.equals(Optional.of(group.wanted().usual()));
            text.add(String.join(" ", list.operands()) + ": "
                    + numbers.map(each -> "(" + each.spelling() + ")").orElse("unsupported"));
        }
        return new Given(exact, text.toString());
    }
}
