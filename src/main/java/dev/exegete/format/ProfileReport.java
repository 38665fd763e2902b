package dev.exegete.format;

import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Observation;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.ProgramResult;
import dev.exegete.measurement.Saving;
import dev.exegete.measurement.SourceLine;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** A profile for people. */
public final class ProfileReport {
    private static final int WIDTH = 100;

    /** Names and places are cut until the table fits, but to no fewer characters. */
    private static final int LEAST_NAME_WIDTH = 12;

    /** Loops and functions with a smaller share of the run are summed up. */
    private static final double LEAST_PERCENT = 1;

    private static final int MOST_LOOPS = 20;
    private static final int MOST_EXPLAINED = 8;
    private static final int MOST_FUNCTIONS = 8;

    /** So many loops are all shown, however small. */
    private static final int FEW = 3;

    private static final List<String> HEADING =
            List.of("#", "share", "own", "function", "where", "cycles", "best", "model", "cause", "saves");

    private ProfileReport() {}

    /** For a terminal. */
    public static void table(Profile profile, Consumer<String> out) {
        out.accept(wrapped("", "Profile of " + command(profile.program())));
        out.accept(wrapped("", totals(profile.program())));
        out.accept(wrapped("", split(profile)));
        List<LoopResult> shown = shown(profile.loops());
        Function<LoopResult, String> names = LoopReport.names(profile.loops());
        if (!shown.isEmpty()) {
            out.accept("\n" + fitted(profile, shown, names));
        }
        List<LoopResult> rest =
                profile.loops().stream().filter(loop -> !shown.contains(loop)).toList();
        if (!rest.isEmpty()) {
            out.accept(rest.size() + (rest.size() == 1 ? " other loop holds " : " other loops hold ")
                    + percent(rest.stream().mapToDouble(LoopResult::ownPercent).sum()) + ".\n");
        }
        boolean few = profile.loops().size() <= FEW;
        for (LoopResult loop : heaviest(shown, each -> few || each.ownPercent() >= LEAST_PERCENT, MOST_EXPLAINED)) {
            details(profile.loops().indexOf(loop) + 1, loop, names.apply(loop), out);
        }
        outside(profile).appended(out);
        out.accept("\n");
        profile.program().notes().forEach(note -> out.accept(wrapped("Note: ", note)));
        if (!shown.isEmpty()) {
            out.accept(wrapped("", legend(profile.header(), shown)));
        }
        out.accept(wrapped("", machine(profile.header())));
    }

    public static void markdown(Profile profile, Consumer<String> out) {
        out.accept(totals(profile.program()) + " " + split(profile) + "\n\n");
        if (!profile.loops().isEmpty()) {
            rows(profile, profile.loops(), LoopReport.names(profile.loops()), Integer.MAX_VALUE)
                    .markdown(out);
            out.accept("\n" + legend(profile.header(), profile.loops()) + "\n\n");
        }
        outside(profile).markdown(out);
        out.accept("\n" + machine(profile.header()) + "\n");
    }

