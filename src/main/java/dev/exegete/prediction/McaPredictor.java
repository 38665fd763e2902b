package dev.exegete.prediction;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.ModelWire;
import dev.exegete.llvm.Simulation;
import dev.exegete.llvm.Step;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.semantics.Semantics;
import java.util.List;
import java.util.Optional;

/** Runs code through MCA's pipeline. Thread-safe. */
public final class McaPredictor implements Predictor {

    private record Own(McaSteps steps, ModelWire wire) {}

    private final Llvm llvm;
    private final Optional<Semantics> semantics;
    private final Optional<Own> own;
    private final McaLimits limits;

    /** On LLVM's own model, for code that has no prefixes. */
    public McaPredictor(Llvm llvm) {
        this(llvm, Optional.empty());
    }

    /** On LLVM's own model. */
    public McaPredictor(Llvm llvm, Optional<Semantics> semantics) {
        this.llvm = llvm;
        this.semantics = semantics;
        this.own = Optional.empty();
        this.limits = new McaLimits(llvm, Optional.empty());
    }

    public McaPredictor(Llvm llvm, LoadedModel model, Optional<Semantics> semantics) {
        this.llvm = llvm;
        this.semantics = semantics;
        this.own = Optional.of(new Own(new McaSteps(llvm, model, semantics), new ModelWire(model.model())));
        this.limits = new McaLimits(llvm, Optional.of(model));
    }

    @Override
    public boolean hasModel() {
        return own.isPresent() || llvm.modelWidth().isPresent();
    }

    @Override
    public Prediction predict(Bytes code) {
        if (!hasModel()) {
            return Prediction.none("LLVM has no scheduling model for " + llvm.cpu());
        }
        try {
            List<Placed> placed = Placed.in(code, llvm, semantics);
            if (placed.isEmpty()) {
                return Prediction.none("LLVM cannot decode all of it");
            }
            List<Integer> lengths = Simulation.lengths(placed.size());
            List<Step> steps = own.map(model -> model.steps().ofCode(placed)).orElse(List.of());
            Simulation simulation = llvm.simulate(
                    placed.stream().map(Placed::inst).toList(),
                    lengths,
                    Simulation.CALL_LATENCY,
                    own.map(model -> new ModelWire.Supplied(model.wire(), steps)));
            double cycles = Simulation.perPass(lengths, simulation.cycles());
            return new Prediction(
                    CycleEstimate.rounded(cycles),
                    limits.of(placed, simulation, steps, cycles).orElse(null),
                    List.of(),
                    List.of());
        } catch (LlvmException e) {
            return Prediction.none(e.reason());
        } catch (BadInputException e) {
            return Prediction.none(String.valueOf(e.getMessage()));
        }
    }
}
