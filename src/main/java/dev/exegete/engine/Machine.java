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
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.ModelFile;
import dev.exegete.harness.Program;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.jobs.BlocksJob;
import dev.exegete.jobs.CalibrateJob;
import dev.exegete.jobs.CheckupJob;
import dev.exegete.jobs.DoctorJob;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.jobs.MachineSteps;
import dev.exegete.jobs.MeasureJob;
import dev.exegete.jobs.PortsJob;
import dev.exegete.jobs.ProfileJob;
import dev.exegete.jobs.SnippetJob;
import dev.exegete.jobs.SweepJob;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.loops.LoopBenchmarker;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.microarch.CoreBenchmark;
import dev.exegete.ports.PortFinder;
import dev.exegete.ports.PortMapFile;
import dev.exegete.ports.experiments.PortCounters;
import dev.exegete.ports.experiments.PortExperiments;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.run.Runner;
import dev.exegete.sampling.CalibrationFile;
import dev.exegete.sampling.CoreWidth;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Sampler;
import dev.exegete.sampling.WallClock;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.semantics.Semantics;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A machine to measure on: LLVM, a target, and a way to run programs. The one place where the parts are joined. */
public final class Machine implements AutoCloseable {
    private record NamedModel(String folder, GeneratedModel model) {}

    private final Settings settings;
    private final Placement place;
    private final Headers headers;
    private final Predictor predictor;
    private final Llvm llvm;
    private final Optional<Target> target;
    private final Assembler assembler;
    private final Sampler sampler;
    private @Nullable CounterSelection counters;

    private Machine(Settings settings, Runner runner, Llvm llvm, Optional<NamedModel> model) {
        this.settings = settings;
        this.llvm = llvm;
        this.place = Placement.of(settings, llvm, runner);
        this.headers = new Headers(place, () -> runner(_ -> {}).clock(), model.map(NamedModel::folder));
        this.assembler = new Assembler(llvm);
        this.target = Targets.of(llvm, place.features(), settings.generation());
        Optional<Semantics> semantics = target.map(Target::semantics);
        this.predictor = model.map(own -> Predictors.of(llvm, new LoadedModel(own.model(), llvm), semantics))
                .orElseGet(() -> Predictors.stock(llvm, semantics));
        this.sampler = new Sampler(
                new CoreWidth(place.widthPrior(), calibrationFile()),
                place.cpus(),
                target.filter(known -> known.frames().hasOneCycleReference()).isPresent(),
                WallClock.SYSTEM);
    }

    /** Starts, in the background, slow preparations that do not depend on any setting. */
    public static void preload() {
        Thread.ofPlatform().daemon().name("preload").start(Targets::preload);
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

    /** What the user should be told before any result. */
    public List<String> warnings() {
        return llvm.warnings();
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
        return new CounterProbe(platform(), place.ownCpu(), settings.counters());
    }

    private Platform platform() {
        return new Platform(target(), assembler, place.runner(), place.cpus(), sampler, place.level());
    }

    private Batches batches() {
        return Batches.forCores(place.cpus().size());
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
        return new Campaign(benchmarkers().opcodes(runner(observer)), effort, batches(), progress);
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
        return place.times() ? new CoreBenchmark(experiments(effort)).figures() : List.of();
    }

    private PortExperiments experiments(Effort effort) {
        return Models.experiments(llvm, target(), runner(_ -> {}), effort, settings.seed());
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
        // Where code can be neither run nor predicted, its loops can still be listed.
        boolean listsOnly = target.isEmpty() && !predictor.hasModel();
        return new LoopsJob.Site(
                listsOnly ? headers.of("loops", false) : userCodeHeader("loops"),
                listsOnly
                        ? new LoopResults(llvm, predictor, Optional.empty(), Optional.empty(), effort)
                        : loops(effort, observer),
                batches(),
                place.runner().cpus().caches(place.cpus().getFirst()),
                target.filter(known -> known.loopCode().isPresent() && predictsOnly())
                        .map(this::tracer));
    }

    private LoopBenchmarker tracer(Target known) {
        var nowhere = new Platform(known, assembler, place.runner(), place.cpus(), sampler, ExecutionLevel.ASSEMBLE);
        BenchmarkRunner idle = new Benchmarkers(llvm, nowhere, settings.seed()).untimed(CounterSelection.NONE);
        return new LoopBenchmarker(llvm, known, idle, idle);
    }

    public ProfileJob profileJob() {
        ProgramCode code = target.flatMap(Target::programCode)
                .orElseThrow(() -> new EnvironmentException("programs are profiled on x86-64 and AArch64, and this is "
                        + llvm.tables().architecture() + "; 'exegete loops' reads a binary's loops"));
        if (predictsOnly()) {
            throw new BadInputException("a program runs on this machine, so the model must be for this CPU");
        }
        return new ProfileJob(header("profile"), code, loops(Effort.BULK, _ -> {}), place.times());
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
                userCodeHeader("blocks"), llvm, predictor, syntax(), snippets(observer), batches(), effort);
    }