    /** The program and its arguments, quoted as for a shell, and cut short after two lines. */
    public static String command(ProgramResult program) {
        String whole = program.command().stream()
                .map(word -> word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
        return StringUtils.abbreviate(whole, 2 * WIDTH);
    }

    private static String totals(ProgramResult program) {
        return seconds(program) + " of CPU time, " + sampling(program) + ".";
    }

    public static String seconds(ProgramResult program) {
        return String.format(Locale.ROOT, "%.3f s", program.cpuSeconds());
    }

    /** Such as "9,240 samples, cores at 3.20 GHz; exit status 1". */
    public static String sampling(ProgramResult program) {
        Double rate = program.cyclesPerSecond();
        return String.format(Locale.ROOT, "%,d samples", program.samples())
                + (rate == null ? "" : ", cores at " + Labels.cycles(rate / 1e9) + " GHz")
                + (program.exitStatus() == 0 ? "" : "; exit status " + program.exitStatus());
    }

    public static String machine(Header header) {
        return Cells.machine(header) + ".";
    }

    private static String split(Profile profile) {
        ProgramResult program = profile.program();
        double unlisted = profile.unlistedPercent();
        return percent(profile.loopsPercent()) + " in loops, " + percent(profile.outsideLoopsPercent())
                + " outside them, " + percent(program.kernelPercent()) + " in the kernel, "
                + percent(program.unexplainedPercent()) + " unexplained"
                + (unlisted < 0.05 ? "." : ", " + percent(unlisted) + " not listed.");
    }

    /** Those that do most work themselves are kept before the outer loops that only hold them. */
    private static List<LoopResult> shown(List<LoopResult> loops) {
        return heaviest(loops, loop -> loops.size() <= FEW || loop.percent() >= LEAST_PERCENT, MOST_LOOPS);
    }

    private static String fitted(Profile profile, List<LoopResult> shown, Function<LoopResult, String> names) {
        int width = WIDTH / 2;
        String table;
        do {
            table = rows(profile, shown, names, width).aligned();
            width--;
        } while (width >= LEAST_NAME_WIDTH && table.lines().anyMatch(line -> line.length() > WIDTH));
        return table;
    }

    private static List<LoopResult> heaviest(List<LoopResult> loops, Predicate<LoopResult> wanted, int most) {
        List<LoopResult> kept = loops.stream()
                .filter(wanted)
                .sorted(Comparator.comparingDouble(LoopResult::ownPercent).reversed())
                .limit(most)
                .toList();
        return loops.stream().filter(kept::contains).toList();
    }

    private static Rows rows(Profile profile, List<LoopResult> loops, Function<LoopResult, String> names, int width) {
        List<List<String>> cells = new ArrayList<>();
        boolean withFile = LoopText.inSeveralFiles(loops);
        for (LoopResult loop : loops) {
            OptionalDouble saved = Saving.percent(Saving.of(loop));
            String place = LoopText.where(loop, withFile);
            cells.add(List.of(
                    Integer.toString(profile.loops().indexOf(loop) + 1),
                    percent(loop.percent()),
                    percent(loop.ownPercent()),
                    StringUtils.abbreviateMiddle(names.apply(loop), "..", width),
                    StringUtils.abbreviateMiddle(place, "..", width),
                    LoopText.briefCycles(loop),
                    LoopText.bestCase(loop),
                    LoopText.predicted(loop),
                    BottleneckText.kind(loop).orElse(""),
                    saved.isPresent() ? percent(saved.getAsDouble()) : ""));
        }
        return new Rows(HEADING, cells).withoutEmptyColumns();
    }

    private static void details(int rank, LoopResult loop, String function, Consumer<String> out) {
        SourceLine source = loop.site().source();
        out.accept("\n"
                + wrapped(
                        rank + ". ",
                        function + (source == null ? "" : ", " + LoopReport.origin(source)) + " ("
                                + loop.site().place() + " in " + LoopText.file(loop) + "): "
                                + percent(loop.percent()) + " of the run"));
        BiConsumer<String, String> line = (lead, text) -> out.accept(text.isEmpty() ? "" : wrapped("   " + lead, text));
        line.accept("", figures(loop));
        Optional.ofNullable(loop.observed()).ifPresent(seen -> line.accept("", counts(seen)));
        line.accept("hot path: ", LoopText.hotPath(loop));
        String then = "";
        for (Saving saving : Saving.of(loop)) {
            line.accept("* ", then + BottleneckText.of(saving.cause()));
            line.accept(
                    "  ",
                    BottleneckText.saved(saving)
                            .map(saved -> "removing it " + saved)
                            .orElse(""));
            line.accept("  > ", BottleneckText.advice(saving.cause()));
            then = "then ";
        }
        Optional.ofNullable(loop.diagnosis())
                .map(Diagnosis::unexplained)
                .ifPresent(cycles -> line.accept("* ", BottleneckText.unexplained(cycles)));
        loop.iteration().notes().forEach(note -> line.accept("note: ", note));
    }

    private static String counts(Observation seen) {
        List<String> parts = new ArrayList<>();
        if (seen.iterations() != null) {
            parts.add("about " + LoopText.iterations(seen) + " iterations");
        }
        if (seen.trips() != null) {
            String trips = LoopText.trips(seen);
            parts.add("about " + trips + (trips.equals("1") ? " trip" : " trips") + " for each entry");
        }
        return String.join(", ", parts);
    }

    private static String figures(LoopResult loop) {
        String cycles = LoopText.cycles(loop);
        String doubt = loop.status() == Status.MEASURED ? "" : " (" + loop.status() + ")";
        String best = LoopText.bestCase(loop);
        String predicted = LoopText.predicted(loop);
        return (cycles.isEmpty() ? "not timed" : cycles + " cycles an iteration as it ran" + doubt)
                + (best.isEmpty() ? "" : "; best case " + best)
                + (predicted.isEmpty() ? "" : "; predicted " + predicted);
    }

    /** The functions that spend time outside loops, the most first. */
    public static List<ProgramResult.FunctionShare> outsideLoops(ProgramResult program) {
        return program.functions().stream()
                .filter(function -> function.outsideLoopsPercent() > 0)
                .sorted(Comparator.comparingDouble(ProgramResult.FunctionShare::outsideLoopsPercent)
                        .reversed())
                .toList();
    }

    public static String name(ProgramResult.FunctionShare function) {
        String demangled = function.demangled();
        String bare = demangled == null ? "" : ShortNames.bare(demangled);
        return bare.isEmpty() ? function.name() : bare;
    }

    private static Rows outside(Profile profile) {
        List<ProgramResult.FunctionShare> all = outsideLoops(profile.program());
        List<List<String>> cells = new ArrayList<>();
        double rest = 0;
        for (ProgramResult.FunctionShare function : all) {
            if (cells.size() < MOST_FUNCTIONS
                    && (all.size() <= FEW || function.outsideLoopsPercent() >= LEAST_PERCENT)) {
                cells.add(List.of(
                        percent(function.outsideLoopsPercent()),
                        StringUtils.abbreviate(name(function), WIDTH / 2),
                        LoopText.fileName(function.file())));
            } else {
                rest += function.outsideLoopsPercent();
            }
        }
        if (cells.size() < all.size()) {
            cells.add(List.of(percent(rest), "(" + (all.size() - cells.size()) + " smaller)", ""));
        }
        return new Rows(List.of("outside loops", "function", "file"), cells);
    }

    private static String legend(Header header, List<LoopResult> loops) {
        boolean doubts = loops.stream().anyMatch(LoopText::isDoubtful);
        return "Shares are of the run's CPU time. A loop's share, cycles and savings include its callees and inner loops;"
                + " own leaves out the inner loops. Cycles are for an iteration: as it ran"
                + (doubts ? " (? if unstable, or uncertain by over a quarter)" : "")
                + ", at best (its hot path alone, on warm data), and in the model (" + LimitText.predictor(header)
                + ").";
    }

    private static String percent(double percent) {
        return Labels.percent(percent / 100);
    }

    /** Later lines are indented as far as the lead reaches. */
    private static String wrapped(String lead, String text) {
        return lead + WordUtils.wrap(Rows.plain(text), WIDTH - lead.length(), "\n" + " ".repeat(lead.length()), false)
                + "\n";
    }
}
