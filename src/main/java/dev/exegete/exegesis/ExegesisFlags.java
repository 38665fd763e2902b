package dev.exegete.exegesis;

import dev.exegete.benchmark.ExecutionLevel;
import dev.exegete.cli.MachineOptions;
import dev.exegete.cli.Reads;
import dev.exegete.cli.Writes;
import dev.exegete.counters.CounterOptions;
import dev.exegete.counters.Validation;
import dev.exegete.engine.Settings;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.FileKind;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.isa.Generation;
import dev.exegete.measurement.Labels;
import dev.exegete.sampling.Effort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** llvm-exegesis's flags for what to measure and how. */
final class ExegesisFlags {
    enum Execution {
        INPROCESS,
        SUBPROCESS;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    /** With start-up and the loops themselves, an answer for a few opcodes comes within five seconds. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    @Option(names = "--opcode-name", paramLabel = "A,B", description = "LLVM's names of the opcodes to measure.")
    String opcodeNames = "";

    @Option(names = "--opcode-index", paramLabel = "N", description = "An opcode by its number; -1 is all of them.")
    int opcodeIndex;

    @Option(names = "--snippets-file", paramLabel = "FILE", description = "A snippet to measure; - is stdin.")
    @Reads
    String snippetsFile = "";

    @Option(
            names = "--benchmark-phase",
            paramLabel = "PHASE",
            description = "Stop after ${COMPLETION-CANDIDATES} (default).")
    ExegesisRequest.Phase phase = ExegesisRequest.Phase.MEASURE;

    @Option(
            names = "--repetition-mode",
            paramLabel = "MODE",
            description = "${COMPLETION-CANDIDATES}; the first is the default.")
    ExegesisRequest.Repetition repetition = ExegesisRequest.Repetition.DUPLICATE;

    @Option(names = "--min-instructions", paramLabel = "N", description = "Instructions in a run (default: 10000).")
    int minInstructions = 10_000;

    @Option(
            names = "--loop-body-size",
            paramLabel = "N",
            description = "Unroll a loop to at least so many instructions.")
    int loopBodySize;

    @Option(
            names = "--max-configs-per-opcode",
            paramLabel = "N",
            description = "Measure up to so many variants (default: 1).")
    int maxConfigs = 1;

    @Option(
            names = "--benchmark-repeat-count",
            paramLabel = "N",
            description = "Quiet rounds to aggregate (default: 30).")
    int runs = 30;

    @Option(
            names = "--result-aggregation-mode",
            paramLabel = "MODE",
            description = "${COMPLETION-CANDIDATES}; the first is the default.")
    Aggregation aggregation = Aggregation.MIN;

    @Option(
            names = "--execution-mode",
            paramLabel = "MODE",
            description = "inprocess (default), or subprocess for memory annotations and pinning. Both are isolated.")
    Execution execution = Execution.INPROCESS;

    @Option(names = "--benchmark-process-cpu", paramLabel = "N", description = "Use only this CPU.")
    int processCpu = -1;

    @Option(
            names = "--use-dummy-perf-counters",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Run the code, and measure nothing.")
    boolean dummyCounters;

    @Option(
            names = "--validation-counter",
            paramLabel = "NAME",
            description = "Also count one of: ${COMPLETION-CANDIDATES}.")
    List<Validation> validation = new ArrayList<>();

    @Option(
            names = "--dump-object-to-disk",
            arity = "0..1",
            paramLabel = "FILE",
            description = "Save the measured code as an ELF file with the function foo.")
    @Nullable
    @Writes(FileKind.OBJECT)
    String objectFile;

    @Option(
            names = "--debug-only",
            split = ",",
            paramLabel = "WHAT",
            description = "preview-gen-assembly or print-gen-assembly: list the code on stderr.")
    List<String> debug = new ArrayList<>();

    @Option(
            names = "--ignore-invalid-sched-class",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Skip opcodes that the model has no class for.")
    boolean needsClass;

    @Option(
            names = "--measurements-print-progress",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Print progress on stderr.")
    boolean progress;

    @Option(names = "--random-generator-seed", paramLabel = "N", description = "The same as --seed.")
    @Nullable
    Long seed;

    @Option(
            names = "--x86-disable-upper-sse-registers",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Keep off XMM8 to XMM15.")
    boolean lowVectors;

    @Option(
            names = "--x86-asm-syntax",
            paramLabel = "SYNTAX",
            description = "Has no effect: a snippet's syntax is detected.")
    String syntax = "";

    @Option(
            names = "--riscv-vlmax-for-vl",
            arity = "0..1",
            paramLabel = "BOOL",
            description = "Run vector instructions at their greatest length only.")
    boolean longestVectors;

    @Option(
            names = "--riscv-enumerate-rounding-modes",
            arity = "0..1",
            paramLabel = "BOOL",
            fallbackValue = "true",
            description = "Make each rounding mode a variant (default: true).")
    boolean roundingModes = true;

    @Option(
            names = "--riscv-filter-config",
            paramLabel = "REGEX",
            description = "Keep only the vector variants whose config matches.")
    Pattern configFilter = Pattern.compile("");

    /** What is wrong with the flags themselves, if anything. */
    Optional<String> misuse() {
        if (Stream.of(!opcodeNames.isEmpty(), opcodeIndex != 0, !snippetsFile.isEmpty())
                        .filter(given -> given)
                        .count()
                != 1) {
            return Optional.of("please provide one and only one of 'opcode-index', 'opcode-name' or 'snippets-file'");
        }
        return Stream.of(
                        Map.entry("min-instructions", minInstructions),
                        Map.entry("benchmark-repeat-count", runs),
                        Map.entry("max-configs-per-opcode", maxConfigs))
                .filter(flag -> flag.getValue() <= 0)
                .map(flag -> "--" + flag.getKey() + " must be greater than zero")
                .findFirst();
    }

