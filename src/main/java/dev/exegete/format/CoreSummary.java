package dev.exegete.format;

import dev.exegete.scheduling.CoreFigure;
import java.util.List;
import java.util.stream.Stream;

/** What is known of a core as a whole, as a table. */
public final class CoreSummary {
    private CoreSummary() {}

    public static Rows of(List<CoreFigure> figures) {
        return Rows.of(
                List.of("core", "value", "from"),
                figures,
                figure -> Stream.of(List.of(figure.property().toString(), figure.spelling(), figure.evidence())));
    }
}
