package dev.exegete.isa.aarch64;

import static dev.exegete.isa.aarch64.A64Emitter.bits;
import static dev.exegete.isa.aarch64.A64Emitter.signed;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The instructions that name an address by its distance from their own, and so must change when they move. */
enum A64Relative {
    JUMP(0xfc000000, 0x14000000, 25, 0),
    CALL(0xfc000000, 0x94000000, 25, 0),
    ON_FLAGS(0xff000000, 0x54000000, 23, 5),
    ON_ZERO(0x7e000000, 0x34000000, 23, 5),
    ON_BIT(0x7e000000, 0x36000000, 18, 5),
    LITERAL(0x3b000000, 0x18000000, 23, 5),
    ADDRESS(0x9f000000, 0x10000000, 23, 5),
    PAGE(0x9f000000, 0x90000000, 23, 5);

    private static final int PAGE_BITS = 12;
    private static final List<A64Relative> ALL = List.of(values());

    private final int mask;
    private final int pattern;
    private final int high;
    private final int low;

    A64Relative(int mask, int pattern, int high, int low) {
        this.mask = mask;
        this.pattern = pattern;
        this.high = high;
        this.low = low;
    }

    static Optional<A64Relative> of(int word) {
        for (A64Relative kind : ALL) {
            if ((word & kind.mask) == kind.pattern) {
                return Optional.of(kind);
            }
        }
        return Optional.empty();
    }

    boolean isConditional() {
        return this == ON_FLAGS || this == ON_ZERO || this == ON_BIT;
    }

    /** These two keep the lowest two bits of their distance apart from the rest. */
    private boolean isSplit() {
        return this == ADDRESS || this == PAGE;
    }

    private int unit() {
        return this == PAGE ? PAGE_BITS : 0;
    }

    long target(int word, long place) {
        long distance = 4L * signed(word, high, low) + (isSplit() ? bits(word, 30, 29) : 0);
        return ((place >> unit()) + distance) << unit();
    }

    /** Empty if the target is out of reach. */
    OptionalInt aimed(int word, long place, long target) {
        long distance = (target >> unit()) - (place >> unit());
        int field = ((1 << (high - low + 1)) - 1) << low;
        int changed = (word & ~field) | ((int) (distance >> 2) << low & field);
        if (isSplit()) {
            changed = (changed & ~(3 << 29)) | (int) (distance & 3) << 29;
        }
        return target(changed, place) == target >> unit() << unit() ? OptionalInt.of(changed) : OptionalInt.empty();
    }
}
