package dev.exegete.findings;

import dev.exegete.scheduling.SchedClass;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import dev.exegete.tablegen.Latencies;
import dev.exegete.tablegen.WriteResources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The numbers of a scheduling class, as its author would write them. */
record Draft(Latencies latencies, WriteResources resources) {
    static Draft of(SchedClass described, List<ResourceUse> declared) {
        return new Draft(Latencies.of(described), new WriteResources(described.uops(), declared, List.of()));
    }

    Draft with(Latencies others) {
        return new Draft(others, resources);
    }

    Draft with(WriteResources others) {
        return new Draft(latencies, others);
    }

    /** Equal for drafts that give one class. */
    Draft bare() {
        List<ResourceUse> uses = resources.uses().stream()
                .map(use -> new ResourceUse(use.resource(), 0, use.acquire(), use.release()))
                .sorted(Comparator.comparing(ResourceUse::resource))
                .toList();
        return with(new WriteResources(resources.uops(), uses, List.of()));
    }

    /** As llvm-mca takes it, which charges each resource from issue until its release. */
    Draft charged() {
        List<ResourceUse> uses = resources.uses().stream()
                .map(use -> new ResourceUse(use.resource(), use.units(), 0, use.release()))
                .toList();
        return with(new WriteResources(resources.uops(), uses, resources.remarks()));
    }

    /** This class once one of its writes, or a part of that, has changed from {@code before} to {@code after}. */
    Draft changed(int write, Draft before, Draft after) {
        List<Integer> writes = new ArrayList<>(latencies.writes());
        if (write < writes.size()) {
            writes.set(write, writes.get(write) + after.latencies.write(0) - before.latencies.write(0));
        }
        Map<String, ResourceUse> uses = new LinkedHashMap<>();
        resources.uses().forEach(use -> uses.put(use.resource(), use));
        for (ResourceUse gone : before.resources.uses()) {
            uses.computeIfPresent(
                    gone.resource(), (_, use) -> use.release() > gone.release() ? longer(use, -gone.release()) : null);
        }
        after.resources.uses().forEach(use -> uses.merge(use.resource(), use, (old, _) -> longer(old, use.release())));
        int uops = resources.uops() + after.resources.uops() - before.resources.uops();
        return new Draft(
                new Latencies(List.copyOf(writes), latencies.advances()),
                new WriteResources(uops, List.copyOf(uses.values()), List.of()));
    }

    private static ResourceUse longer(ResourceUse use, int cycles) {
        return new ResourceUse(use.resource(), use.units(), use.acquire(), use.release() + cycles);
    }
}
