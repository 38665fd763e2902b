package dev.exegete.sampling;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The time that passes in the JVM. A simulated core has its own. */
public interface WallClock {
    WallClock SYSTEM = new WallClock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public void pause(Duration time) {
            LockSupport.parkNanos(time.toNanos());
        }
    };

    long nanos();

    void pause(Duration time);
}
