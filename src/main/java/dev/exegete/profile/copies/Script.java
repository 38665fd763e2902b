package dev.exegete.profile.copies;

import dev.exegete.isa.ReplayCode;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The steps of a replay and their lists of lines, as they are laid out in a copy's workspace. */
final class Script {
    private static final int WORDS = ReplayCode.Word.values().length;

    /** The lists follow the steps, and the saved lines the lists. */
    private static final int LISTS = 1 << 20;

    private static final int SAVED = Copy.WORKSPACE_BYTES / 2;

    /** The lists that save some lines, and that put them back. */
    record Backup(long save, long restore) {}

    /** What a step does before it runs, by the addresses of lists. */
    record Preparation(long copies, long touches, long flushes) {}

    private final Copy copy;
    private final ReplayCode code;
    private final LongStream.Builder steps = LongStream.builder();
    private final LongStream.Builder lists = LongStream.builder();
    private int stepCount = 1;
    private long listEnd;
    private long savedEnd;
    private long[] results = new long[0];

    /** A list with no line. */
    final long nothing;

    Script(Copy copy, ReplayCode code) {
        this.copy = copy;
        this.code = code;
        listEnd = copy.workspace() + LISTS;
        savedEnd = copy.workspace() + SAVED;
        nothing = list(LongStream.empty());
        LongStream.generate(() -> 0).limit(WORDS).forEach(steps);
    }

    long list(LongStream words) {
        long start = listEnd;
        LongStream.concat(words, LongStream.of(0)).forEach(word -> {
            lists.add(word);
            listEnd += Long.BYTES;
        });
        return start;
    }

    Backup backup(Collection<Long> written) {
        long[] lines = written.stream().mapToLong(Long::longValue).toArray();
        long start = savedEnd;
        savedEnd += (long) lines.length * ReplayCode.LINE_BYTES;
        IntToLongFunction saved = nth -> start + (long) nth * ReplayCode.LINE_BYTES;
        return new Backup(
                list(IntStream.range(0, lines.length)
                        .boxed()
                        .flatMapToLong(nth -> LongStream.of(lines[nth], saved.applyAsLong(nth)))),
                list(IntStream.range(0, lines.length)
                        .boxed()
                        .flatMapToLong(nth -> LongStream.of(saved.applyAsLong(nth), lines[nth]))));
    }

    Preparation copying(long copies) {
        return new Preparation(copies, nothing, nothing);
    }

    /** Adds a step of so many executions of the diverted block, from one state to another. Gives its number. */
    int step(long count, int from, int to, Preparation first) {
        for (ReplayCode.Word word : ReplayCode.Word.values()) {
            steps.add(
                    switch (word) {
                        case COUNT -> count;
                        case FROM -> code.state(from);
                        case TO -> code.state(to);
                        case COPIES -> first.copies;
                        case TOUCHES -> first.touches;
                        case FLUSHES -> first.flushes;
                        case TICKS, DIGEST -> 0;
                    });
        }
        return stepCount++;
    }

    /** Whether the copy came to the end. */
    boolean run(ReplayCode.Diversion diversion) throws IOException {
        if (listEnd > copy.workspace() + SAVED || savedEnd > copy.workspace() + Copy.WORKSPACE_BYTES) {
            return false;
        }
        step(-1, 0, 0, copying(nothing));
        ProcessMemory memory = copy.memory();
        long first = copy.workspace() + ReplayCode.STEPS_OFFSET;
        memory.write(first, steps.build().toArray());
        memory.write(copy.workspace() + LISTS, lists.build().toArray());
        for (Map.Entry<Long, Bytes> patch : diversion.patches().entrySet()) {
            memory.write(patch.getKey(), patch.getValue());
        }
        long[] registers = copy.start();
        memory.write(code.start(registers, diversion));
        boolean trapped = copy.run(registers).isPresent();
        results = memory.words(first, stepCount * WORDS);
        return trapped && ticks(stepCount - 2) > 0;
    }

    long ticks(int step) {
        return results[step * WORDS + ReplayCode.Word.TICKS.offset / Long.BYTES];
    }

    /** The ticks by which the clock goes on at once, as far as the steps show. */
    long clockStep() {
        return IntStream.range(2, stepCount - 1)
                .mapToObj(step -> BigInteger.valueOf(ticks(step) - ticks(1)))
                .reduce(BigInteger.ZERO, BigInteger::gcd)
                .longValue();
    }

    long digest(int step) {
        return results[step * WORDS + ReplayCode.Word.DIGEST.offset / Long.BYTES];
    }
}
