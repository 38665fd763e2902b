package dev.exegete.jobs;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Analysis;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Json;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFile;
import dev.exegete.format.OutputFolder;
import dev.exegete.format.Rows;
import dev.exegete.format.RunReader;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Host;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.modelgen.BlockCheck;
import dev.exegete.modelgen.ModelBuilder;
import dev.exegete.modelgen.ModelTd;
import dev.exegete.page.CheckPage;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.semantics.Semantics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Builds a model from a sweep into a folder, and checks it on measured blocks. */
public record ModelJob(Path bridge, Function<Llvm, Optional<Semantics>> semantics, Consumer<String> warn) {

    /**
     * What to build.
     *
     * @param cpu the CPU whose model is the base, if not the sweep's
     * @param blocks a RUN file of blocks or snippets to check on
     * @param programs binaries whose opcodes order the patch
     */
    public record Request(
            Path sweep, Path folder, boolean force, Optional<String> cpu, Optional<Path> blocks, List<Path> programs) {}

    public record Done(GeneratedModel model, Optional<BlockCheck> check) {}

    /** Refuses a folder that a model cannot be written to, or that has one unless that may be replaced. */
    static void checkFolder(Path folder, boolean force) {
        OutputFolder.finish(folder);
        for (Path file : ModelFile.allIn(folder)) {
            if (!force && Files.exists(file)) {
                throw new BadInputException(file + " exists; pass --force to replace it");
            }
            OutputFile.checkWritable(file);
        }
    }

    /** Nothing is written until all is built. */
    public Done run(Request request) {
        Path folder = request.folder();
        checkFolder(folder, request.force());
        ModelBuilder.Built built;
        Optional<BlockCheck> check;
        ModelTd whole;
        String patch;
        try (Spool spool = new Spool()) {
            SpooledRun sweep = RunReader.spool(request.sweep(), spool, warn);
            Subtarget subtarget = base(request, sweep.header());
            Optional<SpooledRun> blocks = request.blocks().map(file -> blocks(file, spool, sweep.header()));
            try (ProcessorModel base = ProcessorModel.open(bridge, subtarget)) {
                built = build(base, sweep, request.sweep());
                GeneratedModel model = built.model();
                whole = ModelTd.of(built, base.llvm(), request.programs());
                check = blocks.map(run -> check(base.llvm(), model, run));
                patch = Analysis.patch(
                        base,
                        sweep,
                        Analysis.Options.usual(bridge).with(subtarget, Optional.empty(), request.programs()));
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

    private SpooledRun blocks(Path file, Spool spool, Header sweep) {
        SpooledRun run = RunReader.spool(file, spool, warn);
        if (!run.header().holdsSnippets()
                || run.header().holdsProfile()
                || run.snippets().stream().noneMatch(ModelJob::isMeasured)) {
            throw new BadInputException(file + " holds no measured blocks; 'exegete blocks FILE -o RUN' writes some");
        }
        if (!Objects.equals(run.header().cpuSignature(), sweep.cpuSignature())) {
            throw new BadInputException(file + " is from another CPU than the sweep ("
                    + run.header().cpuSignature() + ", not " + sweep.cpuSignature() + ")");
        }
        return run;
    }

    static boolean isMeasured(SnippetResult result) {
        return result.status() == Status.MEASURED
                && result.encoding() != null
                && result.cycles() != null
                && result.cycles().cycles() > 0;
    }

    /** A block's own bytes say where its data is; those that ran were linked anew. */
    private BlockCheck check(Llvm llvm, GeneratedModel model, SpooledRun run) {
        Predictor stock = Predictors.stock(llvm, semantics.apply(llvm));
        Predictor generated = Predictors.of(llvm, new LoadedModel(model, llvm), semantics.apply(llvm));
        return new BlockCheck(run.snippets().stream()
                .filter(ModelJob::isMeasured)
                .map(result -> {
                    Optional<Bytes> own =
                            result.line() == null ? Optional.empty() : ProcessorModel.bytes(result.input());
                    Bytes code = own.or(() -> ProcessorModel.bytes(requireNonNull(result.encoding())))
                            .orElseThrow(() ->
                                    new BadInputException("the code of " + Rows.plain(result.input()) + " is not hex"));
                    Prediction prediction = generated.predict(code);
                    return new BlockCheck.Block(
                            result.input(),
                            llvm.decode(code).stream().map(Decoded::text).toList(),
                            requireNonNull(result.cycles()).cycles(),
                            stock.predict(code).cycles(),
                            prediction.cycles(),
                            prediction.reasoning());
                })
                .toList());
    }

    /** An earlier model's page would be taken for this one's. */
    private static void write(
            Path folder, GeneratedModel model, ModelTd whole, String patch, Optional<BlockCheck> check) {
        String page =
                check.map(found -> CheckPage.of(model.measuredOn(), found)).orElse("");
        OutputFolder.change(folder, draft -> {
            Files.writeString(draft.resolve(ModelFile.WHOLE), whole.text());
            Files.writeString(draft.resolve(ModelFile.PATCH), patch);
            Files.writeString(
                    draft.resolve(ModelFile.EVIDENCE), whole.evidence().csv());
            Files.writeString(draft.resolve(ModelFile.NAME), Json.of(model));
            Files.writeString(draft.resolve(ModelFile.PAGE), page);
        });
    }
}
