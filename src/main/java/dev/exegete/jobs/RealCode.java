package dev.exegete.jobs;

import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.failure.BadInputException;
import dev.exegete.findings.Hardware;
import dev.exegete.findings.HostPrograms;
import dev.exegete.format.SpooledRun;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.measurement.Header;
import dev.exegete.modelgen.ModelBuilder;
import dev.exegete.prediction.Placed;
import dev.exegete.prediction.Predictor;
import dev.exegete.prediction.Predictors;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Finds the real code that hunks are tried on: blocks that were timed or, without any, blocks of some programs with the cycles that a
 * model of the sweep gives them.
 *
 * @param timed a RUN file of blocks from the sweep's CPU
 * @param programs those to take blocks from; without any, this machine's own
 */
public record RealCode(
        Function<Llvm, Optional<Target>> targets, Optional<Path> timed, List<Path> programs, Consumer<String> warn)
        implements Hardware.Finder {
    /** With less of real code measured, a model of the sweep is mostly LLVM's own, and says nothing against it. */
    private static final double LEAST_COVERAGE = 0.8;

    private static final int BLOCKS = 2000;

    @Override
    public Hardware find(ProcessorModel model, Inputs inputs, double coverage) {
        Optional<SpooledRun> sweep = inputs.runs().stream()
                .max(Comparator.comparingInt(run -> run.entries().size()));
        Optional<GeneratedModel> generated =
                sweep.filter(_ -> coverage >= LEAST_COVERAGE).flatMap(run -> modelOf(model, run));
        return of(model.llvm(), generated, sweep.map(SpooledRun::header));
    }

    @Override
    public Map<String, String> synonyms(Llvm llvm) {
        return targets.apply(llvm).map(target -> target.syntax().synonyms()).orElse(Map.of());
    }

    private Optional<GeneratedModel> modelOf(ProcessorModel base, SpooledRun sweep) {
        try {
            return Optional.of(ModelBuilder.of(base, sweep.header(), sweep.opcodes(), _ -> {})
                    .model());
        } catch (BadInputException e) {
            warn.accept("hunks are not tried on predicted blocks: " + e.getMessage());
            return Optional.empty();
        }
    }

    /** A third of the mathematics library is for long doubles, which few programs use, and whose time depends on their values. */
    private static boolean isTypical(Bytes code, Llvm llvm, Semantics semantics) {
        return Placed.in(code, llvm, Optional.of(semantics)).stream()
                .noneMatch(each -> semantics.of(each.bytes(), 0, Map.of()).is(Operation.Trait.SLOW_ON_SPECIAL_VALUES));
    }

    /** For a sweep whose model has been built. */
    Hardware.Finder knowing(GeneratedModel generated, Header sweep) {
        return (model, _, coverage) ->
                of(model.llvm(), Optional.of(generated).filter(_ -> coverage >= LEAST_COVERAGE), Optional.of(sweep));
    }

    private Hardware of(Llvm llvm, Optional<GeneratedModel> generated, Optional<Header> sweep) {
        List<CoreFigure> core = generated.map(GeneratedModel::core).orElse(List.of());
        Optional<Target> target = targets.apply(llvm);
        Optional<Semantics> semantics = target.map(Target::semantics);
        List<Hardware.Block> blocks = new ArrayList<>();
        BiConsumer<Bytes, Double> add = (code, cycles) -> {
            List<Inst> insts =
                    Placed.in(code, llvm, semantics).stream().map(Placed::inst).toList();
            if (!insts.isEmpty() && cycles > 0) {
                blocks.add(new Hardware.Block(insts, cycles));
            }
        };
        if (timed.isPresent()) {
            TimedBlocks.read(timed.get(), sweep, warn).forEach(block -> add.accept(block.code(), block.cycles()));
            return new Hardware(core, blocks, "timed blocks of " + timed.get().getFileName(), true);
        }
        if (generated.isEmpty() || target.isEmpty()) {
            return Hardware.UNKNOWN;
        }
        Predictor predictor = Predictors.of(llvm, new LoadedModel(generated.get(), llvm), semantics);
        new SampledBlocks(llvm, target.get().syntax(), predictor, 0)
                .drawn(
                        programs.isEmpty() ? HostPrograms.all() : programs,
                        BLOCKS,
                        code -> !programs.isEmpty()
                                || isTypical(code, llvm, target.get().semantics()))
                .forEach(block -> add.accept(block.code(), block.predicted()));
        String whose = programs.isEmpty() ? "common programs" : "the given programs";
        return new Hardware(
                core,
                blocks,
                "blocks of " + whose + ", which were not timed but predicted from the same measurements",
                false);
    }
}
