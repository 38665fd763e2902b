package dev.exegete.benchmark;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Works through lists in batches on several threads, so that preparing and timing overlap and every core is used. */
public record Batches(int threads) {
    /** Beyond this many threads, all would be waiting for the one LLVM process. */
    private static final int MOST_THREADS = 16;

    /** Two threads for each core that code is timed on: one prepares while the other times. */
    public static Batches forCores(int cores) {
        return new Batches(Math.clamp(2L * cores, 2, MOST_THREADS));
    }

    /** The first failure stops further batches from starting, and is thrown once those under way have ended. */
    public <T> void run(List<T> items, int size, Consumer<List<T>> work) {
        if (items.size() <= size) {
            work.accept(items);
            return;
        }
        AtomicInteger next = new AtomicInteger();
        Runnable worker = () -> {
            try {
                for (int from = next.getAndAdd(size); from < items.size(); from = next.getAndAdd(size)) {
                    work.accept(items.subList(from, Math.min(from + size, items.size())));
                }
            } finally {
                next.set(items.size());
            }
        };
        List<CompletableFuture<Void>> workers;
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            workers = Stream.generate(() -> CompletableFuture.runAsync(worker, pool))
                    .limit(threads)
                    .toList();
        }
        workers.forEach(Batches::join);
    }

    /** The result, or the failure as it was thrown. */
    public static <T> T join(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
