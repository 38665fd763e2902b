package dev.exegete.loops;

import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import java.util.List;

/** Why a loop cannot be run truthfully. */
final class Unrunnable extends RuntimeException {
    private final Reason reason;

    Unrunnable(Reason reason, String why) {
        super(why);
        this.reason = reason;
    }

    Unrunnable(String why) {
        this(Reason.UNSUPPORTED, why);
    }

    Trial trial() {
        return Trial.withoutEstimate(Status.SKIPPED, reason, String.valueOf(getMessage()), List.of());
    }
}
