package dev.exegete.engine;

import dev.exegete.measurement.Header;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Says where results come from. Only timed ones name a CPU and a clock. */
record Headers(Placement place, Supplier<String> clock, Optional<String> modelFolder) {
    Header of(String command, boolean timed) {
        Optional<Placement> timedOn = timed ? Optional.of(place) : Optional.empty();
        return new Header(
                Header.FORMAT,
                command,
                Machine.version(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                timedOn.map(Placement::cpuName).orElse(null),
                timedOn.map(Placement::signature).orElse(null),
                place.llvm().cpu(),
                place.llvm().tables().triple(),
                place.settings().subtarget().attributes(),
                place.runner().cpus().kernel(),
                place.llvm().host().llvmVersion(),
                timed ? clock.get() : Header.NO_CLOCK,
                place.settings().seed(),
                List.of(),
                null,
                null,
                List.of(),
                modelFolder.orElse(null));
    }
}
