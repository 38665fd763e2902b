package dev.exegete.binary;

import dev.exegete.llvm.Binaries;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.ObjectTables;
import dev.exegete.semantics.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Where a linked file's calls of its own exported functions lead: through a stub of the PLT, or a slot of the GOT. */
final class DynamicLinks {
    /** A stub's jump comes within so many bytes of its start. */
    private static final int STUB_BYTES = 16;

    private final ObjectImage image;
    private final Map<Long, Reference> slots = new HashMap<>();

    /** By the address of each branch of the stubs, the slot that it jumps through. */
    private final NavigableMap<Long, OptionalLong> jumps = new TreeMap<>();

    /** Stubs are followed only if {@code llvm} is for the file's instruction set. */
    DynamicLinks(ObjectImage image, Llvm llvm) {
        this.image = image;
        image.tables()
                .slots()
                .forEach(slot -> slots.put(
                        slot.address(),
                        new Reference(slot.imported(), slot.imported().isEmpty() ? slot.target() : 0)));
        if (!slots.isEmpty()
                && llvm.tables().architecture().equals(image.tables().architecture())) {
            image.tables().sections().stream().filter(DynamicLinks::hasStubs).forEach(stubs -> read(stubs, llvm));
        }
    }

    static boolean hasStubs(ObjectTables.Section section) {
        return section.name().startsWith(".plt") && section.offset() >= 0;
    }

    private void read(ObjectTables.Section stubs, Llvm llvm) {
        Bytes code = image.bytes(stubs, stubs.address(), Binaries.BYTES_AT_ONCE);
        for (Branch branch : llvm.binaries().scan(List.of(code)).getFirst().branches()) {
            jumps.put(
                    stubs.address() + branch.place(),
                    branch.via() == Branch.Via.SLOT
                            ? OptionalLong.of(stubs.address() + branch.target())
                            : OptionalLong.empty());
        }
    }

    /** What a stub or a slot at a place leads to, in this file or by its name in another; or else the place itself. */
    Reference follow(Reference place) {
        if (!place.symbol().isEmpty()) {
            return place;
        }
        long slot = place.offset();
        Map.Entry<Long, OptionalLong> jump = jumps.ceilingEntry(slot);
        if (jump != null
                && jump.getKey() - slot < STUB_BYTES
                && image.section(place).filter(DynamicLinks::hasStubs).isPresent()) {
            slot = jump.getValue().orElse(slot);
        }
        return slots.getOrDefault(slot, place);
    }
}
