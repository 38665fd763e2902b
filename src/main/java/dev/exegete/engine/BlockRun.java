package dev.exegete.engine;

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
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** Measures the blocks of a file a few at a time, in order, in memory that does not grow with the file. */
public final class BlockRun {
    private static final int WINDOW = 64;

    private final Machine machine;
    private final BlockReader reader;
    private final Function<Excerpt, SnippetResult> measure;

    /** {@code observer} is shown each program before it runs. */
    public BlockRun(Machine machine, BlockReader reader, Effort effort, Consumer<Program> observer) {
        this.machine = machine;
        this.reader = reader;
        if (machine.predictsOnly()) {
            this.measure = excerpt -> Excerpts.predict(machine.llvm(), excerpt);
        } else {
            Excerpts excerpts = machine.excerpts(observer);
            this.measure = excerpt -> excerpts.measure(excerpts.prepare(excerpt), effort, 1);
        }
    }

    /** Passes over the next block, which an earlier run has measured. It must be the block that the result is for. */
    public void passOver(SnippetResult earlier) {
        Optional<BlockReader.Row> row = next();
        if (row.isEmpty() || !row.get().text().equals(earlier.input())) {
            throw new BadInputException("cannot resume: the saved result for line " + earlier.line() + " is for another block than the input has there");
        }
    }

    /** Hands over each result in the order of the file, for as long as {@code wanted} says so. */
    public void run(Consumer<SnippetResult> each, BooleanSupplier wanted) {
        try (ExecutorService threads = Executors.newFixedThreadPool(Batches.THREADS)) {
            Deque<CompletableFuture<SnippetResult>> pending = new ArrayDeque<>();
            try {
                for (Optional<BlockReader.Row> row = next(); row.isPresent() && wanted.getAsBoolean(); row = next()) {
                    BlockReader.Row present = row.get();
                    pending.add(CompletableFuture.supplyAsync(() -> result(present), threads));
                    while (pending.size() > WINDOW || (!pending.isEmpty() && pending.getFirst().isDone())) {
                        each.accept(Batches.join(pending.removeFirst()));
                    }
                }
                while (!pending.isEmpty() && wanted.getAsBoolean()) {
                    each.accept(Batches.join(pending.removeFirst()));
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

    private SnippetResult result(BlockReader.Row row) {
        return switch (row) {
            case BlockReader.Row.Bad bad -> SnippetResult.refused(bad.text(), bad.line(), bad.problem());
            case BlockReader.Row.Block block -> result(block);
        };
    }

    /** A block that ends within an instruction would run on into its next copy as something else. */
    private SnippetResult result(BlockReader.Row.Block block) {
        try {
            int decoded = machine.llvm().decode(block.code()).stream().mapToInt(Decoded::size).sum();
            return decoded < block.code().size()
                    ? SnippetResult.refused(block.text(), block.line(), "the bytes from offset " + decoded + " are not a whole instruction")
                    : measure.apply(block.excerpt());
        } catch (BadInputException | LlvmException e) {
            return SnippetResult.refused(block.text(), block.line(), String.valueOf(e.getMessage()));
        }
    }
}