    ExegesisRequest request(Benchmark.Mode mode, MachineOptions machine) {
        boolean subprocess = execution == Execution.SUBPROCESS;
        if (subprocess && dummyCounters) {
            throw new BadInputException("Dummy perf counters are not supported in the subprocess execution mode.");
        }
        if (!subprocess && processCpu >= 0) {
            throw new BadInputException("The inprocess execution mode does not support benchmark core pinning.");
        }
        if (objectFile != null && phase.compareTo(ExegesisRequest.Phase.ASSEMBLE_MEASURED_CODE) < 0) {
            throw new BadInputException(
                    "--dump-object-to-disk needs --benchmark-phase=assemble-measured-code or later");
        }
        Effort usual = opcodeIndex < 0 ? Effort.BULK : Effort.CAREFUL.withBudget(PATIENCE);
        return new ExegesisRequest(
                mode,
                phase,
                repetition,
                minInstructions,
                loopBodySize,
                runs,
                aggregation,
                subprocess,
                machine.effort(new Effort(
                        Math.max(Math.ceilDiv(runs, 2), Effort.BULK.samples()),
                        usual.tight(),
                        usual.stopsEarly() && runs <= Effort.BULK.samples(),
                        usual.budget())));
    }

    /** Adds what these flags say about the machine to Exegete's own options. */
    Settings added(Settings own, ExegesisRequest.Phase last) {
        ExecutionLevel whenRun = dummyCounters ? ExecutionLevel.EXECUTE : ExecutionLevel.TIME;
        ExecutionLevel farthest = last == ExegesisRequest.Phase.MEASURE ? whenRun : ExecutionLevel.ASSEMBLE;
        boolean timed = farthest == ExecutionLevel.TIME;
        CounterOptions counters = own.counters();
        List<String> events = new ArrayList<>(counters.events());
        if (timed) {
            validation.forEach(counter -> events.add(counter.toString()));
        }
        long branchPeriod = timed ? counters.branchPeriod() : 0;
        return new Settings(
                own.bridge(),
                own.cache(),
                own.subtarget(),
                own.runner(),
                processCpu >= 0 ? OptionalInt.of(processCpu) : own.pin(),
                Objects.requireNonNullElse(seed, own.seed()),
                new Generation(longestVectors, roundingModes, lowVectors, farthest == ExecutionLevel.ASSEMBLE),
                new CounterOptions(counters.clock(), List.copyOf(events), counters.file(), branchPeriod),
                farthest);
    }
}
