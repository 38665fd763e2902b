package dev.exegete.profile.copies;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ThreadCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/** Runs a copy on translated code, which is made block by block as the copy comes to it. */
final class Translation {
    /** The workspace holds the translator's data, two counters for each block, the code, and then what its user needs. */
    private static final int COUNTERS = TraceCode.DATA_BYTES;

    private static final int CODE = 4 << 20;
    static final int FREE = 24 << 20;
    private static final int MOST_BLOCKS = (CODE - COUNTERS) / (2 * Long.BYTES);

    /** A block, and the address of its translation. */
    record Placed(TraceCode.Block block, long at) {}

    private final Copy copy;
    private final ThreadCode threads;
    private final TraceCode code;
    private final LongPredicate leader;
    private final boolean logging;
    private final List<TraceCode.Block> blocks = new ArrayList<>();
    private final Map<Long, Placed> byAddress = new HashMap<>();
    private final Map<Long, Long> targetOfSlot = new HashMap<>();
    private final Map<Long, List<Long>> slotsAwaiting = new HashMap<>();
    private final Map<Integer, Integer> remembered = new HashMap<>();
    private final NavigableMap<Long, TraceCode.Block> byTranslation = new TreeMap<>();
    private final long lookupTrap;
    private long end;
    private long[] registers;

    /** Blocks log what they do or else count it, and one starts at each {@code leader}. */
    Translation(Copy copy, ProgramCode program, LongPredicate leader, boolean logging) throws IOException {
        this.copy = copy;
        this.threads = program.threads();
        this.code = program.tracing(copy.workspace());
        this.leader = leader;
        this.logging = logging;
        Bytes lookup = code.lookup();
        copy.memory().write(code.lookupAt(), lookup);
        copy.memory().write(code.start(copy.threadPointer()));
        lookupTrap = code.lookupAt() + lookup.size() - code.trapBytes();
        end = copy.workspace() + CODE;
        registers = copy.start();
        resumeAt(blockAt(threads.programCounter(registers)).at);
    }

    TraceCode code() {
        return code;
    }

    /** By their numbers. */
    List<TraceCode.Block> blocks() {
        return Collections.unmodifiableList(blocks);
    }

    /** How often each block has left by each of its two ways. */
    long[] counters() throws IOException {
        return copy.memory().words(copy.workspace() + COUNTERS, 2 * blocks.size());
    }

    long[] registers() {
        return registers.clone();
    }

    void resumeAt(long place) {
        registers = threads.at(registers, place);
    }

    /** Adds code that is made for its address, and gives that. */
    long append(LongFunction<Bytes> made) throws IOException {
        long at = end;
        Bytes bytes = made.apply(at);
        end += bytes.size();
        if (end > copy.workspace() + FREE) {
            throw new Skipped("a thread runs through too much code to follow");
        }
        copy.memory().write(at, bytes);
        return at;
    }

    Placed blockAt(long address) throws IOException {
        Placed known = byAddress.get(address);
        if (known != null) {
            return known;
        }
        if (blocks.size() == MOST_BLOCKS) {
            throw new Skipped("a thread runs through too much code to follow");
        }
        TraceCode.Recording record = logging
                ? new TraceCode.Logging(blocks.size())
                : new TraceCode.Counting(copy.workspace() + COUNTERS + 2L * Long.BYTES * blocks.size());
        TraceCode.Block block =
                code.translate(copy.memory().read(address, TraceCode.LONGEST_BLOCK), address, end, leader, record);
        Placed placed = new Placed(block, append(_ -> block.code()));
        blocks.add(block);
        byAddress.put(address, placed);
        byTranslation.put(placed.at, block);
        for (TraceCode.Exit exit : block.exits()) {
            Placed next = byAddress.get(exit.target());
            if (next == null) {
                targetOfSlot.put(exit.slot(), exit.target());
                slotsAwaiting
                        .computeIfAbsent(exit.target(), _ -> new ArrayList<>())
                        .add(exit.slot());
            } else {
                link(exit.slot(), next.at);
            }
        }
        for (long slot : slotsAwaiting.getOrDefault(address, List.of())) {
            link(slot, placed.at);
        }
        return placed;
    }

    void link(long slot, long to) throws IOException {
        copy.memory().write(slot, code.jump(slot, to));
    }

    /** Runs to a trap that does not ask for more code, and gives its address. Empty if the copy can go no further. */
    OptionalLong run() throws IOException {
        while (true) {
            Optional<long[]> trapped = copy.run(registers);
            if (trapped.isEmpty()) {
                return OptionalLong.empty();
            }
            registers = trapped.get();
            long trap = threads.trap(registers);
            Long target = targetOfSlot.get(trap);
            if (target != null) {
                resumeAt(blockAt(target).at);
            } else if (trap == lookupTrap) {
                resumeAt(remember(copy.memory().words(code.missedTarget(), 1)[0]));
            } else {
                return OptionalLong.of(trap);
            }
        }
    }

    /** Whether a trap stands for a system call. */
    boolean isCall(long trap) {
        Map.Entry<Long, TraceCode.Block> within = byTranslation.floorEntry(trap);
        return within != null && within.getValue().end() == TraceCode.End.SYSTEM_CALL;
    }

    /** At such a trap: goes on as if the call had been made, if its outcome can be told. */
    boolean answer(long trap, OpenFiles files) throws IOException {
        Map.Entry<Long, TraceCode.Block> within = requireNonNull(byTranslation.floorEntry(trap));
        Optional<ThreadCode.Call> call = threads.call(registers);
        if (call.isEmpty()) {
            return false;
        }
        OptionalLong result = files.answer(call.get(), nth -> threads.argument(registers, nth), copy.memory());
        result.ifPresent(known ->
                registers = threads.answered(registers, known, within.getValue().next()));
        return result.isPresent();
    }

    private long remember(long target) throws IOException {
        long at = blockAt(target).at;
        int nth = remembered.merge(code.bucket(target), 1, Integer::sum) - 1;
        copy.memory().write(code.remember(target, at, nth));
        return at;
    }
}
