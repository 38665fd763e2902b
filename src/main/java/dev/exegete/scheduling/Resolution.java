package dev.exegete.scheduling;

import org.jspecify.annotations.Nullable;

/**
 * The class that an instruction's opcode and operands lead to.
 *
 * @param variant whether other operands could lead to another
 * @param described missing if the model has nothing to say about the class
 */
public record Resolution(
        int id,
        @Nullable String name,
        boolean variant,
        @Nullable SchedClass described) {}
