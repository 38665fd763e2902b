package dev.exegete.engine;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Benchmarkers;
import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.CounterProbe;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.benchmark.ExecutionLevel;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.Platform;
import dev.exegete.benchmark.Progress;
import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.code.Assembler;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.ModelFile;
import dev.exegete.harness.Program;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.Effects;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.jobs.BlocksJob;
import dev.exegete.jobs.DoctorJob;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.jobs.MeasureJob;
import dev.exegete.jobs.PortsJob;
import dev.exegete.jobs.SnippetJob;
import dev.exegete.jobs.SweepJob;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Subtarget;
import dev.exegete.loops.LoopBenchmarker;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.microarch.CoreSurvey;
import dev.exegete.ports.PortCounters;
import dev.exegete.ports.PortExperiments;
import dev.exegete.ports.PortFinder;
import dev.exegete.ports.PortMapFile;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.prediction.Predictor;
import dev.exegete.run.Cpus;
import dev.exegete.run.Runner;
import dev.exegete.sampling.CalibrationFile;
import dev.exegete.sampling.CoreWidth;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Sampler;
import dev.exegete.sampling.WallClock;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A machine to measure on: LLVM, a target, and a way to run programs. The one place where the parts are joined. */
public final class Machine implements AutoCloseable {
    private record NamedModel(String folder, GeneratedModel model) {}

    private final Settings settings;
    private final Optional<String> modelFolder;
    private final Predictor predictor;
    private final Llvm llvm;
    private final Optional<Target> target;
    private final Assembler assembler;
    private final Runner runner;
    private final List<Integer> cpus;
    private final String signature;
    private final ExecutionLevel level;

    /** Whether programs run on a CPU of this machine's kind, which LLVM has detected. */
    private final boolean likeHost;

    private final Sampler sampler;
    private @Nullable CounterSelection counters;

    private Machine(Settings settings, Runner runner, Llvm llvm, Optional<NamedModel> model) {
        this.settings = settings;
        this.llvm = llvm;
        this.runner = runner;
        this.cpus = cpus(runner.cpus(), settings.pin());
        this.assembler = new Assembler(llvm);
        this.signature = runner.cpus().signature(cpus.getFirst());
        this.likeHost = runner.isDirect()
                || signature.equals(Cpus.LOCAL.signature(Cpus.LOCAL.alike().getFirst()));
        if (runner.isBare()) {
            runner.remoteArchitecture().ifPresent(this::checkRemote);
        }
        ExecutionLevel possible = settings.generation().neverRun()
                ? ExecutionLevel.ASSEMBLE
                : !runner.isBare()
                        ? ExecutionLevel.EXECUTE
                        : llvm.isNative() || !runner.isDirect() ? ExecutionLevel.TIME : ExecutionLevel.ASSEMBLE;
        this.level = Collections.min(List.of(possible, settings.farthest()));
        this.target = Targets.of(llvm, features(possible), settings.generation());
        this.modelFolder = model.map(NamedModel::folder);
        Optional<Effects> effects = target.flatMap(Target::effects);
        this.predictor = model.map(own -> new McaPredictor(llvm, new LoadedModel(own.model(), llvm), effects))
                .orElseGet(() -> new McaPredictor(llvm));
        // Another CPU's model says nothing about the width of this one.
        OptionalInt modelWidth = llvm.cpu().equals(ownCpu()) ? llvm.modelWidth() : OptionalInt.empty();
        this.sampler = new Sampler(
                new CoreWidth(
                        new CoreWidth.Prior(runner.cpus().mayBeShared(cpus.getFirst()), modelWidth), calibrationFile()),
                cpus,
                target.filter(known -> known.frames().hasOneCycleReference()).isPresent(),
                WallClock.SYSTEM);
    }

    /** Starts, in the background, slow preparations that do not depend on any setting. */
    public static void preload() {
        Thread.ofPlatform().daemon().name("preload").start(Targets::preload);
    }

    public static Machine open(Settings settings) {
        return open(settings, Optional.empty());
    }

    /** With a generated model's folder, users' code is predicted by that. One of another instruction set also names the machine. */
    public static Machine open(Settings settings, Optional<Path> folder) {
        Optional<NamedModel> model = folder.map(path -> new NamedModel(path.toString(), ModelFile.read(path)));
        Llvm llvm = Llvm.open(
                settings.bridge(),
                settings.subtarget(),
                settings.runner().isEmpty() && !settings.generation().neverRun());
        if (model.isPresent()
                && settings.subtarget().triple() == null
                && !LoadedModel.isFor(model.get().model(), llvm)) {
            llvm.close();
            return open(settings.with(LoadedModel.subtarget(model.get().model())), folder);
        }
        Runner runner = null;
        try {
            runner = new Runner(settings.runner());
            return new Machine(settings, runner, llvm, model);
        } catch (RuntimeException e) {
            if (runner != null) {
                runner.close();
            }
            llvm.close();
            throw e;
        }
    }

