package dev.exegete.ports;

import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts measured ports in the terms of a model. */
public final class PortPressure {
    private PortPressure() {}

    /** The cycles on each of the model's units, in the model's order. Sets that no resource stands for are left out. */
    public static Map<String, Double> pressure(PortUsage usage, Resources resources) {
        Stream<ResourceUse> ports = usage.uses().stream().flatMap(use -> use(use.resource(), use.count(), resources));
        Stream<ResourceUse> units =
                usage.units().stream().flatMap(unit -> use(unit.resource(), unit.heldCycles(), resources));
        return resources.pressure(Stream.concat(ports, units).toList());
    }

    private static Stream<ResourceUse> use(@Nullable String name, double cycles, Resources resources) {
        return Stream.ofNullable(name)
                .flatMap(known -> resources.find(known).stream())
                .map(resource -> new ResourceUse(resource.name(), resource.units(), 0, (int) Math.round(cycles)));
    }
}
