package dev.exegete.prediction;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.ModelWire;
import dev.exegete.llvm.Simulation;
import dev.exegete.llvm.Step;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Limit;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs code through MCA's pipeline. Thread-safe. */
public final class McaPredictor implements Predictor {

    /** A chain that is no more than this many times the simulated cycles is within their rounding. */
    private static final double LONGER = 1.01;

    private record Own(McaSteps steps, ModelWire wire) {}

    /** The ends of Arm's low-overhead loops, which a core leaves out once it has met them. */
    private static final Pattern LOOP_END = Pattern.compile("t2LE(Update)?|MVE_LETP");

    /** Thumb's IT, which some models lack altogether. */
    private static final String IF_THEN = "t2IT";

    /** What MCA takes for the latency of a result that the model says nothing of. */
    private static final int UNKNOWN_LATENCY = 100;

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
        return predict(code, Course.copies(Map.of()));
    }

    @Override
    public Prediction predict(Bytes code, Course course) {
        if (!hasModel()) {
            return Prediction.none("LLVM has no scheduling model for " + llvm.cpu());
        }
        try {
            List<Placed> all = Placed.in(code, llvm, semantics);
            if (all.isEmpty()) {
                return Prediction.none("LLVM cannot decode all of it");
            }
            List<Placed> placed = all.stream().filter(each -> !isFree(each)).toList();
            if (placed.isEmpty()) {
                return Prediction.none("LLVM's model has no cost for it");
            }
            List<Integer> lengths = Simulation.lengths(placed.size());
            List<Step> steps = own.map(model -> model.steps().ofCode(placed)).orElse(List.of());
            Simulation simulation = llvm.simulate(
                    placed.stream().map(Placed::inst).toList(),
                    lengths,
                    Simulation.CALL_LATENCY,
                    own.map(model -> new ModelWire.Supplied(model.wire(), steps)));
            double cycles = Simulation.perPass(lengths, simulation.cycles());
            var plain = new Prediction(
                    CycleEstimate.rounded(cycles),
                    limits.of(placed, simulation, steps, cycles).orElse(null),
                    List.of(),
                    notes(all, placed, simulation));
            IntUnaryOperator delay = store -> own.map(
                            model -> model.steps().delay(steps.get(store).behaviour()))
                    .orElse(0);
            return semantics
                    .filter(known -> own.isEmpty() || known.spareRegisters().isEmpty())
                    .flatMap(known -> new MemoryChains(known).longest(placed, course, simulation, delay))
                    .filter(chain -> chain.cycles() > LONGER * cycles)
                    .map(chain -> through(chain, placed, plain))
                    .orElse(plain);
        } catch (LlvmException e) {
            return Prediction.none(e.reason());
        } catch (BadInputException e) {
            return Prediction.none(String.valueOf(e.getMessage()));
        }
    }

    /** Whether it only steers other instructions, and the model has no cost for it. */
    private boolean isFree(Placed placed) {
        boolean endsLoop = LOOP_END.matcher(placed.opcode()).matches();
        return (endsLoop || placed.opcode().equals(IF_THEN))
                && llvm.schedule(List.of(placed.inst()))
                        .getFirst()
                        .filter(known -> !endsLoop || known.uops() > 0)
                        .isEmpty();
    }

    /** {@code code} is what was simulated of {@code all}. */
    private static List<String> notes(List<Placed> all, List<Placed> code, Simulation simulation) {
        List<String> notes = new ArrayList<>();
        Set<Integer> simulated = code.stream().map(Placed::offset).collect(Collectors.toSet());
        all.stream()
                .filter(each -> !simulated.contains(each.offset()))
                .map(each -> each.opcode().equals(IF_THEN)
                        ? "IT counts as free: the model has no cost for it, so llvm-mca refuses it"
                        : "the end of the low-overhead loop counts as free: the model has no cost for it, so llvm-mca"
                                + " refuses it or adds " + UNKNOWN_LATENCY + " cycles")
                .distinct()
                .forEach(notes::add);
        IntStream.range(0, code.size())
                .filter(at -> simulation.instructions().get(at).uops() == 0
                        && simulation.instructions().get(at).writes().stream()
                                .anyMatch(write -> write.latency() == UNKNOWN_LATENCY))
                .limit(1)
                .forEach(at -> notes.add("the prediction is a guess: the model has no cost for '"
                        + code.get(at).text() + "', and MCA takes " + UNKNOWN_LATENCY + " cycles"));
        return notes;
    }

    /** For code whose chain through memory takes longer than the simulation did. */
    private Prediction through(CriticalChain chain, List<Placed> code, Prediction plain) {
        CriticalChain.Link link = chain.stored().getFirst();
        String dependence = "'" + code.get(link.to()).text() + "' loads what '"
                + code.get(link.from()).text() + "' stored";
        double cycles = CycleEstimate.rounded(chain.cycles());
        List<String> notes = new ArrayList<>(plain.notes());
        if (semantics.orElseThrow().mayRenameMemory()) {
            String note = dependence + ", which the prediction leaves out as llvm-mca does; if that takes as long as"
                    + " any load, it is " + Labels.cycles(cycles) + " cycles";
            notes.add(note);
            return new Prediction(plain.cycles(), plain.limit(), List.of(), notes);
        }
        String note = dependence + "; llvm-mca leaves that out, and gives "
                + Labels.cycles(requireNonNull(plain.cycles())) + " cycles";
        if (own.isEmpty()) {
            notes.add(note);
        }
        return new Prediction(
                cycles,
                new Limit(
                        Limit.Kind.MEMORY_DEPENDENCE,
                        McaLimits.offsets(code, new TreeSet<>(chain.instructions())),
                        null),
                List.of(),
                notes);
    }
}
