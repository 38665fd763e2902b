package dev.exegete.sampling;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lends out CPUs, one pass at a time, and knows how quiet each was when it was last used.
 *
 * <p>A sibling thread is busy or idle for long spells. Work that needs a quiet core therefore waits for a CPU that is
 * one, and a busy CPU is lent only for work that does not, or for a look at whether it still is busy. Two CPUs that
 * are threads of one core come to take turns that way, since each finds the core busy while the other is in use.
 */
final class CpuPool {

    /** A CPU, and whether it is quiet enough to spend time on loops that need that. */
    record Lease(int cpu, boolean quiet) {}

    private final Map<Integer, Double> shares = new HashMap<>();

    /** Those that are not in use, the one that was given back last at the end. */
    private final List<Integer> free;

    private final int size;
    private int lastSeen = -1;

    CpuPool(List<Integer> cpus) {
        this.free = new ArrayList<>(cpus);
        this.size = cpus.size();
        cpus.forEach(cpu -> shares.put(cpu, 1.0));
    }

    /** Waits for a CPU. {@code anyWillDo} says that the caller has work for a busy one, and so leaves quiet ones to others. */
    synchronized Lease take(boolean anyWillDo) {
        Optional<Integer> chosen = choose(anyWillDo);
        while (chosen.isEmpty()) {
            try {
                wait();
                chosen = choose(anyWillDo);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("interrupted while waiting for a CPU", e);
            }
        }
        free.remove(chosen.get());
        return new Lease(chosen.get(), isQuiet(chosen.get()));
    }

    private Optional<Integer> choose(boolean anyWillDo) {
        Optional<Integer> quiet = Optional.empty();
        Optional<Integer> busy = Optional.empty();
        for (int cpu : free) {
            if (isQuiet(cpu)) {
                quiet = quiet.isPresent() && share(quiet.get()) >= share(cpu) ? quiet : Optional.of(cpu);
            } else if (busy.isEmpty()) {
                busy = Optional.of(cpu);
            }
        }
        if (busy.isEmpty() || (quiet.isPresent() && !anyWillDo)) {
            return quiet;
        }
        // A CPU is looked at again only once something else has happened, or when nothing else can.
        return anyWillDo || busy.get() != lastSeen || free.size() == size ? busy : Optional.empty();
    }

    private boolean isQuiet(int cpu) {
        return share(cpu) > SamplingHeuristics.WORTH_A_PASS * Collections.max(shares.values());
    }

    private double share(int cpu) {
        return shares.getOrDefault(cpu, 0.0);
    }

    /** {@code quietShare} is the share of the pass's rounds in which the core was not shared. */
    synchronized void giveBack(int cpu, double quietShare) {
        shares.put(cpu, quietShare);
        lastSeen = cpu;
        free.add(cpu);
        notifyAll();
    }
}
