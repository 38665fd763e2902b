package dev.exegete.ports;

import java.util.Collection;
import java.util.Map;
import java.util.Set;

/** A core to experiment on. Tests put a simulated one behind this. */
public interface Core {
    /** The registers that can hold an address, and all the others. Some cores have separate ports for each. */
    enum Side {
        GENERAL,
        OTHER
    }
    /** Cycles for each experiment that could be built and gave a reading. */
    Map<PortExperiment, Double> time(Collection<? extends PortExperiment> experiments);

    /** The sides that an instruction has registers on, apart from flags and addresses. */
    Set<Side> sides(String key);
}
