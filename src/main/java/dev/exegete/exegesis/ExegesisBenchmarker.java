package dev.exegete.exegesis;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Benchmarkers;
import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.benchmark.ExecutionLevel;
import dev.exegete.benchmark.Progress;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.code.Code;
import dev.exegete.exegesis.ExegesisFigures.Verdict;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkBuilder;
import dev.exegete.harness.Program;
import dev.exegete.harness.Unrolling;
import dev.exegete.input.UserSnippet;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.OpcodeSummary;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Answers llvm-exegesis's questions with Exegete's own experiments. */
final class ExegesisBenchmarker {
    /** A record, and the code that it is about. */
    record Answer(Benchmark benchmark, BenchmarkCode code) {}

    /** The two forms of LEA whose base, scale, index and displacement llvm-exegesis varies. */
    private static final Pattern ADDRESS = Pattern.compile("LEA64(?:_32)?r \\S+ (\\S+) i_0x(\\d) (\\S+) i_0x(\\w+) .*");

    private final Benchmarkers benchmarkers;
    private final Llvm llvm;
    private final Header header;
    private final CounterSelection counters;
    private final ExegesisRequest request;
    private final ExegesisFigures figures;
    private final Optional<ExegesisUops> uops;

    /** {@code uops} is there for the mode of that name. */
    ExegesisBenchmarker(
            Benchmarkers benchmarkers,
            Header header,
            CounterSelection counters,
            ExegesisRequest request,
            Optional<ExegesisUops> uops) {
        if (request.phase() == ExegesisRequest.Phase.MEASURE
                && benchmarkers.platform().level() == ExecutionLevel.ASSEMBLE) {
            throw new BadInputException("code for " + header.triple()
                    + " cannot run on this machine; pass --runner, or an earlier --benchmark-phase");
        }
        this.benchmarkers = benchmarkers;
        this.llvm = benchmarkers.llvm();
        this.header = header;
        this.counters = uops.map(ExegesisUops::selection).orElse(counters);
        this.request = request;
        this.figures = new ExegesisFigures(request);
        this.uops = uops;
    }

    private BenchmarkRunner runner(Unrolling unrolling, Consumer<BenchmarkCode> seen) {
        return benchmarkers.runner(counters, unrolling, program -> {
            for (Program.Pair pair : program.subjects()) {
                seen.accept(new BenchmarkCode(benchmarkers.platform(), program, pair, false));
            }
        });
    }

    /** The layouts share the budget. */
    private Effort effort() {
        return request.effort()
                .withBudget(
                        request.effort().budget().dividedBy(request.unrollings().size()));
    }

    /** One answer for each template, in order; none for a template whose copies cannot be chained, when latency is asked for. */
    List<Optional<Answer>> opcodes(List<InstructionTemplate> templates) {
        List<RunnableOpcode> subjects = templates.stream()
                .map(template ->
                        new RunnableOpcode(List.of(template), template.variant().isEmpty() ? null : template.variant()))
                .toList();
        List<List<Optional<Answer>>> layouts = request.unrollings().stream()
                .map(unrolling -> opcodes(subjects, unrolling))
                .toList();
        return IntStream.range(0, templates.size())
                .mapToObj(i -> lowest(layouts.stream().flatMap(answers -> answers.get(i).stream())))
                .toList();
    }

    private static Optional<Answer> lowest(Stream<Answer> answers) {
        return answers.min(Comparator.comparingDouble(
                answer -> answer.benchmark().measurements().isEmpty()
                        ? Double.MAX_VALUE
                        : answer.benchmark().measurements().getLast().value()));
    }

