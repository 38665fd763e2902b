package dev.exegete.isa.aarch64;

import static dev.exegete.isa.aarch64.A64Emitter.bit;
import static dev.exegete.isa.aarch64.A64Emitter.bits;
import static dev.exegete.isa.aarch64.A64Emitter.signed;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * What an instruction loads or stores through a base register, read from its encoding: a translation cannot wait for the bridge.
 *
 * @param index -1 if there is none
 * @param extension of the index, as its encoding has it
 * @param lanes for SVE, the logarithm of an element's bytes. Each lane then takes {@code bytes}, and the displacement counts whole accesses.
 */
record A64Memory(
        int base, int index, int extension, int shift, int displacement, int bytes, boolean writes, OptionalInt lanes) {
    /** What {@code DC ZVA} clears on every core but A64FX. */
    private static final int ZEROED_BYTES = 64;

    /** Empty also for gathers, scatters, tags, signed pointers, and the copy and set instructions. */
    static Optional<A64Memory> of(int word) {
        if ((word & 0xffffffe0) == 0xd50b7420) {
            return Optional.of(new A64Memory(bits(word, 4, 0), -1, 0, 0, 0, ZEROED_BYTES, true, OptionalInt.empty()));
        }
        if (bits(word, 28, 25) == 0b0010) {
            return scalable(word);
        }
        if (!bit(word, 27) || bit(word, 25)) {
            return Optional.empty();
        }
        return switch (bits(word, 29, 28)) {
            case 0 -> Optional.of(bit(word, 26) ? structure(word) : exclusive(word));
            case 1 ->
                (word & 0x3f200c00) == 0x19000000
                        ? Optional.of(at(word, signed(word, 20, 12), 1 << bits(word, 31, 30), bits(word, 23, 22) == 0))
                        : Optional.empty();
            case 2 -> Optional.of(pair(word));
            default -> single(word);
        };
    }

    /** The copy and set instructions, which a sample can find halfway. */
    static boolean isBulk(int word) {
        return (word & 0x3b200c00) == 0x19000400;
    }

    private static A64Memory at(int word, int displacement, int bytes, boolean writes) {
        return new A64Memory(bits(word, 9, 5), -1, 0, 0, displacement, bytes, writes, OptionalInt.empty());
    }

    /** Also those that acquire, release, or compare and swap. */
    private static A64Memory exclusive(int word) {
        boolean paired = bit(word, 21) && !bit(word, 23);
        boolean swaps = bit(word, 21) && (bit(word, 23) || !bit(word, 31));
        return at(word, 0, paired ? 8 << bits(word, 30, 30) : 1 << bits(word, 31, 30), swaps || !bit(word, 22));
    }

    private static A64Memory structure(int word) {
        if (bit(word, 24)) {
            int registers = (bits(word, 13, 13) << 1 | bits(word, 21, 21)) + 1;
            int scale =
                    switch (bits(word, 15, 14)) {
                        case 3 -> bits(word, 11, 10);
                        case 2 -> 2 + bits(word, 10, 10);
                        default -> bits(word, 15, 14);
                    };
            return at(word, 0, registers << scale, !bit(word, 22));
        }
        int registers = bits(word, 15, 12) == 0b0111 ? 1 : 4 - bits(word, 15, 14);
        return at(word, 0, registers * (8 << bits(word, 30, 30)), !bit(word, 22));
    }

    private static A64Memory pair(int word) {
        int scale = 2 + (bit(word, 26) ? bits(word, 31, 30) : bits(word, 31, 31));
        boolean stepsAfter = bits(word, 24, 23) == 1;
        return at(word, stepsAfter ? 0 : signed(word, 21, 15) << scale, 2 << scale, !bit(word, 22));
    }

    private static Optional<A64Memory> single(int word) {
        boolean vector = bit(word, 26);
        int scale = vector && bit(word, 23) ? 4 : bits(word, 31, 30);
        boolean writes = !bit(word, 22) && (vector || !bit(word, 23));
        int mode = bits(word, 11, 10);
        if (bit(word, 24)) {
            return Optional.of(at(word, bits(word, 21, 10) << scale, 1 << scale, writes));
        }
        if (!bit(word, 21)) {
            return Optional.of(at(word, mode == 1 ? 0 : signed(word, 20, 12), 1 << scale, writes));
        }
        if (mode == 0) {
            // All are atomic but LDAPR.
            return Optional.of(at(word, 0, 1 << scale, bits(word, 15, 12) != 0b1100));
        }
        if (mode != 2) {
            return Optional.empty();
        }
        int shift = bit(word, 12) ? scale : 0;
        return Optional.of(new A64Memory(
                bits(word, 9, 5), index(word), bits(word, 15, 13), shift, 0, 1 << scale, writes, OptionalInt.empty()));
    }

    private static int index(int word) {
        return bits(word, 20, 16) == A64Emitter.SP ? -1 : bits(word, 20, 16);
    }

    /** SVE's contiguous loads and stores. */
    private static Optional<A64Memory> scalable(int word) {
        boolean writes = bits(word, 31, 29) == 0b111;
        int mode = bits(word, 15, 13);
        if ((word & 0xffc0e000) == 0x85804000 || (word & 0xffc0e000) == 0xe5804000) {
            int vectors = signed(word, 21, 16) << 3 | bits(word, 12, 10);
            return Optional.of(new A64Memory(bits(word, 9, 5), -1, 0, 0, vectors, 1, writes, OptionalInt.of(0)));
        }
        boolean indexed = mode == 0b010 || mode == 0b011 || (!writes && mode == 0b110);
        boolean displaced = mode == 0b111 || (!writes && mode == 0b101);
        if (!(writes || bits(word, 31, 29) == 0b101) || !(indexed || displaced)) {
            return Optional.empty();
        }
        int stored = bits(word, 24, 23);
        int element = bits(word, 22, 21);
        int registers = 1;
        if (writes ? mode == 0b011 || (displaced && bit(word, 20)) : mode >= 0b110) {
            registers = element + 1;
            element = stored;
        } else if (element < stored) {
            // A load that extends the sign has both sizes inverted.
            stored = 3 - stored;
            element = 3 - element;
        }
        return Optional.of(new A64Memory(
                bits(word, 9, 5),
                indexed ? index(word) : -1,
                A64Emitter.WHOLE,
                stored,
                indexed ? 0 : signed(word, 19, 16),
                registers << stored,
                writes,
                OptionalInt.of(element)));
    }
}
