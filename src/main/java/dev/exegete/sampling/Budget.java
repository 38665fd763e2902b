package dev.exegete.sampling;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The time that one batch may lose to a shared core, over all of its programs and processes. Thread-safe. */
public final class Budget {
    private final AtomicLong nanosLeft;

    public Budget(Duration allowed) {
        this.nanosLeft = new AtomicLong(allowed.toNanos());
    }

    void charge(long nanos) {
        nanosLeft.addAndGet(-nanos);
    }

    public boolean isSpent() {
        return nanosLeft.get() <= 0;
    }
}
