package dev.exegete.semantics;

import java.util.Map;
import java.util.Optional;

/** Says which accesses of repeating code meet in memory. */
@FunctionalInterface
public interface Aliasing {
    /** Where an access is, so many iterations later. Two can meet only if their places differ by a constant. Empty if it meets none. */
    Optional<Linear> place(Inductions.Use use, int later);

    /** Accesses meet only where the code itself shows that they do. */
    static Aliasing certain(Inductions inductions) {
        return (use, later) -> use.access().lanes().isPresent()
                ? Optional.empty()
                : inductions.later(use.address(), later).map(address -> address.replace(Aliasing::fromItsSymbol));
    }

    private static Linear fromItsSymbol(Linear.Symbol symbol) {
        if (symbol instanceof Linear.Data(Reference(String name, long offset))) {
            Linear start = name.isEmpty() ? Linear.ZERO : Linear.of(new Linear.Data(new Reference(name, 0)));
            return start.plus(offset);
        }
        return Linear.of(symbol);
    }

    /** Accesses meet as they do when the code starts with these values. An index that is loaded may be the same each time. */
    static Aliasing given(Inductions inductions, Map<Linear.Symbol, Long> values) {
        return (use, later) -> {
            Linear address = inductions.withoutCopies(use.address());
            long stride = inductions.regularStep(address).value(values);
            if (inductions.step(address).isEmpty() || use.access().lanes().isPresent()) {
                return Optional.of(address.plus(later * stride));
            }
            // Streams of different strides cross only once, so each stride is a region of its own.
            Linear region = Linear.of(new Linear.Data(new Reference("stride", stride)));
            return Optional.of(region.plus(address.value(values) + later * stride));
        };
    }
}
