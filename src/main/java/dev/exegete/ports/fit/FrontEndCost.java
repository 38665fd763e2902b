package dev.exegete.ports.fit;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortUsage;
import dev.exegete.ports.experiments.Dispatch;
import dev.exegete.ports.experiments.OpcodeFacts;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What an instruction costs the front end.
 *
 * @param precise whether {@code slots} is known to within one
 */
record FrontEndCost(double slots, boolean precise, OptionalInt uops, boolean microcoded) {
    /** {@code counted} is what the reorder buffer showed, if anything. Microcode's slots are never taken for its uops. */
    static FrontEndCost of(OpcodeFacts opcode, Dispatch.Slots slots, @Nullable Integer counted) {
        double least = Math.max(slots.count() - PortHeuristics.SURELY * slots.error(), counted == null ? 0 : counted);
        boolean many = least > PortHeuristics.MICROCODE_SLOTS;
        OptionalInt whole = slots.whole();
        OptionalInt bySlots = many ? OptionalInt.empty() : whole;
        OptionalInt uops = counted == null ? bySlots : OptionalInt.of(counted);
        // A taken branch wastes the rest of its cycle without any microcode.
        boolean microcoded = many && opcode.shape() != OpcodeFacts.Shape.BRANCH && uops.orElse(2) > 1;
        double rounded = whole.isPresent() ? whole.getAsInt() : CycleEstimate.rounded(slots.count());
        double taken = microcoded ? Math.floor(slots.count() + PortHeuristics.SLOT_TOLERANCE) : rounded;
        return new FrontEndCost(taken, slots.error() <= 1, uops, microcoded);
    }

    PortUsage usage(InferredPorts ports, List<PortUsage.Interval> intervals) {
        List<String> notes = new ArrayList<>(ports.notes());
        if (uops.isEmpty()) {
            boolean uncounted = microcoded || !precise;
            notes.addFirst(uncounted ? "its uops could not be counted" : "no uops: it takes no whole number of slots");
        }
        Double known = uops.isPresent() ? Double.valueOf(uops.getAsInt()) : null;
        return new PortUsage(
                PortUsage.Source.INFERRED,
                known,
                precise ? slots : null,
                microcoded,
                ports.fit().map(Fit::uses).orElse(List.of()),
                ports.caveats(),
                intervals,
                List.copyOf(notes));
    }
}
