package dev.exegete.exegesis;

import dev.exegete.analysis.Point;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Disassembly;
import dev.exegete.scheduling.Resolution;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;

/** How llvm-exegesis's two reports write numbers, classes and code. */
final class PointSpelling {
    private final List<Disassembly> code;

    /** Disassembles each point's code, once for both reports. */
    public PointSpelling(ProcessorModel model, List<Point> points) {
        code = model.disassemble(points.stream()
                .map(point -> point.benchmark().assembledSnippet())
                .toList());
    }

    String code(int point, String separator) {
        Disassembly listing = code.get(point);
        String text = listing.text().replace("\n", separator);
        String before = text.isEmpty() ? "" : text + separator;
        return listing.whole() ? text : before + "[error decoding asm snippet]";
    }

    /** Two decimals, rounded as C's printf does. */
    static String number(double value) {
        return Double.isFinite(value)
                ? new BigDecimal(value).setScale(2, RoundingMode.HALF_EVEN).toPlainString()
                : String.valueOf(value);
    }

    static String className(Resolution resolution) {
        return Objects.requireNonNullElse(resolution.name(), String.valueOf(resolution.id()));
    }
}
