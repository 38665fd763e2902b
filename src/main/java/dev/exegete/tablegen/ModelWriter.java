package dev.exegete.tablegen;

import dev.exegete.format.Rows;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** Writes a whole model as ModelWriter: the machine, its resources, its write classes, and the opcodes of each. */
public final class ModelWriter {
    private static final int LINE = 120;

    /** What the names of all records start with, so that they can stand beside any of LLVM's own. */
    private static final String PREFIX = "Ex";

    /** What ModelWriter can say of an opcode: its operands' records. */
    private record Operands(List<String> records, boolean variant) {}

    private final GeneratedModel model;

    /** Each record's name by what follows it, in the order of first use. */
    private final Map<String, String> writes = new LinkedHashMap<>();

    private final Map<String, String> predicates = new LinkedHashMap<>();
    private final Map<String, String> variants = new LinkedHashMap<>();
    private final Set<Integer> latencies = new TreeSet<>();
    private final Set<Integer> advances = new TreeSet<>();

    private ModelWriter(GeneratedModel model) {
        this.model = model;
    }

    /** {@code unsupported} are the opcodes to mark as such. */
    public static String of(GeneratedModel model, List<String> unsupported) {
        return new ModelWriter(model).text(unsupported);
    }

    private String text(List<String> unsupported) {
        Map<Operands, List<String>> users = new LinkedHashMap<>();
        model.opcodes()
                .forEach((opcode, assignment) -> users.computeIfAbsent(operands(assignment), _ -> new ArrayList<>())
                        .add(opcode));
        if (!unsupported.isEmpty()) {
            users.put(new Operands(List.of(PREFIX + "Unsupported"), false), unsupported);
        }
        Function<Boolean, String> mappings = variant -> users.entrySet().stream()
                .filter(each -> each.getKey().variant() == variant)
                .map(each -> mapping(each.getKey().records(), each.getValue()))
                .collect(Collectors.joining());
        return machine() + "\nlet SchedModel = " + PREFIX + "Model in {\n"
                + section("Resources.", resources())
                + section("Write classes: the resources, the cycles on each, the latency and the uops.", writeClasses())
                + section(
                        "The opcodes of each class. evidence.csv says where each one's numbers come from.",
                        mappings.apply(false))
                + section(
                        "Overrides, for opcodes whose class depends on their operands.",
                        records(predicates) + records(variants) + mappings.apply(true))
                + section("Idioms that wait for none of their inputs.", idioms())
                + "\n} // SchedModel\n";
    }

    private static String section(String title, String body) {
        return body.isEmpty() ? "" : "\n// " + title + "\n\n" + body;
    }

    private String machine() {
        return Stream.concat(
                                Stream.of(
                                        "A scheduling model of " + model.measuredOn() + ", for the opcodes of LLVM "
                                                + model.llvm() + ".",
                                        "What was not measured takes after the model of " + model.cpu() + ". Name "
                                                + PREFIX + "Model in a ProcessorModel to use it.",
                                        ""),
                                model.core().stream()
                                        .map(figure -> figure.property() + ": " + figure.spelling() + "; "
                                                + figure.evidence()))
                        .map(line -> ("// " + Rows.plain(line)).stripTrailing() + "\n")
                        .collect(Collectors.joining())
                + "\ndef " + PREFIX + "Model : SchedMachineModel {\n"
                + "  let IssueWidth = " + model.whole(CoreProperty.DISPATCH_WIDTH) + ";\n"
                + "  let MicroOpBufferSize = " + model.whole(CoreProperty.REORDER_BUFFER) + ";\n"
                + "  let LoadLatency = " + model.whole(CoreProperty.LOAD_LATENCY) + ";\n"
                + "  let MispredictPenalty = " + model.whole(CoreProperty.MISPREDICT_PENALTY) + ";\n"
                + "  let CompleteModel = 0;\n}\n";
    }

    private String resources() {
        StringBuilder text = new StringBuilder();
        for (Resource resource : model.withQueues()) {
            int buffer = model.buffer(resource.name());
            text.append(wrapped("def " + PREFIX + resource.name() + " : "
                    + (resource.members().isEmpty()
                            ? "ProcResource<" + resource.units()
                            : "ProcResGroup<" + named(resource.members().stream()))
                    + ">" + (buffer > 0 ? " { let BufferSize = " + buffer + "; }" : ";")));
            if (Set.of(GeneratedModel.LOAD_QUEUE, GeneratedModel.STORE_QUEUE).contains(resource.name())) {
                text.append("def : " + resource.name() + "<" + PREFIX + resource.name() + ">;\n");
            }
        }
        return text + "def : RetireControlUnit<" + model.whole(CoreProperty.REORDER_BUFFER) + ", "
                + model.whole(CoreProperty.RETIRE_WIDTH) + ">;\n";
    }

    private List<String> named(Stream<String> resources) {
        return resources.map(name -> PREFIX + name).toList();
    }

