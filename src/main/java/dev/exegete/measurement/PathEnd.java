package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The input or the output of a path.
 *
 * @param name such as {@code src2}, or the register of an implicit operand
 * @param operand LLVM's number for it; missing for memory and for an implicit operand
 * @param file missing where a RUN file does not say
 * @param merged whether it is an input that only supplies the part of the result that is not computed
 */
public record PathEnd(
        String name, @Nullable Integer operand, @Nullable RegisterFile file, boolean merged) {
    public static final PathEnd MEMORY = new PathEnd("memory", null, RegisterFile.MEMORY, false);

    public PathEnd {
        requireNonNull(name, "from or to");
    }
}
