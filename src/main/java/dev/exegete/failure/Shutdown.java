package dev.exegete.failure;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IORunnable;

/**
 * The end of the process by Ctrl-C or SIGTERM. The JVM runs no {@code finally} block then, and other threads go on for a
 * moment.
 */
public final class Shutdown {
    /** Something to do if the process ends before this is closed. */
    public interface Pending extends AutoCloseable {
        @Override
        void close();
    }

    private static final Set<Runnable> PENDING = ConcurrentHashMap.newKeySet();
    private static final CountDownLatch BEGUN = new CountDownLatch(1);

    /** The exit codes of a process that SIGINT or SIGTERM has killed. */
    private static final Set<Integer> INTERRUPTED = Set.of(130, 143);

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Shutdown::begin));
    }

    private Shutdown() {}

    private static synchronized void begin() {
        BEGUN.countDown();
        PENDING.forEach(Runnable::run);
    }

    public static boolean hasBegun() {
        return BEGUN.getCount() == 0;
    }

    /** Ctrl-C reaches a child too, whose end is often noticed first. This gives the JVM time to notice the signal. */
    public static void afterChildExit(int code) throws InterruptedException {
        BEGUN.await(INTERRUPTED.contains(code) ? 5 : 0, TimeUnit.SECONDS);
        refuseIfBegun();
    }

    /** Ctrl-C also kills the programs being measured, so what arrives after it is no result. */
    public static void refuseIfBegun() {
        if (hasBegun()) {
            throw new EnvironmentException("interrupted");
        }
    }

    /** Takes a short step either whole or not at all. */
    public static synchronized void holdOff(IORunnable step) throws IOException {
        refuseIfBegun();
        step.run();
    }

    public static Pending then(Runnable action) {
        PENDING.add(action);
        return () -> PENDING.remove(action);
    }
}
