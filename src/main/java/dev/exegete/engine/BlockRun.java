package dev.exegete.engine;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.harness.Program;
import dev.exegete.input.BlockReader;
import dev.exegete.input.Excerpt;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measure.Effort;
import dev.exegete.results.SnippetResult;
import dev.exegete.study.Excerpts;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Measures the blocks of a file a few at a time, in order, in memory that does not grow with the file. */
public final class BlockRun {
    private static final int BATCH = 32;
    private static final int BATCHES_AHEAD = 4;

    private final Machine machine;
    private final BlockReader reader;
    private final Effort effort;
    private final Optional<Excerpts> excerpts;

    /** {@code observer} is shown each program before it runs. */
    public BlockRun(Machine machine, BlockReader reader, Effort effort, Consumer<Program> observer) {
        this.machine = machine;
        this.reader = reader;
        this.effort = effort;
        this.excerpts = machine.predictsOnly() ? Optional.empty() : Optional.of(machine.excerpts(observer));
    }

    /** Passes over the next block, which an earlier run has measured. It must be the block that the result is for. */
    public void passOver(SnippetResult earlier) {
        Optional<BlockReader.Row> row = next();
        if (row.isEmpty() || !row.get().text().equals(earlier.input())) {
            throw new BadInputException("cannot resume: the saved result for line " + earlier.line()
                    + " is for another block than the input has there");
        }
    }

    /** Hands over each result in the order of the file, for as long as {@code wanted} says so. */
    public void run(Consumer<SnippetResult> each, BooleanSupplier wanted) {
        try (ExecutorService threads = Executors.newFixedThreadPool(Batches.THREADS)) {
            Deque<CompletableFuture<List<SnippetResult>>> pending = new ArrayDeque<>();
            try {
                boolean more = true;
                while ((more || !pending.isEmpty()) && wanted.getAsBoolean()) {
                    if (!more
                            || pending.size() == BATCHES_AHEAD
                            || (!pending.isEmpty() && pending.getFirst().isDone())) {
                        Batches.join(pending.removeFirst()).forEach(each);
                    } else {
                        List<BlockReader.Row> rows = Stream.generate(this::next)
                                .limit(BATCH)
                                .takeWhile(Optional::isPresent)
                                .map(Optional::get)
                                .toList();
                        pending.add(CompletableFuture.supplyAsync(() -> results(rows), threads));
                        more = rows.size() == BATCH;
                    }
                }
            } finally {
                pending.forEach(unwanted -> unwanted.cancel(false));
            }
        }
    }

    private Optional<BlockReader.Row> next() {
        try {
            return reader.next();
        } catch (IOException e) {
            throw new BadInputException("cannot read the blocks: " + Causes.of(e), e);
        }
    }

    private List<SnippetResult> results(List<BlockReader.Row> rows) {
        List<SnippetResult> results = new ArrayList<>();
        List<Excerpts.Prepared> runnable = new ArrayList<>();
        for (BlockReader.Row row : rows) {
            try {
                Excerpt excerpt = excerpt(row);
                excerpts.ifPresentOrElse(
                        study -> runnable.add(study.prepare(excerpt)),
                        () -> results.add(Excerpts.predict(machine.llvm(), excerpt)));
            } catch (BadInputException | LlvmException e) {
                results.add(SnippetResult.refused(row.text(), row.line(), String.valueOf(e.getMessage())));
            }
        }
        excerpts.ifPresent(study -> results.addAll(study.measureTogether(runnable, effort)));
        results.sort(Comparator.comparingInt(result -> requireNonNull(result.line())));
        return results;
    }

    /** A block that ends within an instruction would run on into its next copy as something else. */
    private Excerpt excerpt(BlockReader.Row row) {
        return switch (row) {
            case BlockReader.Row.Bad bad -> throw new BadInputException(bad.problem());
            case BlockReader.Row.Block block -> {
                int decoded = machine.llvm().decode(block.code()).stream()
                        .mapToInt(Decoded::size)
                        .sum();
                if (decoded < block.code().size()) {
                    throw new BadInputException("the bytes from offset " + decoded + " are not a whole instruction");
                }
                yield block.excerpt();
            }
        };
    }
}
