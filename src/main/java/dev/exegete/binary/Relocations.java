package dev.exegete.binary;

import dev.exegete.llvm.ObjectTables;
import dev.exegete.llvm.ObjectTables.Relocation;
import dev.exegete.llvm.ObjectTables.Section;
import dev.exegete.semantics.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the fields of an object file refer to. Whatever the format, a reference is what ELF calls a symbol plus an addend. */
final class Relocations {
    /** These only tell the linker what it may shorten, or add to the relocation beside them. */
    private static final Pattern MARKERS =
            Pattern.compile("R_\\w+_(NONE|RELAX|ALIGN|V4BX)|\\w+_RELOC_(ADDEND|PAIR)|IMAGE_REL_\\w+_(ABSOLUTE|PAIR)");

    private static final Pattern DISTANCE =
            Pattern.compile("IMAGE_REL_AMD64_REL32(?:_(\\d))?|X86_64_RELOC_(?:SIGNED(?:_\\d)?|BRANCH|GOT(?:_LOAD)?)");

    /** The bytes of an address. */
    private static final Map<String, Integer> ADDRESSES = Map.of(
            "IMAGE_REL_AMD64_ADDR64", Long.BYTES,
            "IMAGE_REL_AMD64_ADDR32", Integer.BYTES,
            "X86_64_RELOC_UNSIGNED", Long.BYTES);

    /** A branch whose distance is known, since it leads within its section. */
    private record Filled(BranchField field, long distance) {}

    private final ObjectTables tables;
    private final ByteBuffer file;
    private final Map<Integer, NavigableMap<Long, Reference>> references = new HashMap<>();
    private final Map<Integer, NavigableMap<Long, Filled>> branches = new HashMap<>();

    /** By the symbol that stands for it, the type of each reference whose target is not worked out. */
    private final Map<String, String> unresolved = new HashMap<>();

    Relocations(ObjectTables tables, ByteBuffer file) {
        this.tables = tables;
        this.file = file;
        Map<Integer, Section> sections = new HashMap<>();
        tables.sections().forEach(section -> sections.put(section.index(), section));
        for (Relocation each : tables.relocations()) {
            Section section = sections.get(each.section());
            if (section != null
                    && section.offset() >= 0
                    && section.holds(section.address() + each.offset())
                    && !MARKERS.matcher(each.type()).matches()) {
                add(section, each);
            }
        }
    }

    /** What places in a section of an object are counted from, so that two names for one place are one. */
    static String symbol(int section) {
        return "#" + section;
    }

    private void add(Section section, Relocation relocation) {
        long place = section.address() + relocation.offset();
        long distance = relocation.symbolValue() + relocation.addend() - place;
        Optional<BranchField> field = BranchField.of(relocation.type())
                .filter(known -> relocation.symbolSection() == section.index() && known.fits(distance));
        if (field.isPresent()) {
            branches.computeIfAbsent(section.index(), _ -> new TreeMap<>())
                    .put(place, new Filled(field.get(), distance));
        } else {
            references
                    .computeIfAbsent(section.index(), _ -> new TreeMap<>())
                    .put(place, reference(section, relocation));
        }
    }

    private Reference reference(Section section, Relocation relocation) {
        OptionalLong addend = addend(section, relocation);
        if (addend.isEmpty()) {
            String symbol = relocation.symbol() + "@" + relocation.type();
            unresolved.put(symbol, relocation.type());
            return new Reference(symbol, 0);
        }
        return relocation.symbolSection() < 0
                ? new Reference(relocation.symbol(), addend.getAsLong())
                : new Reference(symbol(relocation.symbolSection()), relocation.symbolValue() + addend.getAsLong());
    }

    /** COFF and Mach-O keep it in the field, and count a distance from the end of that. */
    private OptionalLong addend(Section section, Relocation relocation) {
        if (tables.format() == ObjectTables.Format.ELF) {
            return OptionalLong.of(relocation.addend());
        }
        Matcher distance = DISTANCE.matcher(relocation.type());
        boolean relative = distance.matches();
        int bytes = relative ? Integer.BYTES : ADDRESSES.getOrDefault(relocation.type(), 0);
        if (bytes == 0 || relocation.offset() + bytes > section.size()) {
            return OptionalLong.empty();
        }
        int position = (int) (section.offset() + relocation.offset());
        long held = bytes == Long.BYTES ? file.getLong(position) : file.getInt(position);
        if (!relative) {
            return OptionalLong.of(held);
        }
        if (relocation.symbol().isEmpty()) {
            // Mach-O names only the section, and the field holds the distance within the object.
            return OptionalLong.of(held + section.address() + relocation.offset());
        }
        return OptionalLong.of(held - bytes - Integer.parseInt(Objects.requireNonNullElse(distance.group(1), "0")));
    }

    /** By the address of its field, each symbol that a section names. */
    NavigableMap<Long, Reference> of(Section section) {
        return references.getOrDefault(section.index(), Collections.emptyNavigableMap());
    }

    Optional<String> unresolved(Reference place) {
        return Optional.ofNullable(unresolved.get(place.symbol()));
    }

    /** Fills in the branches of some bytes from an address on, as a linker would that shortens nothing. */
    void link(Section section, long address, byte[] bytes) {
        ByteBuffer code = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        branches.getOrDefault(section.index(), Collections.emptyNavigableMap())
                .subMap(address, address + bytes.length)
                .forEach((place, branch) -> branch.field.fill(code, (int) (place - address), branch.distance));
    }
}