    private static List<Integer> cpus(Cpus all, OptionalInt pin) {
        if (pin.isPresent() && !all.allowed().contains(pin.getAsInt())) {
            throw new BadInputException(
                    "cannot pin to CPU " + pin.getAsInt() + "; this process may use " + all.allowed());
        }
        List<Integer> cpus =
                new ArrayList<>(pin.isPresent() ? List.of(pin.getAsInt()) : all.oneOfEachCore(all.alike()));
        // Shards that start together on one machine begin on different CPUs.
        Collections.rotate(cpus, (int) (ProcessHandle.current().pid() % cpus.size()));
        return List.copyOf(cpus);
    }

    /** Code for another instruction set might run there all the same, under an emulator that the kernel starts. */
    private void checkRemote(String architecture) {
        if (!Runner.runs(architecture, llvm.tables().architecture())) {
            throw new BadInputException("the machine behind ssh is " + architecture + ", and the code is for "
                    + llvm.tables().architecture() + "; pass its --mtriple and --mcpu");
        }
        if (!likeHost
                && (settings.subtarget().cpu() == null
                        || "native".equals(settings.subtarget().cpu()))) {
            throw new BadInputException("the machine behind ssh has another CPU ("
                    + runner.cpus().name(cpus.getFirst()) + "); pass LLVM's name for it as --mcpu");
        }
    }

    /** What may run: on this kind of CPU, whatever it has, whichever model is asked for; elsewhere, what the model has. */
    private Set<String> features(ExecutionLevel possible) {
        if (possible != ExecutionLevel.TIME || !likeHost) {
            return llvm.tables().enabledFeatures();
        }
        Set<String> features = llvm.host().presentFeatures();
        settings.subtarget().attributes().stream()
                .filter(attribute -> attribute.startsWith("-"))
                .forEach(off -> features.remove(off.substring(1)));
        return features;
    }

    /** LLVM's name for the CPU that runs the code, which need not be the one whose model is used. */
    private String ownCpu() {
        return likeHost ? llvm.host().cpu() : llvm.cpu();
    }

    public Llvm llvm() {
        return llvm;
    }

    /** The roles for the instruction set, which everything but a prediction needs. */
    public Target target() {
        return target.orElseThrow(() -> new BadInputException(
                "Exegete cannot generate code for " + llvm.tables().architecture() + "; it can for " + Targets.NAMES));
    }

    /** The counters that were asked for, checked against the kernel on the first call. */
    public synchronized CounterSelection counters() {
        if (counters == null) {
            counters = probe().select();
        }
        return counters;
    }

    private CounterProbe probe() {
        return new CounterProbe(platform(), ownCpu(), settings.counters());
    }

    private Platform platform() {
        return new Platform(target(), assembler, runner, cpus, sampler, level);
    }

    public OpcodeCatalog catalog() {
        return new OpcodeCatalog(llvm, target());
    }

    public Benchmarkers benchmarkers() {
        return new Benchmarkers(llvm, platform(), settings.seed());
    }

    /** Empty unless the CPU's events for uops are known, and the kernel counts them. */
    public Optional<PortCounters> portCounters() {
        return PortCounters.of(probe(), counters(), benchmarkers());
    }

    private BenchmarkRunner runner(Consumer<Program> observer) {
        return benchmarkers().runner(counters(), Unrolling.NORMAL, observer);
    }

    private Campaign campaign(Effort effort, Progress progress, Consumer<Program> observer) {
        return new Campaign(
                benchmarkers().opcodes(runner(observer)), effort, platform().batches(), progress);
    }

    private Optional<SnippetBenchmarker> snippets(Consumer<Program> observer) {
        return predictsOnly() ? Optional.empty() : Optional.of(benchmarkers().snippets(runner(observer), predictor));
    }

    /** Here and below, {@code observer} is shown each program before it runs. */
    public MeasureJob measureJob(Effort effort, Progress progress, Consumer<Program> observer) {
        return new MeasureJob(header("measure"), catalog(), campaign(effort, progress, observer));
    }

    public SweepJob sweepJob(Effort effort, Progress progress) {
        return new SweepJob(header("sweep"), catalog(), campaign(effort, progress, _ -> {}), () -> core(effort));
    }

    /** Measures the core as a whole, if code is timed here. */
    public List<CoreFigure> core(Effort effort) {
        return level == ExecutionLevel.TIME ? new CoreSurvey(experiments(effort)).figures() : List.of();
    }

    private PortExperiments experiments(Effort effort) {
        return new PortExperiments(
                catalog(),
                target(),
                new Resources(llvm.scheduling().resources()),
                runner(_ -> {}),
                effort,
                settings.seed());
    }

