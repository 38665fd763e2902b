package dev.exegete.profile.copies;

import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ReplayCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.linux.ProcessMemory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** The blocks that a copy ran from its start, in order, with the address of each access. A step is one execution of a block. */
final class Trace {
    /** The log's length in granules. More code takes longer to warm the predictor. */
    private static final int FEWEST_GRANULES = 2;

    private static final int USUAL_GRANULES = 20;
    private static final int MOST_GRANULES = 48;
    private static final int BLOCKS_FOR_A_GRANULE = 30;

    /** Slow code is traced for no more than so many periods, since it is replayed several times. */
    private static final int LONGEST_PERIODS = 8;

    private static final int INSTRUCTIONS_FOR_A_WORD = 2;

    /** A longer fill or copy ends a trace. */
    private static final int LONGEST_ACCESS = 1 << 16;

    /** Is told of an access to a line. {@code access} is its place among those of its block. */
    interface LineVisitor {
        void visit(int access, long line, boolean writes);
    }

    /** The registers at the start of a step, in the order of a sample. */
    record State(int step, List<Long> registers) {}

    private final List<TraceCode.Block> blocks;
    private final long[] log;
    private final long threadPointer;

    /** Where each step starts in the log. */
    private final int[] starts;

    /** The instructions before each step, and before the end. */
    private final long[] before;

    private final Map<Long, State> states = new HashMap<>();

    private Trace(List<TraceCode.Block> blocks, long[] log, long threadPointer) {
        this.blocks = blocks;
        this.log = log;
        this.threadPointer = threadPointer;
        IntStream.Builder found = IntStream.builder();
        int word = 0;
        while (word < log.length) {
            int after = after(word);
            // The last block may have been cut short.
            if (after >= log.length) {
                break;
            }
            found.add(word);
            word = after;
        }
        starts = found.build().toArray();
        before = new long[starts.length + 1];
        for (int step = 0; step < starts.length; step++) {
            before[step + 1] = before[step] + block(step).places().size();
        }
    }

    private int after(int start) {
        int word = start + 1;
        for (TraceCode.Access access : blocks.get((int) log[start]).accesses()) {
            word += access.repeated() ? 2 : 1;
            if (word > log.length
                    || (access.repeated() && access.writes() && log[word - 1] * access.bytes() > LONGEST_ACCESS)) {
                return log.length;
            }
        }
        return word;
    }

    /** Uses up the copy. The registers are kept from the first visit to each of {@code heads}. */
    static Trace of(Copy copy, ProgramCode program, Counts counts, Set<Long> heads) throws IOException {
        long logStart = copy.workspace() + Translation.FREE;
        copy.protect(logStart + granules(counts) * Copy.GRANULE, Copy.GRANULE, 0);
        Set<Long> leaders = counts.branchTargets();
        Translation translation =
                new Translation(copy, program, place -> leaders.contains(place) || heads.contains(place), true);
        TraceCode code = translation.code();
        ProcessMemory memory = copy.memory();
        memory.write(code.logPointer(), logStart);
        Map<Long, Long> headOfTrap = new HashMap<>();
        for (long head : heads) {
            long at = translation.blockAt(head).at();
            headOfTrap.put(at, head);
            memory.write(at, code.trapSlot());
        }
        Map<Integer, List<Long>> byWord = new HashMap<>();
        OptionalLong trap = translation.run();
        while (trap.isPresent() && headOfTrap.containsKey(trap.getAsLong())) {
            byWord.put(wordsLogged(memory, code, logStart), program.threads().sampled(translation.registers()));
            memory.write(trap.getAsLong(), code.idleSlot());
            translation.resumeAt(trap.getAsLong());
            trap = translation.run();
        }
        long[] log = memory.words(logStart, wordsLogged(memory, code, logStart));
        Trace trace = new Trace(List.copyOf(translation.blocks()), log, copy.threadPointer());
        byWord.forEach((word, registers) -> {
            int step = Arrays.binarySearch(trace.starts, word);
            if (step >= 0) {
                trace.states.put(trace.block(step).start(), new State(step, registers));
            }
        });
        return trace;
    }

    private static long granules(Counts counts) {
        Counts.Stretch whole = counts.whole();
        long words = LONGEST_PERIODS
                * whole.instructions(counts.blocks())
                / whole.samples().size()
                / INSTRUCTIONS_FOR_A_WORD;
        long wanted = Math.min(
                words * Long.BYTES / Copy.GRANULE,
                USUAL_GRANULES + counts.blocks().size() / BLOCKS_FOR_A_GRANULE);
        return Math.clamp(wanted, FEWEST_GRANULES, MOST_GRANULES);
    }

    private static int wordsLogged(ProcessMemory memory, TraceCode code, long start) throws IOException {
        return (int) ((memory.words(code.logPointer(), 1)[0] - start) / Long.BYTES);
    }

    int steps() {
        return starts.length;
    }

    /** The first step that counts. Those before only warm the caches and the predictor, simulated and real. */
    int settled() {
        return steps() / 4;
    }

    List<TraceCode.Block> blocks() {
        return blocks;
    }

    int number(int step) {
        return (int) log[starts[step]];
    }

    TraceCode.Block block(int step) {
        return blocks.get(number(step));
    }

    long instructions(int from, int until) {
        return before[until] - before[from];
    }

    /** By the address of a head. */
    Map<Long, State> states() {
        return Collections.unmodifiableMap(states);
    }

    /** How often each branch ran, by its address. */
    Map<Long, Long> branches() {
        long[] runs = new long[blocks.size()];
        for (int step = 0; step < steps(); step++) {
            runs[number(step)]++;
        }
        Map<Long, Long> branches = new HashMap<>();
        for (int number = 0; number < runs.length; number++) {
            if (blocks.get(number).end() != TraceCode.End.PLAIN) {
                branches.merge(blocks.get(number).last(), runs[number], Long::sum);
            }
        }
        return branches;
    }

    /** The first address of each access of a step. */
    List<Long> addresses(int step) {
        List<Long> addresses = new ArrayList<>();
        int word = starts[step] + 1;
        for (TraceCode.Access access : block(step).accesses()) {
            addresses.add(address(access, word));
            word += access.repeated() ? 2 : 1;
        }
        return addresses;
    }

    private long address(TraceCode.Access access, int word) {
        return access.ofThread() ? threadPointer + log[word] : log[word];
    }

    void forEachLine(int step, LineVisitor visitor) {
        List<TraceCode.Access> accesses = block(step).accesses();
        int word = starts[step] + 1;
        for (int nth = 0; nth < accesses.size(); nth++) {
            TraceCode.Access access = accesses.get(nth);
            long address = address(access, word++);
            long times = access.repeated() ? log[word++] : 1;
            // A search may be given any count, and ends long before.
            long bytes = (long) Math.clamp(times, 0, LONGEST_ACCESS) * access.bytes();
            for (long line = address & -ReplayCode.LINE_BYTES; line < address + bytes; line += ReplayCode.LINE_BYTES) {
                visitor.visit(nth, line, access.writes());
            }
        }
    }
}
