package dev.exegete.benchmark;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Works through a list in batches on two threads, so that preparing and timing overlap. */
public final class Batches {
    public static final int THREADS = 2;

    private Batches() {}

    /** The first failure stops further batches from starting, and is thrown once those under way have ended. */
    public static <T> void run(List<T> items, int size, Consumer<List<T>> work) {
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
        try (ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
            workers = Stream.generate(() -> CompletableFuture.runAsync(worker, threads))
                    .limit(THREADS)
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
