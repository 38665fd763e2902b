package dev.exegete.changes;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Tolerance;
import dev.exegete.format.LoopReport;
import dev.exegete.format.ProfileReport;
import dev.exegete.format.Rows;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.ProgramResult;
import dev.exegete.measurement.Ratio;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two profiles of one workload: how the cost of the run, of its functions and of its loops has changed. */
public record ProfileChanges(Profile before, Profile after) {

    /** A range that spans more than this factor decides nothing of a ratio that is beyond the limit. */
    private static final double WIDE = 1.1;

    /** {@code diff} passes over what has a smaller share of both runs. */
    private static final double LEAST_PERCENT = 1;

    private static final String RUN = "the run";

    /** Cycles or else nanoseconds, with the range that the number of samples leaves. */
    public record Cost(double value, double low, double high) {}

    /** A cost is missing where a run has no sample of it. */
    public record Change(
            String name, @Nullable Cost before, @Nullable Cost after) {
        /** The errors of the two runs are independent, so they add as squares. */
        public Optional<Ratio> ratio() {
            if (before == null || after == null) {
                return Optional.empty();
            }
            double value = after.value / before.value;
            double down = Math.hypot(Math.log(after.value / after.low), Math.log(before.high / before.value));
            double up = Math.hypot(Math.log(after.high / after.value), Math.log(before.value / before.low));
            return Optional.of(new Ratio(value, value / Math.exp(down), value * Math.exp(up)));
        }
    }

    /** What a gate says: why it fails, and what it passes without being sure. */
    public record Ruling(List<String> objections, List<String> doubts) {}

    /** Whether costs are cycles. If a run has no clock rate, they are CPU time. */
    public boolean inCycles() {
        return hasRate(before.program()) && hasRate(after.program());
    }

    private static boolean hasRate(ProgramResult program) {
        Double rate = program.cyclesPerSecond();
        return rate != null && rate > 0;
    }

    /** Its CPU time comes from the kernel's accounts, so it has no sampling error. */
    public Change run() {
        return new Change(RUN, whole(before.program()), whole(after.program()));
    }

    /**
     * The functions that a name stands for, with their callees. If that is one in each run, they are compared even if a compiler
     * has given one the suffix of a clone.
     */
    public List<Change> functions(Predicate<ProgramResult.FunctionShare> named) {
        Map<String, ProgramResult.FunctionShare> earlier = bySymbol(before, named);
        Map<String, ProgramResult.FunctionShare> later = bySymbol(after, named);
        if (earlier.size() == 1 && later.size() == 1 && originals(earlier).equals(originals(later))) {
            return List.of(function(
                    earlier.values().iterator().next(),
                    later.values().iterator().next()));
        }
        return Stream.concat(earlier.keySet().stream(), later.keySet().stream())
                .distinct()
                .map(symbol -> function(earlier.get(symbol), later.get(symbol)))
                .toList();
    }

    private static List<String> originals(Map<String, ProgramResult.FunctionShare> functions) {
        return functions.values().stream()
                .map(function -> ProfileReport.name(function).replaceFirst("(?<=.)\\..*", ""))
                .toList();
    }

    private Change function(ProgramResult.@Nullable FunctionShare old, ProgramResult.@Nullable FunctionShare next) {
        return new Change(
                ProfileReport.name(Objects.requireNonNullElse(next, old)),
                old == null ? null : part(before.program(), old.percent()),
                next == null ? null : part(after.program(), next.percent()));
    }

    /** Two builds may be in files of different names, so functions of one name count as one. */
    private static Map<String, ProgramResult.FunctionShare> bySymbol(
            Profile profile, Predicate<ProgramResult.FunctionShare> named) {
        Map<String, ProgramResult.FunctionShare> found = new LinkedHashMap<>();
        profile.program().functions().stream()
                .filter(named)
                .forEach(function -> found.merge(
                        function.name(),
                        function,
                        (one, other) -> new ProgramResult.FunctionShare(
                                one.file(),
                                one.name(),
                                one.demangled(),
                                one.percent() + other.percent(),
                                one.ownPercent() + other.ownPercent(),
                                one.outsideLoopsPercent() + other.outsideLoopsPercent())));
        return found;
    }

    private @Nullable Cost whole(ProgramResult program) {
        double total = program.cpuSeconds() * (inCycles() ? requireNonNull(program.cyclesPerSecond()) : 1e9);
        return total > 0 ? new Cost(total, total, total) : null;
    }

    /** With Wilson's interval for a share of so many samples. */
    private @Nullable Cost part(ProgramResult program, double percent) {
        Cost whole = whole(program);
        double samples = (double) program.samples();
        if (whole == null || samples <= 0 || percent <= 0) {
            return null;
        }
        double share = Math.min(1, percent / 100);
        double pull = CycleEstimate.Z_95 * CycleEstimate.Z_95 / samples;
        double middle = (share + pull / 2) / (1 + pull);
        double reach = Math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
        return new Cost(whole.value * share, whole.value * (middle - reach), whole.value * (middle + reach));
    }