    private List<Optional<Answer>> opcodes(List<RunnableOpcode> subjects, Unrolling unrolling) {
        Map<String, BenchmarkCode> byExperiment = new ConcurrentHashMap<>();
        BenchmarkRunner runner = runner(
                unrolling,
                code -> byExperiment.putIfAbsent(code.pair().snippet().title(), code));
        Batches batches = benchmarkers.platform().batches();
        List<OpcodeResult> results =
                new Campaign(benchmarkers.opcodes(runner), effort(), batches, Progress.NONE).results(subjects);
        List<Trial> rates = results.stream()
                .map(result -> result.throughputs().getFirst().trial())
                .toList();
        Optional<List<Verdict>> counted = uops.map(mode -> mode.opcodes(subjects, rates));
        List<Optional<Answer>> answers = new ArrayList<>();
        for (int i = 0; i < subjects.size(); i++) {
            int index = i;
            OpcodeResult result = results.get(i);
            InstructionTemplate template = subjects.get(i).plainest();
            boolean isLatency = request.mode() == Benchmark.Mode.LATENCY;
            OpcodeSummary summary = OpcodeSummary.of(result.paths(), result.throughputs(), result.findings());
            Optional<PathLatency> path = isLatency ? Optional.ofNullable(summary.latencyPath()) : Optional.empty();
            Optional<Trial> trial = isLatency ? path.map(PathLatency::trial) : Optional.of(rates.get(i));
            answers.add(trial.map(found -> {
                BenchmarkCode code = requireNonNull(
                                byExperiment.get(found.source().orElseThrow().name()))
                        .of(template.opcode());
                String strategy = path.map(chain -> Benchmark.SLOWEST_PATH + " "
                                + chain.from().name() + " to " + chain.to().name() + "; any helper's cost is taken out")
                        .orElse("instruction is parallel, repeating independent copies");
                List<String> instruction = instruction(code, template, result);
                return answer(
                        record().key(instruction, config(template, instruction.getFirst()))
                                .variant(template.variant()),
                        counted.map(all -> all.get(index)).orElseGet(() -> figures.cycles(found, 1)),
                        strategy,
                        code);
            }));
        }
        return answers;
    }

    /** Scripts and clusters take the config as part of the key, so it has only what llvm-exegesis puts there. */
    private static String config(InstructionTemplate template, String instruction) {
        Matcher address = ADDRESS.matcher(instruction);
        if (address.matches()) {
            return Long.parseUnsignedLong(address.group(4), 16) + "(%" + address.group(1) + ", %"
                    + address.group(3).replace("%noreg", "") + ", " + address.group(2) + ")";
        }
        return template.variant().startsWith("vtype") ? template.variant() : "";
    }

    /** The first copy as it ran. A pseudo runs as other opcodes, and then its example stands. */
    private List<String> instruction(BenchmarkCode code, InstructionTemplate template, OpcodeResult result) {
        return code.pair().snippet().body().stream()
                .flatMap(piece -> piece instanceof Code.Op(Inst inst)
                                && inst.opcode() == template.opcode().id()
                        ? Stream.of(llvm.spell(inst))
                        : Stream.empty())
                .findFirst()
                .or(() -> Optional.ofNullable(result.instance()).map(OpcodeResult.Instance::operands))
                .map(List::of)
                .orElse(List.of(template.opcode().name()));
    }

    Answer snippet(UserSnippet source) {
        return lowest(request.unrollings().stream().map(unrolling -> snippet(source, unrolling)))
                .orElseThrow();
    }

    private Answer snippet(UserSnippet source, Unrolling unrolling) {
        List<BenchmarkCode> seen = new ArrayList<>();
        SnippetBenchmarker benchmarker =
                benchmarkers.snippets(runner(unrolling, seen::add), new McaPredictor(benchmarkers.llvm()));
        SnippetBenchmarker.Prepared prepared = benchmarker.prepare(source);
        SnippetBenchmarker.Measured measured = benchmarker.measure(prepared, effort());
        SnippetResult result = measured.result();
        List<Inst> insts = llvm.decode(prepared.routine().own()).stream()
                .map(Decoded::inst)
                .toList();
        Verdict verdict = uops.map(mode -> mode.snippet(insts, measured.trial()))
                .orElseGet(() -> figures.cycles(measured.trial(), Math.max(1, insts.size())));
        // After a fault other start values are tried, and it is the first try that is reported.
        BenchmarkCode code = result.status() == Status.FAULTED ? seen.getFirst() : seen.getLast();
        return answer(
                record().key(insts.stream().map(llvm::spell).toList(), "").memoryOf(result),
                verdict,
                result.status().isSuccess() ? String.join("; ", result.notes()) : "",
                code);
    }

    /** The record for a file with no instructions, which scripts use to see whether the tool works. */
    Benchmark emptySnippet() {
        return record().build(List.of(), "", "the snippet is empty, so there is nothing to measure");
    }

    private BenchmarkBuilder record() {
        return new BenchmarkBuilder(header, request.mode()).minInstructions(request.minInstructions());
    }

    private Answer answer(BenchmarkBuilder record, Verdict verdict, String strategy, BenchmarkCode code) {
        String info = Stream.of(strategy, verdict.info())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
        String assembled = request.phase() == ExegesisRequest.Phase.PREPARE_SNIPPET
                ? ""
                : code.excerpt().hex();
        return new Answer(
                record.registers(code.registerValues(
                                llvm.tables(), benchmarkers.platform().target().userCode()))
                        .assembled(assembled)
                        .build(verdict.measurements(), verdict.error(), info),
                code);
    }
}
