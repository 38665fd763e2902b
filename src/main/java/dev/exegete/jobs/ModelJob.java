package dev.exegete.jobs;

import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.failure.BadInputException;
import dev.exegete.findings.Analysis;
import dev.exegete.findings.Hardware;
import dev.exegete.findings.Patch;
import dev.exegete.format.Json;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFolder;
import dev.exegete.format.RunReader;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Host;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Header;
import dev.exegete.modelgen.BlockCheck;
import dev.exegete.modelgen.ModelBuilder;
import dev.exegete.modelgen.ModelTd;
import dev.exegete.page.CheckPage;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.semantics.Semantics;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Builds a model from a sweep into a folder, and checks it on measured blocks. */
public record ModelJob(Path bridge, Function<Llvm, Optional<Target>> targets, Consumer<String> warn) {

    /**
     * What to build.
     *
     * @param cpu the CPU whose model is the base, if not the sweep's
     * @param blocks a RUN file of blocks or snippets to check on
     * @param programs binaries whose blocks the patch is tried on, unless some are measured
     */
    public record Request(
            Path sweep, Path folder, boolean force, Optional<String> cpu, Optional<Path> blocks, List<Path> programs) {}

    public record Done(GeneratedModel model, Optional<BlockCheck> check) {}

    /** Refuses a folder that a model cannot be written to, or that has one unless that may be replaced. */
    static void checkFolder(Path folder, boolean force) {
        OutputFolder.check(folder, ModelFile.allIn(folder), force);
    }

    /** Nothing is written until all is built. */
    public Done run(Request request) {
        Path folder = request.folder();
        checkFolder(folder, request.force());
        ModelBuilder.Built built;
        Optional<BlockCheck> check;
        ModelTd whole;
        Map<String, String> patch;
        try (Spool spool = new Spool()) {
            SpooledRun sweep = RunReader.spool(request.sweep(), spool, warn);
            Subtarget subtarget = base(request, sweep.header());
            Optional<List<TimedBlocks.Block>> blocks =
                    request.blocks().map(file -> TimedBlocks.read(file, Optional.of(sweep.header()), warn));
            try (ProcessorModel base = ProcessorModel.open(bridge, subtarget)) {
                built = build(base, sweep, request.sweep());
                GeneratedModel model = built.model();
                whole = ModelTd.of(built, base.llvm(), request.programs());
                check = blocks.map(run -> check(base.llvm(), model, run));
                var options = Analysis.Options.usual(bridge).with(subtarget, Optional.empty(), request.programs());
                Hardware.Finder code = new RealCode(targets, request.blocks(), request.programs(), _ -> {})
                        .knowing(model, sweep.header());
                patch = new Analysis(base, new Inputs(List.of(sweep), List.of(), 0), options, code, _ -> {})
                        .patch(Patch.Selection.ALL)
                        .files();
            }
        }

        write(folder, built.model(), whole, patch, check);
        return new Done(built.model(), check);
    }

    private ModelBuilder.Built build(ProcessorModel base, SpooledRun sweep, Path file) {
        try {
            return ModelBuilder.of(base, sweep.header(), sweep.opcodes(), warn);
        } catch (BadInputException e) {
            throw e.at(file.toString());
        }
    }

    private static Subtarget base(Request request, Header header) {
        if (header.holdsProfile()) {
            throw new BadInputException(request.sweep() + " is a profile; a model is built from a sweep");
        }
        if (header.holdsSnippets()) {
            throw new BadInputException(request.sweep()
                    + " holds snippets or blocks; a model is built from a sweep, and --check takes those");
        }
        if (request.cpu().isEmpty() && Host.UNRECOGNISED.equals(header.mcpu())) {
            throw new BadInputException(
                    "LLVM did not recognise the CPU that the sweep is from; name the nearest that it models with --mcpu");
        }
        return new Subtarget(header.triple(), request.cpu().orElse(header.mcpu()), header.mattr());
    }

    private BlockCheck check(Llvm llvm, GeneratedModel model, List<TimedBlocks.Block> blocks) {
        Optional<Semantics> semantics = targets.apply(llvm).map(Target::semantics);
        Predictor stock = Predictors.stock(llvm, semantics);
        Predictor generated = Predictors.of(llvm, new LoadedModel(model, llvm), semantics);
        return new BlockCheck(blocks.stream()
                .map(block -> {
                    Prediction prediction = generated.predict(block.code());
                    return new BlockCheck.Block(
                            block.input(),
                            llvm.decode(block.code()).stream()
                                    .map(Decoded::text)
                                    .toList(),
                            block.cycles(),
                            stock.predict(block.code()).cycles(),
                            prediction.cycles(),
                            prediction.reasoning());
                })
                .toList());
    }

    /** An earlier model's page would be taken for this one's. */
    private static void write(
            Path folder, GeneratedModel model, ModelTd whole, Map<String, String> patch, Optional<BlockCheck> check) {
        Map<String, String> files = new HashMap<>(patch);
        files.put(ModelFile.WHOLE, whole.text());
        files.put(ModelFile.EVIDENCE, whole.evidence().csv());
        files.put(ModelFile.NAME, Json.of(model));
        files.put(
                ModelFile.PAGE,
                check.map(found -> CheckPage.of(model.measuredOn(), found)).orElse(""));
        OutputFolder.write(folder, files);
    }
}
