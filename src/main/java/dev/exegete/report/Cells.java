package dev.exegete.report;

import dev.exegete.results.Figure;
import dev.exegete.results.Header;
import dev.exegete.results.Labels;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How figures are written in a cell. What is unknown is empty. */
final class Cells {
    private Cells() {}

    /** For people: "3.00 +-0.01", or "<=11.00" for a bound. Output stays ASCII, so that no locale garbles it. */
    static String shown(@Nullable Figure figure) {
        if (figure == null) {
            return "";
        }
        if (figure.upperBound()) {
            return "<=" + Labels.cycles(figure.cycles());
        }
        double error = Math.max(figure.high() - figure.cycles(), figure.cycles() - figure.low());
        return Labels.cycles(figure.cycles()) + " +-" + Labels.cycles(Math.ceil(error * 100) / 100);
    }

    /** For programs: up to three decimals. */
    static String number(@Nullable Number number) {
        return number == null
                ? ""
                : BigDecimal.valueOf(Math.round(number.doubleValue() * 1000), 3)
                        .stripTrailingZeros()
                        .toPlainString();
    }

    static String cycles(@Nullable Figure figure) {
        return figure == null ? "" : number(figure.cycles());
    }

    /** The low end, the high end and the number of samples. */
    static List<String> range(@Nullable Figure figure) {
        return figure == null
                ? List.of("", "", "")
                : List.of(number(figure.low()), number(figure.high()), number(figure.samples()));
    }

    static String machine(Header header) {
        String where =
                header.cpu() == null ? header.triple() + ", not timed" : header.cpu() + ", clock " + header.clock();
        return where + "; model " + header.mcpu() + " of LLVM " + header.llvm();
    }
}
