package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.ModelFile;
import dev.exegete.format.Rows;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.llvm.Host;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.SchedClass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Files in, findings out. */
public final class Analysis {
    private static final int LONGEST_LABEL = 36;

    /**
     * How to analyse.
     *
     * @param subtarget whose model to use; what it leaves out is taken from the files
     * @param model the folder of a generated model to use in place of LLVM's
     * @param programs binaries whose opcodes rank the findings; without any, this machine's own
     */
    public record Options(
            Path bridge,
            Subtarget subtarget,
            Tolerance tolerance,
            Accepted accepted,
            Optional<Path> model,
            List<Path> programs) {
        public static Options usual(Path bridge) {
            return new Options(
                    bridge, Subtarget.HOST, new Tolerance.Usual(), Accepted.NONE, Optional.empty(), List.of());
        }

        public Options with(Subtarget otherSubtarget, Optional<Path> otherModel, List<Path> otherPrograms) {
            return new Options(bridge, otherSubtarget, tolerance, accepted, otherModel, otherPrograms);
        }
    }

    private final ProcessorModel model;
    private final Options options;
    private final ComparedOpcodes collected;
    private final OpcodeCounts counts;
    private final List<OpcodeReport> opcodes;

    /** By class. */
    private final Map<Integer, OpcodeGroups> groups = new TreeMap<>();

    private Analysis(ProcessorModel model, Options options, Inputs inputs, Consumer<String> warn) {
        this.model = model;
        this.options = options;
        collected = new ComparedOpcodes(model, inputs, options.tolerance(), warn);
        counts = OpcodeCounts.of(model.llvm(), options.programs());
        opcodes = collected.opcodes().stream().map(this::settled).toList();
        Map<Integer, List<OpcodeReport>> members = new HashMap<>();
        for (OpcodeReport opcode : opcodes) {
            opcode.comparisons().stream()
                    .collect(Collectors.groupingBy(Comparison::schedClass))
                    .forEach((id, share) ->
                            members.computeIfAbsent(id, _ -> new ArrayList<>()).add(opcode.with(share)));
        }
        members.forEach((id, each) -> groups.put(id, new OpcodeGroups(each, options.tolerance())));
    }

    /** Analyses RUN files and llvm-exegesis YAML of one CPU. What cannot be read or understood gets a warning. */
    public static Report of(List<Source> sources, Options options, Consumer<String> warn) {
        Optional<GeneratedModel> generated = options.model().map(ModelFile::read);
        try (Spool spool = new Spool()) {
            Inputs inputs = Inputs.read(sources, spool, warn);
            Subtarget subtarget = subtarget(inputs, options.subtarget());
            try (ProcessorModel model = generated
                    .map(own -> ProcessorModel.open(options.bridge(), subtarget, own))
                    .orElseGet(() -> ProcessorModel.open(options.bridge(), subtarget))) {
                return new Analysis(model, options, inputs, warn).report(inputs, warn);
            }
        }
    }

    /** The TableGen that would mend LLVM's model, the costliest findings first. */
    public static String patch(ProcessorModel model, SpooledRun sweep, Options options) {
        var analysis = new Analysis(model, options, new Inputs(List.of(sweep), List.of(), 0), _ -> {});
        return new Patch(model, analysis.collected, analysis.groups).of(analysis.ranked());
    }

    private OpcodeGroups groups(int schedClass) {
        return requireNonNull(groups.get(schedClass));
    }

    /** The classes with a mismatch. Among those that no program was seen to use, the more wrong comes first. */
    private List<Integer> ranked() {
        return groups.keySet().stream()
                .filter(id -> !groups(id).wrong().isEmpty())
                .sorted(Comparator.comparingDouble(
                                (Integer id) -> -counts.cost(groups(id).wrong()))
                        .thenComparingDouble(id -> -groups(id).score()))
                .toList();
    }

    private static Subtarget subtarget(Inputs inputs, Subtarget given) {
        if (inputs.runs().stream().anyMatch(run -> run.header().holdsProfile())) {
            throw new BadInputException(
                    "the analysis is of opcodes; for a profile, 'exegete export --format html' writes the page");
        }
        if (inputs.runs().stream().anyMatch(run -> run.header().holdsSnippets())) {
            throw new BadInputException(
                    "the analysis is of opcodes; for snippets and blocks, 'exegete export' shows the model's prediction");
        }
        List<Subtarget> machines = inputs.machines();
        if (machines.isEmpty()) {
            throw new BadInputException(
                    "the input holds no results: it is neither a RUN file nor llvm-exegesis's YAML");
        }
        if (machines.size() > 1 && given.cpu() == null) {
            throw new BadInputException("the results are from several CPUs ("
                    + Rows.plain(machines.stream().map(Subtarget::cpu).collect(Collectors.joining(", ")))
                    + "); analyse them apart, or name one model with --mcpu");
        }
        Subtarget found = machines.getFirst();
        if (given.cpu() == null && Host.UNRECOGNISED.equals(found.cpu())) {
            throw new BadInputException(
                    "LLVM did not recognise the CPU that these results are from; name the nearest that it models with --mcpu");
        }
        String triple = given.triple() == null ? found.triple() : given.triple();
        var attributes = Stream.concat(found.attributes().stream(), given.attributes().stream());
        return new Subtarget(triple, given.cpu() == null ? found.cpu() : given.cpu(), attributes.toList());
    }

