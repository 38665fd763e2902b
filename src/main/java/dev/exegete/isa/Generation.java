package dev.exegete.isa;

/**
 * Choices about which templates a target offers. A target ignores those that do not apply to it.
 *
 * @param onlyLongestVectors whether vector instructions run at their greatest length alone
 * @param everyRoundingMode whether each rounding mode that an instruction can name is a variant
 * @param onlyLowVectors whether to keep off the vector registers that take a longer encoding, as XMM8 does
 * @param neverRun whether the code is only to be looked at, so that it may be for any CPU, trap, or need the kernel's rights
 */
public record Generation(
        boolean onlyLongestVectors, boolean everyRoundingMode, boolean onlyLowVectors, boolean neverRun) {
    public static final Generation USUAL = new Generation(true, false, false, false);
}
