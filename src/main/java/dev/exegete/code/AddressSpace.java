package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The memory that a user's code sees, in place of the {@link Scratch} memory.
 *
 * @param codeAddress where the snippet's set-up code must start, if that matters
 * @param avoided addresses that the harness must keep away from, besides the mappings
 */
public record AddressSpace(
        List<Storage> storages, List<Mapping> mappings, OptionalLong codeAddress, List<Long> avoided) {
    /** The smallest page of any target, to which users align their addresses. */
    public static final int PAGE = 4096;

    /** The largest page of any target, to which Exegete aligns the addresses that it chooses. */
    public static final int LARGEST_PAGE = 1 << 16;

    /** Memory that starts as {@code pattern}, repeated. The rest of its last page is zeros. */
    public record Storage(String name, int size, Bytes pattern, boolean isSection) {
        /** Memory that an annotation or a guess asks for, and that is no data section of a file. */
        public Storage(String name, int size, Bytes pattern) {
            this(name, size, pattern, false);
        }

        /** The pattern as the hex digits of the number that it is to a target. */
        public String digits(DataModel model) {
            return (model.isBigEndian() ? pattern : pattern.reversed()).hex();
        }

        /** The size in whole pages. */
        public int extent() {
            return Math.ceilDiv(size, PAGE) * PAGE;
        }

        /** The first {@code count} bytes of the endless pattern. */
        public byte[] tiled(int count) {
            byte[] once = pattern.toArray();
            byte[] bytes = new byte[count];
            for (int i = 0; i < count; i++) {
                bytes[i] = once[i % once.length];
            }
            return bytes;
        }
    }

    /** A place at which a storage appears. Mappings of one storage share their bytes. */
    public record Mapping(Storage storage, long address) {
        public boolean overlaps(long start, long size) {
            return address < start + size && start < address + storage.extent();
        }
    }

    public boolean isMapped(long start, long size) {
        return mappings.stream().anyMatch(mapping -> mapping.overlaps(start, size));
    }

    /** Whether nothing that the user's code may touch is in the range. */
    public boolean isFree(long start, long size) {
        return !isMapped(start, size)
                && LongStream.concat(codeAddress.stream(), avoided.stream().mapToLong(Long::longValue))
                        .noneMatch(address -> address >= start - size && address < start + 2 * size);
    }

    /** The first free range of this size at or after {@code from}, in steps of its size. */
    public long findFree(long from, long size) {
        return LongStream.iterate(from, start -> start + size)
                .filter(start -> isFree(start, size))
                .findFirst()
                .orElseThrow();
    }

    public AddressSpace with(Mapping mapping) {
        return new AddressSpace(
                Stream.concat(storages.stream(), Stream.of(mapping.storage()))
                        .distinct()
                        .toList(),
                Stream.concat(mappings.stream(), Stream.of(mapping)).toList(),
                codeAddress,
                avoided);
    }
}