    public SnippetJob snippetJob(Effort effort, Consumer<Program> observer) {
        return new SnippetJob(
                userCodeHeader("snippet"),
                llvm,
                predictor,
                syntax(),
                snippets(observer),
                loops(effort, observer),
                effort);
    }

    LoopsJob.Site loopSite(Effort effort, Consumer<Program> observer) {
        return new LoopsJob.Site(
                userCodeHeader("loops"),
                loops(effort, observer),
                Batches.forCores(cpus.size()),
                runner.cpus().caches(cpus.getFirst()));
    }

    private LoopResults loops(Effort effort, Consumer<Program> observer) {
        Optional<SnippetBenchmarker> snippets = snippets(observer);
        return new LoopResults(
                llvm,
                predictor,
                snippets.flatMap(_ -> target().loopCode())
                        .map(_ -> new LoopBenchmarker(
                                llvm, target(), benchmarkers().untimed(counters()), runner(observer))),
                snippets,
                effort);
    }

    public BlocksJob blocksJob(Effort effort, Consumer<Program> observer) {
        return new BlocksJob(
                userCodeHeader("blocks"),
                llvm,
                predictor,
                syntax(),
                snippets(observer),
                platform().batches(),
                effort);
    }

    public PortsJob portsJob(Effort effort, Progress progress) {
        return new PortsJob(
                header("ports"),
                catalog(),
                portFinder(effort, progress, _ -> {}),
                platform().batches(),
                progress,
                settings.seed());
    }

    /** The observer is not shown the programs that learn the map. */
    public PortFinder portFinder(Effort effort, Progress progress, Consumer<Program> observer) {
        if (level != ExecutionLevel.TIME) {
            throw new BadInputException("ports are inferred from timing, and code for "
                    + llvm.tables().triple()
                    + " is not timed here; run this on the machine itself, without an emulator");
        }
        return new PortFinder(
                experiments(effort),
                campaign(effort, progress, _ -> {}),
                runner(observer),
                new PortMapFile(settings.cache(), header("ports")),
                portCounters(),
                platform().batches(),
                progress);
    }

    public DoctorJob doctorJob() {
        if (level != ExecutionLevel.TIME) {
            throw new BadInputException(
                    "the doctor examines real machines: this one, or one behind --runner 'ssh NAME'");
        }
        return new DoctorJob(
                header("doctor"),
                platform(),
                runner(_ -> {}),
                new DoctorJob.Counting(
                        counters(),
                        probe().cycleCounterProblem(),
                        portCounters().isPresent()),
                llvm.modelWidth().isPresent(),
                calibrationFile().path());
    }

    /**
     * Whether users' code is only predicted: when the triple and CPU of another machine are given, and no runner.
     *
     * @throws BadInputException if it is, and LLVM has no model to predict with
     */
    private boolean predictsOnly() {
        Subtarget asked = settings.subtarget();
        boolean another = !llvm.isNative()
                || (asked.triple() != null && !llvm.cpu().equals(llvm.host().cpu()));
        if (another && runner.isDirect() && !predictor.hasModel()) {
            throw new BadInputException("LLVM has no scheduling model for " + llvm.cpu() + " on "
                    + llvm.tables().triple() + "; name a CPU that it models with --mcpu");
        }
        return another && runner.isDirect();
    }

    /** The share of all rounds so far in which no other thread shared the core; empty if nothing was timed. */
    public OptionalDouble quietShare() {
        return sampler.quietShare();
    }

    public Syntax syntax() {
        return target.map(Target::syntax).orElse(Syntax.SINGLE);
    }

    /** The header for results on opcodes. */
    public Header header(String command) {
        return header(command, level == ExecutionLevel.TIME);
    }

    private Header userCodeHeader(String command) {
        return header(command, level == ExecutionLevel.TIME && !predictsOnly());
    }

    private Header header(String command, boolean timed) {
        return new Header(
                Header.FORMAT,
                command,
                version(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                timed ? runner.cpus().name(cpus.getFirst()) : null,
                timed ? signature : null,
                llvm.cpu(),
                llvm.tables().triple(),
                settings.subtarget().attributes(),
                runner.cpus().kernel(),
                llvm.host().llvmVersion(),
                timed ? runner(_ -> {}).clock() : Header.NO_CLOCK,
                settings.seed(),
                List.of(),
                null,
                null,
                List.of(),
                modelFolder.orElse(null));
    }

    public static String version() {
        return Objects.requireNonNullElse(Machine.class.getPackage().getImplementationVersion(), "unreleased");
    }

    private CalibrationFile calibrationFile() {
        return new CalibrationFile(settings.cache(), signature);
    }

    @Override
    public void close() {
        runner.close();
        llvm.close();
    }
}
