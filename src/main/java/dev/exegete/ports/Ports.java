package dev.exegete.ports;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Arithmetic on sets of ports, which are bit masks. */
public final class Ports {

    private Ports() {}

    static boolean isWithin(int inner, int outer) {
        return (inner & ~outer) == 0;
    }

    /** The cycles that uses need under a perfect scheduler, on their ports and under the caps. */
    static double bound(List<PortUsage.Use> uses, List<PortMap.Cap> caps) {
        return Stream.concat(
                        loads(uses).stream(),
                        caps.stream()
                                .map(cap -> (double) uses.stream()
                                                .filter(use -> cap.sets().contains(use.ports()))
                                                .mapToInt(PortUsage.Use::count)
                                                .sum()
                                        / cap.perCycle()))
                .reduce(0.0, Math::max);
    }

    /** For each set that is used, and each union of such sets that overlap, the cycles per port that cannot go elsewhere. */
    private static List<Double> loads(List<PortUsage.Use> uses) {
        List<Integer> masks =
                uses.stream().map(use -> use.ports().mask()).distinct().toList();
        List<Integer> unions = new ArrayList<>(masks);
        for (int i = 0; i < unions.size(); i++) {
            for (int mask : masks) {
                if ((unions.get(i) & mask) != 0 && !unions.contains(unions.get(i) | mask)) {
                    unions.add(unions.get(i) | mask);
                }
            }
        }
        return unions.stream()
                .map(union -> uses.stream()
                                .filter(use -> isWithin(use.ports().mask(), union))
                                .mapToDouble(PortUsage.Use::count)
                                .sum()
                        / Integer.bitCount(union))
                .toList();
    }

    /** The cycles on each of the model's units, in the model's order. Sets that no resource stands for are left out. */
    public static Map<String, Double> pressure(PortUsage usage, Resources resources) {
        Stream<Optional<SchedClass.ResourceUse>> ports =
                usage.uses().stream().map(use -> use(use.resource(), use.count(), resources));
        Stream<Optional<SchedClass.ResourceUse>> units = usage.units().stream()
                .map(interval -> use(
                        interval.resource(),
                        interval.held() == null
                                ? 0
                                : (int) Math.round(interval.held().cycles()),
                        resources));
        return resources.pressure(
                Stream.concat(ports, units).flatMap(Optional::stream).toList());
    }

    private static Optional<SchedClass.ResourceUse> use(@Nullable String name, int cycles, Resources resources) {
        return Optional.ofNullable(name)
                .flatMap(resources::find)
                .map(resource -> new SchedClass.ResourceUse(resource.name(), resource.units(), 0, cycles));
    }
}
