package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.llvm.Inst;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Status;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The figures of all inputs, opcode by opcode, each judged on its own. */
public final class ComparedOpcodes {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w.,+=-]+");

    /** A result, with what is needed of it before any can be judged. */
    private record Saved(Header header, Spool.Entry entry, OpcodeResult.Instance instance, List<PortUsage> usage) {}

    /** A result that this LLVM knows, with as much of its usage as is evidence. */
    private record Resolved(Saved saved, Instruction instruction, List<PortUsage> usage) {}

    private final ProcessorModel model;
    private final Tolerance tolerance;
    private final PortObservations ports;
    private final Map<String, OpcodeReport> opcodes = new TreeMap<>();
    private final Map<Integer, SchedClass> classes = new TreeMap<>();
    private final Map<String, Instruction> examples = new HashMap<>();
    private final IdentityHashMap<PortUsage, PortObservations.Seen> seen = new IdentityHashMap<>();

    /** By the name of a report: the instruction of each variant in a RUN file, and that of each class among llvm-exegesis's records. */
    private final Map<String, Map<String, Instruction>> variants = new HashMap<>();

    private final Map<String, Map<Integer, Instruction>> ofClass = new HashMap<>();

    public ComparedOpcodes(ProcessorModel model, Inputs inputs, Tolerance tolerance, Consumer<String> warn) {
        this.model = model;
        this.tolerance = tolerance;
        Map<String, Saved> saved = new LinkedHashMap<>();
        for (SpooledRun run : inputs.runs()) {
            for (Spool.Entry entry : run.entries().values()) {
                if (entry.load() instanceof OpcodeResult result
                        && result.instance() != null
                        && (result.status() == Status.MEASURED || result.status() == Status.UNSTABLE)) {
                    saved.merge(
                            entry.key(),
                            new Saved(run.header(), entry, result.instance(), result.usage()),
                            (old, next) -> old.entry().worth() > next.entry().worth() ? old : next);
                }
            }
        }
        List<Resolved> known = resolved(saved.values(), warn);
        ports = new PortObservations(
                model, known.stream().flatMap(each -> each.usage().stream()).toList());
        known.forEach(this::addRun);
        addRecords(model.points(inputs.benchmarks(), warn), warn);
    }

    private List<Resolved> resolved(Collection<Saved> all, Consumer<String> warn) {
        Warnings unknown = new Warnings(warn);
        List<Saved> known = new ArrayList<>();
        List<Inst> insts = new ArrayList<>();
        for (Saved saved : all) {
            try {
                insts.add(model.inst(saved.instance()));
                known.add(saved);
            } catch (BadInputException e) {
                unknown.accept(saved.entry().key() + ", from LLVM "
                        + saved.header().llvm() + ", is left out: " + e.getMessage());
            }
        }
        unknown.end();
        Iterator<Instruction> resolved = model.resolve(insts).iterator();
        List<Resolved> results = new ArrayList<>();
        for (Saved saved : known) {
            Instruction instruction = resolved.next();
            List<PortUsage> evidence = saved.usage().stream()
                    .map(usage -> usage.asEvidence(saved.header().portMap(), instruction.access()))
                    .toList();
            results.add(new Resolved(saved, instruction, evidence));
        }
        return results;
    }

    private void addRun(Resolved known) {
        Header header = known.saved().header();
        var result = (OpcodeResult) known.saved().entry().load();
        Instruction resolved = known.instruction();
        // The sweep knew of no class that describes the instruction as it ran.
        boolean undescribed = !model.isGenerated()
                && result.model() == null
                && header.mcpu().equals(model.llvm().cpu())
                && header.llvm().equals(model.llvm().host().llvmVersion());
        var none = new Resolution(resolved.resolution().id(), null, false, null);
        Instruction example = undescribed ? new Instruction(resolved.inst(), resolved.opcode(), none) : resolved;
        var timed = new RunObservations(model, result, example);
        variants.put(result.key(), timed.instructions());
        timed.instructions().values().forEach(each -> remember(result.key(), each));
        List<Observation> observations = new ArrayList<>(timed.all());
        known.usage().forEach(usage -> observations.addAll(ports.of(usage, example)));
        String name = example.opcode().name();
        String command = command(Objects.requireNonNullElse(result.selector(), name));
        command += result.usage().isEmpty() ? "" : " --ports";
        command += header.seed() == 0 ? "" : " --seed " + header.seed();
        String assembly = requireNonNull(result.instance()).assembly();
        var typical = result.status() == Status.MEASURED ? result.typicalLatency() : null;
        List<String> notCompared = known.usage().stream()
                .flatMap(usage -> ports.notCompared(usage, example).stream())
                .distinct()
                .toList();
        var blank = new OpcodeReport(
                result.key(), name, assembly, result.notes(), List.of(), known.usage(), notCompared, command, typical);
        add(blank, example, observations);
    }

    private void addRecords(List<Point> points, Consumer<String> warn) {
        Map<String, List<Point>> byOpcode = points.stream()
                .filter(point -> point.benchmark().error().isEmpty()
                        && !point.benchmark().measurements().isEmpty())
                .collect(Collectors.groupingBy(point -> point.first().opcode().name()));
        int mixed = 0;
        for (List<Point> records : byOpcode.values()) {
            YamlObservations observations = new YamlObservations(model);
            for (Point point : records) {
                mixed += observations.add(point) ? 0 : 1;
                remember(point.first().opcode().name(), point.first());
            }
            Instruction example = records.getFirst().first();
            String name = example.opcode().name();
            var blank =
                    new OpcodeReport(name, name, null, List.of(), List.of(), List.of(), List.of(), command(name), null);
            add(blank, example, observations.all(tolerance));
        }
        if (mixed > 0) {
            warn.accept(mixed
                    + " of the records time a mix of opcodes that cannot be held against one class, and are left out");
        }
    }

    private void remember(String name, Instruction instruction) {
        ofClass.computeIfAbsent(name, _ -> new HashMap<>())
                .putIfAbsent(instruction.resolution().id(), instruction);
    }

    private void add(OpcodeReport blank, Instruction example, List<Observation> observations) {
        if (observations.isEmpty()) {
            return;
        }
        examples.putIfAbsent(blank.opcode(), example);
        observations.stream()
                .map(each -> each.resolution().described())
                .filter(Objects::nonNull)
                .forEach(described -> classes.put(described.id(), described));
        OpcodeReport earlier = opcodes.getOrDefault(blank.name(), blank);
        List<Comparison> comparisons = new ArrayList<>(earlier.comparisons());
        observations.forEach(each -> comparisons.add(each.judged(tolerance)));
        opcodes.put(blank.name(), earlier.with(List.copyOf(comparisons)));
    }

    private static String command(String selector) {
        String word = PLAIN_WORD.matcher(selector).matches() ? selector : "'" + selector.replace("'", "'\\''") + "'";
        return "exegete measure " + word + " --paths --show-asm";
    }

    /** In the order of their names. */
    public Collection<OpcodeReport> opcodes() {
        return opcodes.values();
    }

    public Map<Integer, SchedClass> classes() {
        return classes;
    }

    public PortObservations ports() {
        return ports;
    }

    public Spellings spellings(Map<String, String> synonyms) {
        return Spellings.of(model.llvm(), examples.values(), synonyms);
    }

    public PortObservations.Seen seen(PortUsage usage) {
        return seen.computeIfAbsent(usage, ports::seen);
    }

    public Instruction example(String opcode) {
        return requireNonNull(examples.get(opcode));
    }

    /** The instruction of each of its variants, the usual one first. Only a RUN file has them. */
    public Map<String, Instruction> variants(OpcodeReport opcode) {
        return variants.getOrDefault(opcode.name(), Map.of());
    }

    /** The instruction that a figure is of. */
    public Instruction ran(OpcodeReport opcode, Comparison figure) {
        Instruction variant = variants(opcode).get(figure.subject().variant());
        if (variant != null && variant.resolution().id() == figure.schedClass()) {
            return variant;
        }
        return ofClass.getOrDefault(opcode.name(), Map.of())
                .getOrDefault(figure.schedClass(), example(opcode.opcode()));
    }
}
