package dev.exegete.scheduling;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Puts the classes of LLVM's own model on a generated model's resources.
 *
 * @param translation the generated model's resource for each of the base's that has one
 */
public record BaseClasses(Resources base, Resources own, Map<String, String> translation) {
    /** The resource of one unit that holds back an instruction which no ports do. */
    public static final String LIMIT = "Limit1";

    /** For a write whose latency the base does not know; llvm-mca assumes the same. */
    private static final int UNKNOWN_LATENCY = 100;

    public Behaviour of(SchedClass described) {
        List<Behaviour.Use> uses = uses(described);
        double rate = described.resources().isEmpty() ? 0 : described.inverseThroughput();
        if (rate >= 2 && rate > 2 * own.bound(uses) && own.find(LIMIT).isPresent()) {
            uses = own.issuable(Stream.concat(
                            uses.stream(), Stream.of(new Behaviour.Use(LIMIT, capped(Math.round(rate)))))
                    .toList());
        }
        Map<Integer, Integer> advances = described.generalAdvances();
        advances.entrySet().removeIf(each -> each.getValue() < 0 || each.getKey() >= Behaviour.MOST_OPERANDS);
        advances.replaceAll((_, cycles) -> capped(cycles));
        List<Integer> latencies = described.latencies().stream()
                .limit(Behaviour.MOST_OPERANDS)
                .map(cycles -> cycles < 0 ? UNKNOWN_LATENCY : capped(cycles))
                .toList();
        int uops = Math.max(capped(described.uops()), uses.isEmpty() ? 0 : 1);
        return Behaviour.plain(uops, latencies.isEmpty() ? List.of(0) : latencies, advances, uses);
    }

    /** Those of its uses that have a resource here. */
    public List<Behaviour.Use> uses(SchedClass described) {
        return own.issuable(base.declared(described).stream()
                .flatMap(use -> Stream.ofNullable(translation.get(use.resource()))
                        .map(name -> new Behaviour.Use(name, capped(use.cycles()))))
                .toList());
    }

    private static int capped(long number) {
        return Math.clamp(number, 0, Behaviour.MOST_CYCLES);
    }
}