    private String writeClasses() {
        return """
                class %1$sWrite<list<ProcResourceKind> resources, list<int> cycles, int latency, int uops> : SchedWriteRes<resources> {
                  let ReleaseAtCycles = cycles;
                  let Latency = latency;
                  let NumMicroOps = uops;
                }
                def %1$sUnsupported : SchedWriteRes<[]> { let Unsupported = true; }
                """.formatted(PREFIX)
                + wrapped(
                        latencies.isEmpty()
                                ? ""
                                : "foreach cycles = " + latencies + " in def " + PREFIX + "Latency#cycles : " + PREFIX
                                        + "Write<[], [], cycles, 0>;")
                + wrapped(
                        advances.isEmpty()
                                ? ""
                                : "foreach cycles = " + advances + " in def " + PREFIX
                                        + "Advance#cycles : SchedReadAdvance<cycles>;")
                + records(writes);
    }

    private static String records(Map<String, String> names) {
        return names.entrySet().stream()
                .map(each -> wrapped("def " + each.getValue() + " : " + each.getKey()))
                .collect(Collectors.joining());
    }

    private String define(Map<String, String> names, String kind, String body) {
        return names.computeIfAbsent(body, _ -> PREFIX + kind + names.size());
    }

    private Operands operands(Assignment assignment) {
        Behaviour usual = model.classes().get(assignment.behaviour());
        List<String> records = new ArrayList<>(writes(usual));
        if (!assignment.cases().isEmpty()) {
            Stream<String> cases = assignment.cases().stream()
                    .map(each -> "SchedVar<"
                            + define(predicates, "Operands", "MCSchedPredicate<" + test(each.conditions()) + ">;")
                            + ", " + writes(model.classes().get(each.behaviour())) + ">");
            String variant = define(
                    variants,
                    "Variant",
                    "SchedWriteVariant<"
                            + Stream.concat(cases, Stream.of("SchedVar<NoSchedPred, " + records + ">"))
                                    .toList() + "> { let Variadic = true; }");
            records = new ArrayList<>(List.of(variant));
        }
        advances.addAll(usual.advances().values());
        for (int read = 0;
                read <= usual.advances().keySet().stream().max(Integer::compare).orElse(-1);
                read++) {
            records.add(
                    usual.advances().containsKey(read)
                            ? PREFIX + "Advance" + usual.advances().get(read)
                            : "ReadDefault");
        }
        return new Operands(records, !assignment.cases().isEmpty());
    }

    /** The first write has the resources and the uops. */
    private List<String> writes(Behaviour behaviour) {
        List<Integer> further =
                behaviour.latencies().subList(1, behaviour.latencies().size());
        latencies.addAll(further);
        String first = define(
                writes,
                "Write",
                PREFIX + "Write<" + named(behaviour.uses().stream().map(Behaviour.Use::resource)) + ", "
                        + behaviour.uses().stream().map(Behaviour.Use::cycles).toList() + ", "
                        + behaviour.latencies().getFirst() + ", " + behaviour.uops() + ">;");
        return Stream.concat(Stream.of(first), further.stream().map(cycles -> PREFIX + "Latency" + cycles))
                .toList();
    }

    private static String test(List<Assignment.Condition> conditions) {
        return "CheckAll<"
                + conditions.stream()
                        .map(condition -> {
                            String test =
                                    switch (condition.kind()) {
                                        case IMMEDIATE ->
                                            "CheckImmOperand<" + condition.operand() + ", " + condition.value() + ">";
                                        case NO_REGISTER -> "CheckInvalidRegOperand<" + condition.operand() + ">";
                                        case SAME_REGISTER ->
                                            "CheckSameRegOperand<" + condition.operand() + ", " + condition.value()
                                                    + ">";
                                    };
                            return condition.negated() ? "CheckNot<" + test + ">" : test;
                        })
                        .toList()
                + ">";
    }

    private static String mapping(List<String> records, List<String> opcodes) {
        String listed = "instrs " + String.join(", ", opcodes);
        String matched = NamePatterns.of(opcodes).stream()
                .map(pattern -> '"' + pattern + '"')
                .collect(Collectors.joining(", ", "instregex ", ""));
        return wrapped(
                "def : InstRW<" + records + ", (" + (listed.length() <= matched.length() ? listed : matched) + ")>;");
    }

    private String idioms() {
        Map<String, List<String>> byTest = new LinkedHashMap<>();
        model.opcodes()
                .forEach((opcode, assignment) -> assignment.cases().stream()
                        .filter(each -> model.classes().get(each.behaviour()).breaksDependency())
                        .limit(1)
                        .forEach(each -> byTest.computeIfAbsent(test(each.conditions()), _ -> new ArrayList<>())
                                .add(opcode)));
        return byTest.isEmpty()
                ? ""
                : wrapped("def : IsDepBreakingFunction<"
                        + byTest.entrySet().stream()
                                .map(each -> "DepBreakingClass<" + each.getValue() + ", " + each.getKey() + ">")
                                .toList()
                        + ">;");
    }

    private static String wrapped(String record) {
        return record.isEmpty() ? "" : WordUtils.wrap(record, LINE - 2, "\n  ", false) + "\n";
    }
}
