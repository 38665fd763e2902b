package dev.exegete.ports;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What an instruction costs the front end.
 *
 * @param precise whether {@code slots} is known to within one
 */
record Cost(double slots, boolean precise, OptionalInt uops, boolean microcoded) {

    /** {@code counted} is what the reorder buffer showed, if anything. Microcode's slots are never taken for its uops. */
    static Cost of(Profile profile, Dispatch.Slots slots, @Nullable Integer counted) {
        boolean many = Math.max(slots.count() - 2 * slots.error(), counted == null ? 0 : counted)
                > PortHeuristics.MICROCODE_SLOTS;
        OptionalInt whole = slots.whole();
        OptionalInt uops = counted != null ? OptionalInt.of(counted) : many ? OptionalInt.empty() : whole;
        // A taken branch wastes the rest of its cycle without any microcode.
        boolean microcoded = many && profile.shape() != Profile.Shape.BRANCH && uops.orElse(2) > 1;
        return new Cost(
                microcoded
                        ? Math.floor(slots.count() + PortHeuristics.SLOT_TOLERANCE)
                        : whole.isPresent() ? whole.getAsInt() : CycleEstimate.rounded(slots.count()),
                slots.error() <= 1,
                uops,
                microcoded);
    }

    PortUsage usage(
            List<PortUsage.Use> uses,
            List<PortUsage.Caveat> caveats,
            List<PortUsage.Interval> intervals,
            List<String> portNotes) {
        List<String> notes = new ArrayList<>();
        if (uops.isEmpty()) {
            notes.add(
                    microcoded || !precise
                            ? "its uops could not be counted"
                            : "no uops: it takes no whole number of slots");
        }
        notes.addAll(portNotes);
        return new PortUsage(
                PortUsage.Source.INFERRED,
                uops.isPresent() ? Double.valueOf(uops.getAsInt()) : null,
                precise ? slots : null,
                microcoded,
                uses,
                caveats,
                intervals,
                List.copyOf(notes));
    }
}
