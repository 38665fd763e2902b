package dev.exegete.isa;

import dev.exegete.measurement.Reason;

/** Why an opcode is not run. */
public record Skip(Reason reason, String detail) implements Templates.Answer {}
