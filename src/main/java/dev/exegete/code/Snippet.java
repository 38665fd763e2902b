package dev.exegete.code;

import dev.exegete.llvm.Register;
import java.util.List;

/**
 * Code to be repeated and timed.
 *
 * @param copies how many copies of the thing measured are in the body; readings are per copy
 * @param instructions roughly how many instructions are in the body, which decides how often it is unrolled
 * @param heavy how many of them draw much power, as memory and vector instructions do. Cores throttle these until their
 *     supply voltage has risen, so where they come at a high rate the code runs for a while before it is timed.
 * @param observed registers whose final values are reported
 */
public record Snippet(
        String title,
        Setup setup,
        List<Code> body,
        int copies,
        int instructions,
        int heavy,
        Loop loop,
        List<Register> observed) {

    /** A snippet with one instruction in each piece of its body. */
    public static Snippet of(String title, Setup setup, List<Code> body, int copies, Loop loop) {
        return new Snippet(title, setup, List.copyOf(body), copies, body.size(), 0, loop, List.of());
    }

    public Snippet observing(List<Register> registers) {
        return new Snippet(title, setup, body, copies, instructions, heavy, loop, registers);
    }

    /** The same snippet, counted as heavy down to half an instruction a cycle. */
    public Snippet sustained() {
        return new Snippet(title + ", sustained", setup, body, copies, instructions, 2 * instructions, loop, observed);
    }
}