    /** What a reader must know before trusting any ratio. */
    public List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        if (!inCycles()) {
            caveats.add("a run has no clock rate, so CPU time is compared in place of cycles");
        }
        if (!arguments(before).equals(arguments(after))) {
            caveats.add(Rows.plain(
                    "the workload may differ: the earlier run was of " + ProfileReport.command(before.program())));
        }
        return caveats;
    }

    private static List<String> arguments(Profile profile) {
        return profile.program().command().stream().skip(1).toList();
    }

    /** Of a gate that allows each change to be slower by a share. */
    public Ruling ruling(List<Change> changes, double share) {
        int status = before.program().exitStatus();
        if (status != after.program().exitStatus()) {
            return new Ruling(
                    List.of("the runs cannot be compared: the baseline ended with status " + status
                            + ", and this one with " + after.program().exitStatus()),
                    List.of());
        }
        double limit = 1 + share;
        List<String> objections = new ArrayList<>();
        List<String> doubts = new ArrayList<>();
        for (Change change : changes) {
            String name = Rows.plain(change.name);
            Ratio ratio = change.ratio().orElse(null);
            if (ratio == null) {
                objections.add(name + " cannot be compared: " + (change.before == null ? "the baseline" : "this run")
                        + " has no sample of it");
            } else if (ratio.low() > limit) {
                objections.add(name + " is slower: its ratio is " + Labels.cycles(ratio.value()));
            } else if (ratio.high() > limit) {
                boolean fails = ratio.value() > limit && ratio.high() > WIDE * ratio.low();
                (fails ? objections : doubts)
                        .add(name + (fails ? " is undecided" : " passes, but may be slower") + ": its ratio is from "
                                + Labels.cycles(ratio.low()) + " to " + Labels.cycles(ratio.high())
                                + "; a longer workload gives more samples");
            }
        }
        return new Ruling(objections, doubts);
    }

    public Rows rows(List<Change> changes) {
        String unit = " (" + unit() + ")";
        return Rows.of(
                List.of("function", "before" + unit, "after" + unit, "ratio", "ratio_low", "ratio_high"),
                changes,
                change -> {
                    Function<ToDoubleFunction<Ratio>, String> cell = part -> change.ratio()
                            .map(ratio -> Labels.cycles(part.applyAsDouble(ratio)))
                            .orElse("");
                    return Stream.of(List.of(
                            change.name,
                            millions(change.before),
                            millions(change.after),
                            cell.apply(Ratio::value),
                            cell.apply(Ratio::low),
                            cell.apply(Ratio::high)));
                });
    }

    private String unit() {
        return inCycles() ? "million cycles" : "ms of CPU time";
    }

    private static String millions(@Nullable Cost cost) {
        return cost == null ? "" : Labels.cycles(cost.value / 1e6);
    }

    /** What {@code diff} shows: the run, its functions, and its loops in all and for an iteration. */
    public Difference difference(Tolerance tolerance) {
        Set<String> notable = Stream.of(before, after)
                .flatMap(profile -> profile.program().functions().stream())
                .filter(function -> function.percent() >= LEAST_PERCENT)
                .map(ProgramResult.FunctionShare::name)
                .collect(Collectors.toSet());
        List<Change> totals = new ArrayList<>(List.of(run()));
        totals.addAll(functions(function -> notable.contains(function.name())));
        List<Difference.Change> real = new ArrayList<>();
        if (before.program().exitStatus() != after.program().exitStatus()) {
            real.add(new Difference.Change(
                    RUN,
                    "exit status",
                    Integer.toString(before.program().exitStatus()),
                    Integer.toString(after.program().exitStatus()),
                    null));
        }
        totals.forEach(change -> total(change, tolerance).ifPresent(real::add));
        LoopPairs loops = LoopPairs.of(before.loops(), after.loops());
        Function<LoopResult, String> names = LoopReport.names(after.loops());
        int unstable = 0;
        for (LoopPairs.Pair pair : loops.pairs()) {
            LoopResult old = pair.before();
            LoopResult next = pair.after();
            String name = LoopReport.title(next, names.apply(next));
            if (Math.max(old.percent(), next.percent()) >= LEAST_PERCENT) {
                var change =
                        new Change(name, part(before.program(), old.percent()), part(after.program(), next.percent()));
                total(change, tolerance).ifPresent(real::add);
            }
            if (old.status() == Status.MEASURED && next.status() == Status.MEASURED) {
                real.addAll(Difference.measured(name, old, next, tolerance));
            } else if (old.status() == Status.UNSTABLE || next.status() == Status.UNSTABLE) {
                unstable++;
            }
        }
        return new Difference(
                (int) totals.stream()
                                .filter(change -> change.ratio().isPresent())
                                .count()
                        + loops.pairs().size()
                        - unstable,
                unstable,
                (int) totals.stream().filter(change -> change.after == null).count() + loops.onlyBefore(),
                (int) totals.stream().filter(change -> change.before == null).count() + loops.onlyAfter(),
                real);
    }

    /** A function that only one run has is a change too. */
    private Optional<Difference.Change> total(Change change, Tolerance tolerance) {
        Optional<Ratio> ratio = change.ratio();
        boolean real = ratio.map(known -> {
                    double earlier = requireNonNull(change.before).value;
                    return tolerance.apart(
                            Quantity.INVERSE_THROUGHPUT,
                            earlier * Math.clamp(1, known.low(), Math.max(known.low(), known.high())),
                            earlier);
                })
                .orElse(change.before != null || change.after != null);
        return real
                ? Optional.of(new Difference.Change(
                        change.name,
                        unit(),
                        millions(change.before),
                        millions(change.after),
                        ratio.map(known -> CycleEstimate.rounded(known.value())).orElse(null)))
                : Optional.empty();
    }
}
