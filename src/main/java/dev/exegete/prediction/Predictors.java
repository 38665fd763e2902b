package dev.exegete.prediction;

import static java.util.Objects.requireNonNull;

import dev.exegete.format.LimitText;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Doubt;
import dev.exegete.prediction.simulation.Simulator;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses who predicts some code, and adds to each prediction its instructions' text and what no model can know. */
public final class Predictors implements Predictor {
    /** LLVM's names for divisions, remainders and square roots, on every target. Estimates of a root take a fixed time. */
    private static final Pattern VARIABLE_TIME =
            Pattern.compile(".*(DIV|(?<!R)SQRT).*|V?REMU?W?(_V.)?|D?MOD[SU]?[DW]?");

    /** The same for calls of the kernel. */
    private static final Pattern SYSTEM = Pattern.compile("t?(SVC|HVC|SMC)|E(CALL|BREAK)|SYSCAL+");

    private final Llvm llvm;
    private final Optional<Semantics> semantics;
    private final Predictor usual;
    private final Optional<LoadedModel> model;
    private final Optional<Simulator> simulator;
    private final Map<Llvm, Predictor> bases = new ConcurrentHashMap<>();
    private final Map<Integer, Optional<Doubt.Kind>> byOpcode = new ConcurrentHashMap<>();
    private final Map<Integer, Boolean> transfers = new ConcurrentHashMap<>();

    private Predictors(Llvm llvm, Optional<Semantics> semantics, Predictor usual, Optional<LoadedModel> model) {
        this.llvm = llvm;
        this.semantics = semantics;
        this.usual = usual;
        this.model = model;
        this.simulator = model.flatMap(own -> semantics.flatMap(known -> Simulator.of(llvm, own, known)));
    }

    /** LLVM's own model, as llvm-mca predicts with it but for chains through memory. */
    public static Predictor stock(Llvm llvm, Optional<Semantics> semantics) {
        return new Predictors(llvm, semantics, new McaPredictor(llvm, semantics), Optional.empty());
    }

    /** A generated model. Code that none of its measurements bears on is left to its base, and what the simulator cannot follow to MCA. */
    public static Predictor of(Llvm llvm, LoadedModel model, Optional<Semantics> semantics) {
        return new Predictors(llvm, semantics, new McaPredictor(llvm, model, semantics), Optional.of(model));
    }

    @Override
    public boolean hasModel() {
        return usual.hasModel();
    }

    @Override
    public Prediction predict(Bytes code) {
        return predict(code, Course.copies(Map.of()));
    }

    @Override
    public Prediction predict(Bytes code, Course course) {
        List<Placed> placed;
        try {
            placed = Placed.in(code, llvm, semantics);
        } catch (LlvmException e) {
            return Prediction.none(e.reason());
        }
        Prediction bare = model.flatMap(own -> own.baseFor(placed.stream().flatMap(this::names)))
                .map(base -> bases.computeIfAbsent(base, _ -> new McaPredictor(base, semantics)))
                .map(base -> base.predict(code, course))
                .or(() -> simulator.flatMap(own -> own.predict(placed, course)))
                .orElseGet(() -> usual.predict(code, course));
        if (bare.cycles() == null || placed.isEmpty()) {
            return bare;
        }
        NavigableMap<Integer, String> listing = new TreeMap<>();
        Map<Integer, Doubt> doubts = new TreeMap<>();
        placed.forEach(each -> listing.put(each.offset(), each.text()));
        for (Doubt doubt : bare.doubts()) {
            int offset = requireNonNull(listing.floorKey(doubt.offset()));
            doubts.put(offset, new Doubt(doubt.kind(), offset));
        }
        placed.forEach(each ->
                doubt(each).ifPresent(kind -> doubts.put(each.offset(), new Doubt(kind, each.offset()))));
        List<String> notes = new ArrayList<>(bare.notes());
        doubts.values().stream()
                .collect(Collectors.toMap(Doubt::kind, Doubt::offset, (first, _) -> first, TreeMap::new))
                .forEach((kind, offset) -> notes.add(LimitText.doubt(kind, requireNonNull(listing.get(offset)))));
        return new Prediction(bare.cycles(), bare.limit(), List.copyOf(doubts.values()), notes, listing);
    }

    /** The opcodes that a sweep may know it as. */
    private Stream<String> names(Placed placed) {
        return Stream.concat(
                Stream.of(placed.opcode()),
                semantics.stream()
                        .filter(known -> known.of(placed.bytes(), 0, Map.of()).is(Operation.Trait.LOCKED))
                        .map(known -> known.locked(placed.opcode())));
    }

    private Optional<Doubt.Kind> doubt(Placed placed) {
        return semantics
                .flatMap(known -> known.doubt(placed.bytes()))
                .or(() -> byOpcode.computeIfAbsent(placed.inst().opcode(), _ -> named(placed.opcode())))
                .or(() -> isCall(placed) ? Optional.of(Doubt.Kind.CALL) : Optional.empty());
    }

    private static Optional<Doubt.Kind> named(String opcode) {
        if (SYSTEM.matcher(opcode).matches()) {
            return Optional.of(Doubt.Kind.SYSTEM);
        }
        return VARIABLE_TIME.matcher(opcode).matches() ? Optional.of(Doubt.Kind.VARIABLE_TIME) : Optional.empty();
    }

    private boolean isCall(Placed placed) {
        boolean leaves = transfers.computeIfAbsent(
                placed.inst().opcode(),
                id -> llvm.describe(List.of(id)).getFirst().is(Opcode.Trait.TRANSFERS_CONTROL));
        return leaves
                && llvm.binaries().scan(List.of(placed.bytes())).getFirst().branches().stream()
                        .anyMatch(branch -> branch.kind() == Branch.Kind.CALL);
    }
}