    public PortsJob portsJob(Effort effort, Progress progress) {
        return new PortsJob(
                header("ports"),
                catalog(),
                portFinder(effort, progress, _ -> {}),
                batches(),
                progress,
                settings.seed());
    }

    /** The observer is not shown the programs that learn the map. */
    public PortFinder portFinder(Effort effort, Progress progress, Consumer<Program> observer) {
        if (!place.times()) {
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
                batches(),
                progress);
    }

    /** {@code report} is given the summary of each stage. */
    public CalibrateJob calibrateJob(Effort effort, Progress progress, Consumer<String> say, Consumer<String> report) {
        if (!place.times() || predictsOnly()) {
            throw new BadInputException("a model is made from timings, and code for " + llvm.cpu() + " on "
                    + llvm.tables().triple()
                    + " is not timed here; run this on the machine itself, or with --runner 'ssh NAME'");
        }
        if (!predictor.hasModel()) {
            throw new BadInputException("LLVM has no scheduling model of this CPU to fill in what is not measured;"
                    + " name the nearest that it models with --mcpu");
        }
        return new CalibrateJob(
                new MachineSteps(
                        sweepJob(effort, progress),
                        portsJob(effort, progress),
                        blocksJob(effort, _ -> {}),
                        Models.modelJob(settings.bridge(), say),
                        progress,
                        report),
                say);
    }

    public DoctorJob doctorJob() {
        if (!place.times()) {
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
                llvm,
                calibrationFile().path());
    }

    public CheckupJob checkupJob(Effort effort) {
        if (place.level() == ExecutionLevel.ASSEMBLE) {
            throw new BadInputException("code for " + llvm.tables().triple()
                    + " does not run here; name its machine with --runner 'ssh NAME'");
        }
        return new CheckupJob(
                header("checkup"),
                place.features(),
                platform(),
                runner(_ -> {}),
                counters(),
                runner -> Models.experiments(llvm, target(), runner, effort, settings.seed()));
    }

    private boolean predictsOnly() {
        return place.predictsOnly(predictor.hasModel());
    }

    /** The share of all rounds so far in which no other thread shared the core; empty if nothing was timed. */
    public OptionalDouble quietShare() {
        return sampler.quietShare();
    }

    public Syntax syntax() {
        return target.map(Target::syntax).orElseGet(() -> Targets.syntax(llvm));
    }

    /** The header for results on opcodes. */
    public Header header(String command) {
        return headers.of(command, place.times());
    }

    private Header userCodeHeader(String command) {
        return headers.of(command, place.times() && !predictsOnly());
    }

    public static String version() {
        return Objects.requireNonNullElse(Machine.class.getPackage().getImplementationVersion(), "unreleased");
    }

    private CalibrationFile calibrationFile() {
        return new CalibrationFile(settings.cache(), place.signature());
    }

    @Override
    public void close() {
        place.runner().close();
        llvm.close();
    }
}
