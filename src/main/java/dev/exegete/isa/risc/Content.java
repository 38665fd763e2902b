package dev.exegete.isa.risc;

import dev.exegete.code.Value;
import dev.exegete.isa.Variable;
import java.util.List;

/** What an input holds, and how much that matters. */
public record Content(Variable.Role role, Value value) {
    /** A normal number that is no power of two, in every floating-point format; and a large integer of any width. */
    public static final Value ORDINARY = Value.of(0x3f91_3f92_3f91_3f92L);

    /** For a division: a long quotient in 32 bits as in 64. */
    public static final Content DIVIDEND = exact(Value.of(0x7654_3210_7654_3210L));

    public static final Content DIVISOR = exact(Value.of(7));

    public static Content data(Value value) {
        return new Content(Variable.Role.DATA, value);
    }

    public static Content bounded(Value value) {
        return new Content(Variable.Role.BOUNDED, value);
    }

    public static Content exact(Value value) {
        return new Content(Variable.Role.EXACT, value);
    }

    /** 1.0 in each lane of so many bits, from which sums grow slowly and products not at all. */
    public static Value one(int bits) {
        return switch (bits) {
            case 16 -> Value.of(0x3c00_3c00_3c00_3c00L);
            case 32 -> Value.of(0x3f80_0000_3f80_0000L);
            case 64 -> Value.of(0x3ff0_0000_0000_0000L);
            default -> new Value(List.of(0L, 0x3fff_0000_0000_0000L));
        };
    }
}
