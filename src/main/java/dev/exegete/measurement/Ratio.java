package dev.exegete.measurement;

/** One figure over another, with the range that their ranges allow. */
public record Ratio(double value, double low, double high) {
    public Ratio dividedBy(double divisor) {
        return new Ratio(value / divisor, low / divisor, high / divisor);
    }
}