    private Report report(Inputs inputs, Consumer<String> warn) {
        options.accepted().warnOfStale(opcodes, warn);
        Set<String> machines = new LinkedHashSet<>();
        for (SpooledRun run : inputs.runs()) {
            machines.add(
                    Objects.requireNonNullElse(run.header().cpu(), run.header().mcpu()));
        }
        inputs.benchmarks().forEach(each -> machines.add(each.benchmark().cpu()));
        Llvm llvm = model.llvm();
        Drafts drafts = new Drafts(model, collected);
        List<Finding> findings = new ArrayList<>();
        ranked().forEach(id -> findings.add(finding(findings.size() + 1, id, drafts)));
        String late = collected.classes().values().stream()
                .map(each -> drafts.ofIntervals(each, groups(each.id()).agreeing()))
                .collect(Collectors.joining());
        return new Report(
                llvm.tables().triple(),
                llvm.cpu(),
                llvm.host().llvmVersion(),
                options.model().map(Path::toString).orElse(null),
                List.copyOf(machines),
                counts.programs(),
                null,
                inputs.damaged(),
                summary(opcodes),
                findings,
                late,
                opcodes.stream()
                        .filter(opcode -> opcode.has(Verdict.UNSTABLE))
                        .map(OpcodeReport::name)
                        .toList(),
                collected.classes().values().stream().map(this::described).toList(),
                opcodes,
                collected.ports().names(),
                collected.spellings());
    }

    private Report.ModelClass described(SchedClass each) {
        Map<String, Double> pressure = new LinkedHashMap<>(model.pressure(each));
        pressure.replaceAll((_, cycles) -> CycleEstimate.rounded(cycles));
        return new Report.ModelClass(
                each.id(), each.name(), each.uops(), each.latencies(), each.advances(), model.declared(each), pressure);
    }

    /** Takes back the mismatches that the opcode's other variants explain, and those that are accepted. */
    private OpcodeReport settled(OpcodeReport opcode) {
        Map<List<Object>, List<Comparison>> variants =
                opcode.comparisons().stream().collect(Collectors.groupingBy(Analysis::withoutVariant));
        List<Comparison> settled = new ArrayList<>();
        for (Comparison each : opcode.comparisons()) {
            if (each.verdict() != Verdict.MISMATCH) {
                settled.add(each);
            } else if (requireNonNull(variants.get(withoutVariant(each))).stream()
                    .anyMatch(other -> excuses(other, each))) {
                settled.add(each.with(Verdict.VARIES));
            } else {
                boolean accepted = options.accepted().covers(opcode.opcode(), each.subject());
                settled.add(accepted ? each.with(Verdict.ACCEPTED) : each);
            }
        }
        return opcode.with(List.copyOf(settled));
    }

    /** A class has one number for all values, so it is only as wrong as for the variant that is kindest to it. */
    private boolean excuses(Comparison other, Comparison wrong) {
        if (other.subject().variant().equals(wrong.subject().variant())) {
            return false;
        }
        double model = requireNonNull(wrong.model());
        double gap = wrong.nearest() - model;
        return switch (other.verdict()) {
            case MATCH, POSSIBLE -> true;
            case INDEPENDENT -> gap > 0;
            case MISMATCH -> {
                double share = (other.nearest() - model) / gap;
                Quantity quantity = wrong.subject().quantity();
                yield share < 0 || (share < 1 && options.tolerance().apart(quantity, wrong.nearest(), other.nearest()));
            }
            case VARIES, ACCEPTED, UNSTABLE, NOT_COMPARED -> false;
        };
    }

    private static List<Object> withoutVariant(Comparison each) {
        return List.of(
                each.schedClass(), each.subject().quantity(), each.subject().name());
    }

    private static List<Report.Tally> summary(List<OpcodeReport> opcodes) {
        Map<Quantity, Map<Verdict, Integer>> counts = new EnumMap<>(Quantity.class);
        opcodes.stream()
                .flatMap(opcode -> opcode.comparisons().stream())
                .forEach(each -> counts.computeIfAbsent(each.subject().quantity(), _ -> new EnumMap<>(Verdict.class))
                        .merge(each.verdict(), 1, Integer::sum));
        return counts.entrySet().stream()
                .map(each -> new Report.Tally(each.getKey(), each.getValue()))
                .toList();
    }

    private Finding finding(int rank, int id, Drafts drafts) {
        OpcodeGroups members = groups(id);
        SchedClass described = requireNonNull(collected.classes().get(id));
        List<Finding.Behaviour> wrong = members.wrong().stream()
                .map(group -> new Finding.Behaviour(
                        names(group),
                        group.getFirst().worst().withoutLoops(),
                        group.stream().flatMap(OpcodeReport::doubts).toList()))
                .toList();
        String label = label(described, members.wrong().getFirst().getFirst().opcode());
        double score = CycleEstimate.rounded(members.score());
        Double cost = counts.shares().isEmpty() ? null : CycleEstimate.rounded(counts.cost(members.wrong()));
        String draft = drafts.ofFinding(rank, label, described, members);
        return new Finding(
                rank,
                id,
                label,
                score,
                cost,
                members.needSplit(),
                wrong,
                names(members.agreeing()),
                draft,
                Cause.OPCODES,
                label,
                List.of(id),
                null,
                0,
                null,
                null);
    }

    private static List<String> names(List<OpcodeReport> opcodes) {
        return opcodes.stream().map(OpcodeReport::name).toList();
    }

    /** TableGen names the class of an InstRW after all of its opcodes, which can run to pages. */
    private static String label(SchedClass described, String opcode) {
        String name = described.name();
        return name == null || name.length() > LONGEST_LABEL ? "class of " + opcode : name;
    }
}
