package dev.exegete.benchmark;

import dev.exegete.code.AddressSpace;
import dev.exegete.harness.Fault;
import dev.exegete.input.Limits;
import dev.exegete.isa.Abi;
import dev.exegete.llvm.Bytes;

/** Maps the pages that user code faults on, all onto a few physical pages, so that they stay in the first-level cache. */
public final class PageMapper {
    static final int MOST_PAGES = 512;
    static final int MOST_FAULTS = 16;

    private static final int PHYSICAL_PAGES = 4;

    /** Most kernels map nothing below this, and an access there is nearly always through a null pointer. */
    private static final long LOWEST = 1 << 16;

    /** A fault this many pages or fewer from the one before is taken for the next step of a walk. */
    private static final int STRIDE_PAGES = 4;

    private final Bytes pattern;

    private final long end;
    private AddressSpace memory;
    private int pageBytes;
    private int pages;
    private int faults;
    private int run = 1;
    private long frontier = -1;

    /** Its pages are as large as any that the target may have, so that they can be mapped whatever the kernel. */
    public PageMapper(AddressSpace memory, Bytes pattern, Abi abi) {
        this.pageBytes = abi.largestPage();
        this.end = Limits.addressEnd(abi.model());
        this.memory = memory;
        this.pattern = pattern;
    }

    public AddressSpace memory() {
        return memory;
    }

    public int pages() {
        return pages;
    }

    /** Whether some pages are the same memory, which on some cores costs misses. */
    boolean shares() {
        return pages > PHYSICAL_PAGES;
    }

    boolean isExhausted() {
        return pages >= MOST_PAGES || faults >= MOST_FAULTS;
    }

    /** Maps what the fault asks for, and ever more ahead of a walk. False if that cannot help. */
    public boolean handle(Fault fault) {
        // A fault within a large page of something that is mapped shows that this kernel's pages are small.
        if (fault.isUnmappedData() && memory.isMapped(fault.address() & -pageBytes, pageBytes)) {
            pageBytes = AddressSpace.PAGE;
        }
        long page = fault.address() & -pageBytes;
        if (!fault.isUnmappedData() || isExhausted() || !isMappable(page)) {
            return false;
        }
        faults++;
        run = frontier >= 0 && Math.abs(page - frontier) <= (long) STRIDE_PAGES * pageBytes ? 2 * run : 1;
        long step = page < frontier ? -pageBytes : pageBytes;
        for (int i = 0; i < run && pages < MOST_PAGES && isMappable(page + i * step); i++) {
            frontier = page + i * step;
            memory = memory.with(new AddressSpace.Mapping(storage(), frontier));
            pages++;
        }
        return true;
    }

    private AddressSpace.Storage storage() {
        return new AddressSpace.Storage(
                (pageBytes == AddressSpace.PAGE ? "auto-page-" : "auto-large-page-") + pages % PHYSICAL_PAGES,
                pageBytes,
                pattern);
    }

    private boolean isMappable(long page) {
        return page >= LOWEST && page < end && !memory.isMapped(page, pageBytes);
    }
}
