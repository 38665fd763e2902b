package dev.exegete.sampling;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Lends out CPUs, one pass at a time, so that two programs can be timed at once while two cores are quiet.
 *
 * <p>A CPU on which a pass was mostly shared goes to the back of the queue. One on which it was shared throughout
 * rests for a while, and the one that has rested longest stands in. One
 * always stays in use. So if two CPUs are threads of one core, which a virtual machine may hide, they take turns.
 */
final class CpuPool {
    private static final Duration REST = Duration.ofMillis(24);

    private static final double GOOD = 0.5;
    private static final double USELESS = 0.03;

    private final LongSupplier nanoTime;
    private final Deque<Integer> ready;
    private final Map<Integer, Long> restingSince = new LinkedHashMap<>();
    private int lent;

    CpuPool(List<Integer> cpus, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.ready = new ArrayDeque<>(cpus);
    }

    /** Waits for a CPU if the only one in use is lent out. */
    synchronized int take() {
        while (ready.isEmpty()) {
            var longest = restingSince.entrySet().stream().findFirst();
            if (longest.isPresent()
                    && (lent == 0 || nanoTime.getAsLong() - longest.get().getValue() >= REST.toNanos())) {
                ready.add(longest.get().getKey());
                restingSince.remove(ready.getFirst());
            } else {
                try {
                    wait(REST.toMillis() / 4);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new IllegalStateException("interrupted while waiting for a CPU", e);
                }
            }
        }
        lent++;
        return ready.removeFirst();
    }

    /** {@code quietShare} is the share of the pass's rounds in which the core was not shared. */
    synchronized void giveBack(int cpu, double quietShare) {
        lent--;
        if (quietShare >= GOOD) {
            ready.addFirst(cpu);
        } else if (quietShare >= USELESS) {
            ready.addLast(cpu);
        } else {
            restingSince.put(cpu, nanoTime.getAsLong());
        }
        notifyAll();
    }
}
