package dev.exegete.binary;

import dev.exegete.llvm.FilePart;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.SourceFrame;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Gatherers;

/** Reads the debug information of a binary when it is first needed. What LLVM cannot read of it is unknown. Thread-safe. */
final class DebugInfo {
    /** Few enough that the bridge parses their compilation units within its deadline. */
    private static final int ADDRESSES_AT_ONCE = 512;

    /** A bridge may die of all that it has parsed, and the next do well. If that fails too, the file is at fault. */
    private static final int MOST_FAILURES_IN_A_ROW = 2;

    private final Llvm llvm;
    private final FilePart file;
    private final long reading = ThreadLocalRandom.current().nextLong();
    private int failures;

    DebugInfo(Llvm llvm, FilePart file) {
        this.llvm = llvm;
        this.file = file;
    }

    /** As {@link Binaries#sources}. */
    synchronized List<List<SourceFrame>> frames(int section, List<Long> addresses) {
        return addresses.stream()
                .gather(Gatherers.windowFixed(ADDRESSES_AT_ONCE))
                .flatMap(some -> read(section, some).stream())
                .toList();
    }

    private List<List<SourceFrame>> read(int section, List<Long> addresses) {
        while (failures < MOST_FAILURES_IN_A_ROW) {
            try {
                List<List<SourceFrame>> frames = llvm.binaries().sources(file, reading, section, addresses);
                failures = 0;
                return frames;
            } catch (LlvmException e) {
                failures++;
            }
        }
        return Collections.nCopies(addresses.size(), List.of());
    }
}
