package dev.exegete.analysis;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the ports that one source measured are called in the model. Their numbers are the measurement's own.
 *
 * @param sets the widest first, and then units such as dividers
 */
public record PortNames(PortUsage.Source source, List<Port> ports, List<PortSet> sets) {
    /**
     * One port.
     *
     * @param resources those of the model that lie in the same compared sets: several where no set tells them apart
     */
    public record Port(String name, List<String> resources) {}

    /**
     * Ports that are alike to some instructions.
     *
     * @param members those of the resource, if it is a group
     * @param opcodes how many use it
     * @param notCompared why it does not stand for its resource, if it does not
     */
    public record PortSet(
            PortGroup ports,
            @Nullable String resource,
            List<String> members,
            int opcodes,
            @Nullable String notCompared) {}
}
