package dev.exegete.harness;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.isa.Abi;
import dev.exegete.llvm.Bytes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds to a start-up script the system calls that give a program the memory which its user asked for. */
public final class Mappings {
    /** The first file that a process opens after its three standard ones. */
    private static final int FILE = 3;

    private static final int READ_AND_WRITE = 3;
    private static final int SHARED_AT_THIS_ADDRESS = 0x11;
    private static final int CHUNK_BYTES = 1 << 16;

    private final Map<Integer, Long> addresses = new LinkedHashMap<>();
    private int created = -1;

    /** All storages lie end to end in one file in memory, so that mappings of one storage share their pages. Each starts a page of any size. */
    public static Mappings add(Script script, AddressSpace space) {
        return new Mappings(script, space);
    }

    private Mappings(Script script, AddressSpace space) {
        List<AddressSpace.Storage> mapped = space.mappings().stream()
                .map(AddressSpace.Mapping::storage)
                .distinct()
                .toList();
        if (mapped.isEmpty()) {
            return;
        }
        created = script.systemCall(Abi.Syscall.MEMFD_CREATE, script.data(0), 0);
        Map<AddressSpace.Storage, Long> offsets = new HashMap<>();
        long end = 0;
        for (AddressSpace.Storage storage : mapped) {
            offsets.put(storage, end);
            script.systemCall(Abi.Syscall.LSEEK, FILE, end, 0);
            write(script, storage, mapped.size());
            end += (long) Math.ceilDiv(storage.size(), AddressSpace.LARGEST_PAGE) * AddressSpace.LARGEST_PAGE;
        }
        script.systemCall(Abi.Syscall.FTRUNCATE, FILE, end);
        for (AddressSpace.Mapping mapping : space.mappings()) {
            long offset = requireNonNull(offsets.get(mapping.storage()));
            int result = script.systemCall(
                    Abi.Syscall.MMAP,
                    mapping.address(),
                    mapping.storage().extent(),
                    READ_AND_WRITE,
                    SHARED_AT_THIS_ADDRESS,
                    FILE,
                    offset);
            addresses.put(result, mapping.address());
        }
    }

    /** Writes whole repeats of the pattern, in chunks that keep the script and its reply small. */
    private static void write(Script script, AddressSpace.Storage storage, int storages) {
        int period = storage.pattern().size();
        int wanted = Math.max(Math.min(AddressSpace.PAGE, CHUNK_BYTES / storages), storage.size() / (CHUNK_BYTES / 2));
        int chunk = Math.min(storage.size(), Math.ceilDiv(wanted, period) * period);
        long data = script.data(Bytes.of(storage.tiled(chunk)));
        script.repeat(storage.size() / chunk, () -> script.systemCall(Abi.Syscall.WRITE, FILE, data, chunk));
        script.systemCall(Abi.Syscall.WRITE, FILE, data, storage.size() % chunk);
    }

    /** Throws if the kernel refused any of it. */
    public void check(Reply reply) {
        if (created >= 0 && reply.words().get(created) != FILE) {
            throw new EnvironmentException("cannot create the snippet's memory: memfd_create gave "
                    + reply.words().get(created));
        }
        addresses.forEach((result, address) -> {
            if (reply.words().get(result) != address) {
                throw new BadInputException("the kernel refuses to map address " + address + " (errno "
                        + -reply.words().get(result) + "); it allows none below vm.mmap_min_addr,"
                        + " and none that is not a multiple of its page size");
            }
        });
    }
}
