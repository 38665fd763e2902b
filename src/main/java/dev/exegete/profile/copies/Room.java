package dev.exegete.profile.copies;

import dev.exegete.isa.ThreadCode;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ProcessMemory;
import dev.exegete.llvm.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Finds bytes among the code of a process that nothing uses, for the code that forks it. */
final class Room {
    private static final int ALIGNMENT = 16;

    // Of a 64-bit ELF file as it lies in memory, in words.
    private static final int HEADER_WORDS = 8;
    private static final int SEGMENT_WORDS = 7;
    private static final int MOST_SEGMENTS = 64;
    private static final int MAGIC = 0x464c457f;
    private static final int LOAD = 1;

    private Room() {}

    /** Code that carries all of a thread's registers needs more than a run of zeros can vouch for. */
    static long of(ProcessMemory memory, List<Mapping> mappings, int bytes) throws IOException {
        OptionalLong found = bytes <= ThreadCode.FORK_BYTES ? padding(memory, mappings) : tail(memory, mappings, bytes);
        return found.orElseThrow(() -> new Skipped("a process has no free room among its code for the fork"));
    }

    /** The padding after the kernel's own code in the process, or else after code that has pages to itself. */
    private static OptionalLong padding(ProcessMemory memory, List<Mapping> mappings) throws IOException {
        List<Mapping> candidates =
                new ArrayList<>(mappings.stream().filter(Room::isKernels).toList());
        for (int place = 1; place < mappings.size(); place++) {
            Mapping code = mappings.get(place);
            if (isCodeOfFile(code) && code.name().equals(mappings.get(place - 1).name())) {
                candidates.add(code);
            }
        }
        int padding = 2 * ThreadCode.FORK_BYTES;
        for (Mapping code : candidates) {
            if (memory.read(code.end() - padding, padding).equals(Bytes.of(new byte[padding]))) {
                return OptionalLong.of(code.end() - ThreadCode.FORK_BYTES);
            }
        }
        return OptionalLong.empty();
    }

    static boolean isKernels(Mapping mapping) {
        return mapping.name().equals("[vdso]");
    }

    private static boolean isCodeOfFile(Mapping mapping) {
        return mapping.permissions().equals("r-xp") && mapping.name().startsWith("/");
    }

    /** What the last page of a file's code, or of the kernel's, has beyond its segment. */
    private static OptionalLong tail(ProcessMemory memory, List<Mapping> mappings, int bytes) throws IOException {
        for (int place = 0; place < mappings.size(); place++) {
            Mapping code = mappings.get(place);
            int first = place;
            while (first > 0 && mappings.get(first - 1).name().equals(code.name())) {
                first--;
            }
            long room = (code.end() - bytes) & -ALIGNMENT;
            if ((isCodeOfFile(code) || isKernels(code))
                    && isBeyondSegments(memory, mappings.get(first), room, code.end())) {
                return OptionalLong.of(room);
            }
        }
        return OptionalLong.empty();
    }

    private static boolean isBeyondSegments(ProcessMemory memory, Mapping file, long from, long until)
            throws IOException {
        long[] header = memory.words(file.start(), HEADER_WORDS);
        int segments = (int) header[7] & 0xffff;
        if ((int) header[0] != MAGIC
                || segments > MOST_SEGMENTS
                || !file.holds(file.start() + header[4] + (long) segments * SEGMENT_WORDS * Long.BYTES)) {
            return false;
        }
        long[] table = memory.words(file.start() + header[4], segments * SEGMENT_WORDS);
        List<long[]> loaded = IntStream.range(0, segments)
                .mapToObj(nth -> Arrays.copyOfRange(table, nth * SEGMENT_WORDS, (nth + 1) * SEGMENT_WORDS))
                .filter(segment -> (int) segment[0] == LOAD)
                .toList();
        if (loaded.isEmpty()) {
            return false;
        }
        // A segment has its offset in word 1, its address in word 2, and its size in word 5.
        long bias = file.start() + loaded.getFirst()[1] - loaded.getFirst()[2];
        return loaded.stream()
                .allMatch(segment -> bias + segment[2] >= until || bias + segment[2] + segment[5] <= from);
    }
}
