package dev.exegete.launch;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the heap near what is in use. The serial collector, which alone runs no threads beside the code being timed,
 * grows the old generation to its maximum before it first collects that, which takes a sweep to a gigabyte and a half.
 */
final class HeapLimit {
    private static final long LEAST_BYTES = 200L << 20;
    private static final double GROWTH = 1.3;
    private static final Duration PERIOD = Duration.ofMillis(100);

    private HeapLimit() {}

    static void start() {
        Thread.ofPlatform().daemon().name("heap-limit").start(HeapLimit::watch);
    }

    private static void watch() {
        Runtime runtime = Runtime.getRuntime();
        long limit = LEAST_BYTES;
        while (true) {
            LockSupport.parkNanos(PERIOD.toNanos());
            if (runtime.totalMemory() > limit) {
                runtime.gc();
                limit = Math.max(LEAST_BYTES, (long) (GROWTH * runtime.totalMemory()));
            }
        }
    }
}
