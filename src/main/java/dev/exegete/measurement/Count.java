package dev.exegete.measurement;

import org.jspecify.annotations.Nullable;

/**
 * How often an event happened for each copy of the code.
 *
 * @param value missing if the counter was multiplexed: it ran for only part of the time
 */
public record Count(String event, @Nullable Double value) {}
