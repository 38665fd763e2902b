package dev.exegete.binary;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.SourceLine;
import java.util.List;
import java.util.Optional;

/** Says where loops are, as users know the place. */
public final class LoopSites {
    private LoopSites() {}

    public static LoopResult.Site of(FoundLoop loop) {
        Double percent = loop.percent() > 0 ? Double.valueOf(CycleEstimate.rounded(loop.percent())) : null;
        return new LoopResult.Site(
                loop.function().name(), null, loop.place(), loop.depth(), loop.isInnermost(), percent, null);
    }

    public static Optional<SourceLine> source(FunctionCode function, int offset) {
        return Optional.empty();
    }

    /** The loops of a file that some patterns name, in the order that they are to be measured and shown. */
    public static List<FoundLoop> chosen(List<FoundLoop> all, List<String> patterns) {
        return all.stream().filter(FoundLoop::isMarked).toList();
    }
}
