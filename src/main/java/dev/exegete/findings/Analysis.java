package dev.exegete.findings;

import dev.exegete.analysis.Accepted;
import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Settling;
import dev.exegete.analysis.Tolerance;
import dev.exegete.analysis.Verdict;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.ModelFile;
import dev.exegete.format.Rows;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files in, findings out. */
public final class Analysis {
    /**
     * How to analyse.
     *
     * @param subtarget whose model to use; what it leaves out is taken from the files
     * @param model the folder of a generated model to use in place of LLVM's
     * @param programs binaries whose opcodes weigh the findings; without any, this machine's own
     * @param intervals whether hunks may set AcquireAtCycles although the model's scheduler does not use them
     */
    public record Options(
            Path bridge,
            Subtarget subtarget,
            Tolerance tolerance,
            Accepted accepted,
            Optional<Path> model,
            List<Path> programs,
            boolean intervals) {
        public static Options usual(Path bridge) {
            return new Options(
                    bridge, Subtarget.HOST, new Tolerance.Usual(), Accepted.NONE, Optional.empty(), List.of(), false);
        }

        public Options with(Subtarget otherSubtarget, Optional<Path> otherModel, List<Path> otherPrograms) {
            return new Options(bridge, otherSubtarget, tolerance, accepted, otherModel, otherPrograms, intervals);
        }
    }

    private final Retrial retrial;
    private final Proof proof;
    private final List<Hunk> proven;
    private final Report report;

    /** It answers for as long as the model is open. */
    public Analysis(
            ProcessorModel model, Inputs inputs, Options options, Hardware.Finder finder, Consumer<String> warn) {
        var collected = new ComparedOpcodes(model, inputs, options.tolerance(), warn);
        retrial = new Retrial(collected, new Settling(options.tolerance(), options.accepted()));
        List<OpcodeReport> reports =
                collected.opcodes().stream().map(retrial.settling()::of).toList();
        options.accepted().warnOfStale(reports, warn);
        OpcodeCounts counts = OpcodeCounts.of(model.llvm(), options.programs());
        List<Compared> opcodes = commonestFirst(reports, collected, counts);

        Map<String, Compared> byName = opcodes.stream().collect(Collectors.toMap(Compared::name, each -> each));
        Hardware hardware = Hardware.UNKNOWN;
        if (!model.isGenerated() && reports.stream().anyMatch(each -> each.has(Verdict.MISMATCH))) {
            hardware = finder.find(model, inputs, counts.coverage(model.llvm(), byName.keySet()));
        }
        boolean intervals =
                options.intervals() || model.llvm().scheduling().settings().intervals();
        proof = new Proof(retrial, PatchedModel.of(model), opcodes, hardware, intervals);
        var findings =
                new Findings(retrial, proof, opcodes, counts, byClass(Compared.reports(opcodes), options.tolerance()));
        proven = findings.proven();

        Llvm llvm = model.llvm();
        report = new Report(
                llvm.tables().triple(),
                llvm.cpu(),
                llvm.host().llvmVersion(),
                options.model().map(Path::toString).orElse(null),
                measuredOn(inputs),
                counts.programs(),
                blocks(hardware, proof),
                inputs.damaged(),
                summary(reports),
                findings.all(new HunkText(proof.stock(), byName)),
                reports.stream()
                        .filter(opcode -> opcode.has(Verdict.UNSTABLE))
                        .map(OpcodeReport::name)
                        .toList(),
                collected.classes().values().stream()
                        .map(each -> described(model, each))
                        .toList(),
                reports,
                collected.ports().names(),
                collected.spellings(finder.synonyms(llvm)));
    }

    /** Analyses RUN files and llvm-exegesis YAML of one CPU. What cannot be read or understood gets a warning. */
    public static <T> T of(
            List<Source> sources,
            Options options,
            Hardware.Finder finder,
            Consumer<String> warn,
            Function<Analysis, T> use) {
        Optional<GeneratedModel> generated = options.model().map(ModelFile::read);
        try (Spool spool = new Spool()) {
            Inputs inputs = Inputs.read(sources, spool, warn);
            Subtarget subtarget = subtarget(inputs, options.subtarget());
            try (ProcessorModel model = generated
                    .map(own -> ProcessorModel.open(options.bridge(), subtarget, own))
                    .orElseGet(() -> ProcessorModel.open(options.bridge(), subtarget))) {
                return use.apply(new Analysis(model, inputs, options, finder, warn));
            }
        }
    }

    public Report report() {
        return report;
    }

    public Patch patch(Patch.Selection selection) {
        return new Patch(report, retrial, proof, proven, selection);
    }

    private static List<Compared> commonestFirst(
            List<OpcodeReport> reports, ComparedOpcodes collected, OpcodeCounts counts) {
        return reports.stream()
                .collect(Collectors.groupingBy(OpcodeReport::opcode, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(same -> new Compared(collected.example(same.getFirst().opcode()), same))
                .sorted(Comparator.comparingDouble(each -> -counts.share(each.name())))
                .toList();
    }

    private static Map<Integer, OpcodeGroups> byClass(List<OpcodeReport> reports, Tolerance tolerance) {
        Map<Integer, List<OpcodeReport>> members = new HashMap<>();
        for (OpcodeReport opcode : reports) {
            opcode.comparisons().stream()
                    .collect(Collectors.groupingBy(Comparison::schedClass))
                    .forEach((id, share) ->
                            members.computeIfAbsent(id, _ -> new ArrayList<>()).add(opcode.with(share)));
        }
        return members.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, each -> new OpcodeGroups(each.getValue(), tolerance)));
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

    private static List<String> measuredOn(Inputs inputs) {
        Stream<String> ofRuns = inputs.runs().stream()
                .map(run -> Objects.requireNonNullElse(
                        run.header().cpu(), run.header().mcpu()));
        return Stream.concat(
                        ofRuns,
                        inputs.benchmarks().stream()
                                .map(each -> each.benchmark().cpu()))
                .distinct()
                .toList();
    }

    private static Report.@Nullable Blocks blocks(Hardware hardware, Proof proof) {
        BlockErrors blocks = proof.blocks();
        if (blocks.count() == 0) {
            return null;
        }
        return new Report.Blocks(
                hardware.source(),
                blocks.count(),
                hardware.timed(),
                CycleEstimate.rounded(blocks.error(proof.stock())),
                CycleEstimate.rounded(blocks.error(proof.patched())));
    }

    private static Report.ModelClass described(ProcessorModel model, SchedClass each) {
        Map<String, Double> pressure = new LinkedHashMap<>(model.pressure(each));
        pressure.replaceAll((_, cycles) -> CycleEstimate.rounded(cycles));
        return new Report.ModelClass(
                each.id(), each.name(), each.uops(), each.latencies(), each.advances(), model.declared(each), pressure);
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
}
