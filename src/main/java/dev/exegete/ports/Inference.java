package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Infers the uops, ports and intervals of instructions on a core whose map is known. Thread-safe. */
public final class Inference {
    /** The ports that were found, if any, and what qualifies them. */
    private record Judged(Optional<Fit> fit, List<PortUsage.Caveat> caveats, List<String> notes) {
        static Judged unknown(String why) {
            return new Judged(Optional.empty(), List.of(PortUsage.Caveat.UNKNOWN), List.of("no ports: " + why));
        }
    }

    /** A fit is withheld if a blocker's reading is this many uops away from it, or this share of its cycles. */
    private static final double CONTRADICTED = 1.5;

    private static final double CONTRADICTED_SHARE = 0.5;

    private final Core core;
    private final PortMap map;
    private final Intervals intervals;

    public Inference(Core core, PortMap map) {
        this.core = core;
        this.map = map;
        this.intervals = new Intervals(core, map);
    }

    /** One usage for each instruction, in order. */
    public List<PortUsage> of(List<Profile> profiles) {
        Map<Profile, Cost> costs = costs(profiles);
        Map<Profile, Cost> quick = new LinkedHashMap<>(costs);
        quick.keySet().removeIf(profile -> profile.throughput() > Blocking.SLOWEST);
        Map<Profile, Optional<Fit>> fits = new LinkedHashMap<>();
        Map<Profile, Judged> answers = new HashMap<>();
        Contention.of(core, map, quick).forEach((profile, contention) -> {
            Judged judged = judge(contention, requireNonNull(costs.get(profile)));
            fits.put(profile, judged.fit());
            answers.put(profile, judged);
        });
        Map<Profile, List<PortUsage.Interval>> timed = intervals.of(fits);
        return profiles.stream()
                .map(profile -> {
                    Cost cost = costs.get(profile);
                    Judged judged = answers.getOrDefault(profile, Judged.unknown("it is too slow for one uop to show"));
                    return cost == null
                            ? PortUsage.unknown(
                                    PortUsage.Source.INFERRED,
                                    "no uops or ports: it is too slow, or cannot be timed among NOPs")
                            : cost.usage(
                                    judged.fit().map(Fit::uses).orElse(List.of()),
                                    judged.caveats(),
                                    timed.getOrDefault(profile, List.of()),
                                    judged.notes());
                })
                .toList();
    }

    private Map<Profile, Cost> costs(List<Profile> profiles) {
        Map<Profile, Dispatch.Slots> slots = new Dispatch(
                        core, map.nopRate(), map.width(), map.sets().getFirst().blocker())
                .of(profiles);
        Map<Profile, Dispatch.Slots> several = new LinkedHashMap<>(slots);
        several.values().removeIf(Dispatch.Slots::isOne);
        PortMap.Window window = map.window();
        Map<Profile, Integer> counted =
                window == null ? Map.of() : new ReorderBuffer(core, window, map.nopRate()).count(several);
        Map<Profile, Cost> costs = new LinkedHashMap<>();
        slots.forEach((profile, taken) -> costs.put(profile, Cost.of(profile, taken, counted.get(profile))));
        return costs;
    }

    /** A fit is withheld if the readings are too few, or contradict it. */
    private Judged judge(Contention contention, Cost cost) {
        if (contention.isBlind()) {
            return Judged.unknown("it cannot be timed beside most blockers");
        }
        Fit fit = contention.fit();
        if (cost.microcoded() && cost.uops().isEmpty()) {
            return Judged.unknown("without its uops, they cannot be told from stalls");
        }
        int cycles = fit.uses().stream().mapToInt(PortUsage.Use::count).sum();
        int worst = IntStream.range(0, map.sets().size())
                .boxed()
                .max(Comparator.comparingDouble(fit::residual))
                .orElseThrow();
        double residual = fit.residual(worst);
        String off = "the blocker of " + map.sets().get(worst).ports() + " is " + Labels.cycles(residual) + " uops off";
        if (residual > Math.max(CONTRADICTED, CONTRADICTED_SHARE * cycles)
                || (cycles == 0 && residual > Fit.EXPLAINED)) {
            return Judged.unknown("no sets explain its readings; " + off);
        }
        List<PortUsage.Caveat> caveats = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        if (residual > Fit.EXPLAINED) {
            caveats.add(PortUsage.Caveat.NEAREST_FIT);
            notes.add("ports are the nearest fit: " + off);
        }
        if (!contention.unread().isEmpty()) {
            caveats.add(cycles == 0 ? PortUsage.Caveat.UNKNOWN : PortUsage.Caveat.INCOMPLETE);
            notes.add(contention.unread().stream()
                    .map(PortGroup::name)
                    .collect(Collectors.joining(", ", "no reading beside the blocker of ", "")));
        } else if (cycles == 0) {
            notes.add("it needs no port");
        }
        return new Judged(Optional.of(fit), List.copyOf(caveats), notes);
    }
}
