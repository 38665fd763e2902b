package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.AdverseCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Linear;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The memory that an {@link AdverseVersion} has beside the loop's own, and what keeps it ready.
 *
 * <p>Filling and freeing 128 MiB takes a process over 100 ms. So wide addresses go to a pool of 8 MiB that is mapped 16 times, which
 * misses the TLBs as the whole would, and a part of the pool is flushed before each pass, so that it misses caches of any size. Both
 * passes flush as much, so that is not in the figure.
 */
final class AdverseMemory {
    static final int FAR_BITS = 27;

    private static final long FAR = 1L << FAR_BITS;
    private static final long POOL = 8 << 20;

    /** Eight lines are flushed for each access of the shorter pass, so that about one access in ten finds its line cached. */
    private static final int FLUSHED_PER_ACCESS = 8 * 64;

    /** A pass is too short to bring smaller tables into the caches that hold them, so up to this much is read before each. */
    private static final long WARMED = 1 << 20;

    /** Room for a site at each instruction of the longest iteration, twice over. */
    private static final int CELLS_BYTES = 1 << 19;

    private static final Bytes ZEROS = Bytes.ofHex("00");

    private final AdverseCode target;
    private final long cells;
    private final long far;
    private final long near;
    private final long key;
    private final long farCells;
    private final long nearCells;
    private final Map<Map.Entry<Linear, Integer>, Long> tables = new HashMap<>();
    private AddressSpace own;
    private int cellBytes;
    private long nearBytes;
    private long farAccesses;
    private boolean written;

    AdverseMemory(AddressSpace own, AdverseCode target) {
        this.own = own;
        this.target = target;
        this.cells = own.findFree(FAR / 2, CELLS_BYTES);
        this.far = own.findFree(FAR, FAR);
        this.near = own.findFree(far + FAR, FAR);
        this.key = newCells();
        this.farCells = newCells();
        this.nearCells = newCells();
    }

    long key() {
        return key;
    }

    long newCells() {
        cellBytes += AdverseCode.CELL_BYTES;
        return cells + cellBytes - AdverseCode.CELL_BYTES;
    }

    /** Where the stand-in for a lookup's table starts, which has two to the power of {@code bits} bytes and so many accesses in the shorter pass. */
    long table(DataDependence.Lookup lookup, int bits, int accesses) {
        written |= !lookup.reads();
        if (bits == FAR_BITS) {
            farAccesses += accesses;
            return far;
        }
        long size = 1L << bits;
        long offset = tables.computeIfAbsent(Map.entry(lookup.table(), bits), _ -> Math.min(nearBytes, FAR - size));
        nearBytes = Math.max(nearBytes, offset + size);
        return near + offset;
    }

    boolean isFar() {
        return farAccesses > 0;
    }

    boolean hasTables() {
        return nearBytes > 0;
    }

    /** Fills the loop's own mapping at an address with zeros. */
    void clear(long address) {
        AddressSpace cleared = new AddressSpace(List.of(), List.of(), own.codeAddress(), own.avoided());
        for (AddressSpace.Mapping each : own.mappings()) {
            AddressSpace.Storage old = each.storage();
            var zeros =
                    new AddressSpace.Mapping(new AddressSpace.Storage(old.name(), old.size(), ZEROS), each.address());
            cleared = cleared.with(each.overlaps(address, 1) ? zeros : each);
        }
        own = cleared;
    }

    AddressSpace space() {
        byte[] seeds = new byte[cellBytes];
        new Random(0).nextBytes(seeds);
        AddressSpace space = own.with(mapping("seeds", cells, cellBytes, Bytes.of(seeds)));
        if (hasTables()) {
            space = space.with(mapping("tables", near, powerOfTwo(nearBytes), ZEROS));
        }
        for (long offset = 0; isFar() && offset < FAR; offset += POOL) {
            space = space.with(mapping("pool", far + offset, POOL, ZEROS));
        }
        return space;
    }

    private static AddressSpace.Mapping mapping(String name, long address, long size, Bytes pattern) {
        return new AddressSpace.Mapping(new AddressSpace.Storage(name, (int) size, pattern), address);
    }

    private static long powerOfTwo(long least) {
        return Long.highestOneBit(2 * least - 1);
    }

    List<Code> beforePass() {
        List<Bytes> code = new ArrayList<>(List.of(target.reseed(key)));
        if (hasTables()) {
            long size = powerOfTwo(nearBytes);
            code.add(target.touch(near, size, written, 0, nearCells));
            code.add(target.warm(near, size, Math.min(size, WARMED), nearCells + Long.BYTES));
        }
        if (isFar()) {
            long flushed = Math.min(POOL, powerOfTwo(FLUSHED_PER_ACCESS * farAccesses));
            code.add(target.touch(far, FAR, written, POOL, farCells));
            code.add(target.evict(far, POOL, flushed, farCells + Long.BYTES));
        }
        return List.of(new Code.Raw(Bytes.join(code), "before each pass"));
    }
}
