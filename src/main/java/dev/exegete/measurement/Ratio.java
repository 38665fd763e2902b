package dev.exegete.measurement;

/** One figure over another, with the range that their ranges allow. */
public record Ratio(double value, double low, double high) {}
