package dev.exegete.profile.copies;

import dev.exegete.linux.Libc;
import dev.exegete.linux.ProcessStatus;
import java.io.IOException;

/** The page faults of a process so far, and the pages of its own that it has. */
record Pages(int pid, long faults, long resident) {
    private static final int PAGE_KIB = Libc.PAGE_BYTES >> 10;

    static Pages of(int pid) throws IOException {
        return new Pages(
                pid, ProcessStatus.minorFaults(pid), ProcessStatus.of(pid).number("RssAnon") / PAGE_KIB);
    }

    /** The faults that a fork may have caused: not those by which the process grew, and at most one for each page. */
    long faultsSince(Pages atFork) {
        return Math.clamp(faults - atFork.faults - Math.max(0, resident - atFork.resident), 0, atFork.resident);
    }
}
