package dev.exegete.target;

/**
 * Choices about which templates a target offers. A target ignores those that do not apply to it.
 *
 * @param onlyLongestVectors whether vector instructions run at their greatest length alone
 * @param everyRoundingMode whether each rounding mode that an instruction can name is a variant
 * @param onlyLowVectors whether to keep off the vector registers that take a longer encoding, as XMM8 does
 */
public record Generation(boolean onlyLongestVectors, boolean everyRoundingMode, boolean onlyLowVectors) {
    public static final Generation USUAL = new Generation(true, false, false);
}
