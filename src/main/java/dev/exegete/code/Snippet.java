package dev.exegete.code;

import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Optional;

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
        List<Register> observed,
        Timing timing) {

    /** A snippet with one instruction in each piece of its body. */
    public static Snippet of(String title, Setup setup, List<Code> body, int copies, Loop loop) {
        return new Snippet(title, setup, List.copyOf(body), copies, body.size(), 0, loop, List.of(), Timing.USUAL);
    }

    /** Its body, if that is of this kind. */
    public Optional<Code.Scaled> scaled() {
        return body.getFirst() instanceof Code.Scaled scaled ? Optional.of(scaled) : Optional.empty();
    }

    public Snippet observing(List<Register> registers) {
        return new Snippet(title, setup, body, copies, instructions, heavy, loop, registers, timing);
    }

    public Snippet with(Timing newTiming) {
        return new Snippet(title, setup, body, copies, instructions, heavy, loop, observed, newTiming);
    }

    /** The same snippet in short loops that run for a while before they are timed, and so come from the uop cache. */
    public Snippet compact() {
        return new Snippet(
                title + ", compact",
                setup,
                body,
                copies,
                instructions,
                heavy,
                loop,
                observed,
                new Timing(timing.vectorBytes(), true, timing.sharedFrom()));
    }

    /** The same snippet, whose rounds on a shared core count if it takes at least so many cycles a copy. */
    public Snippet sharedFrom(double cycles) {
        return with(new Timing(timing.vectorBytes(), timing.compact(), cycles));
    }

    /** The same snippet, counted as heavy down to half an instruction a cycle. */
    public Snippet sustained() {
        return new Snippet(
                title + ", sustained", setup, body, copies, instructions, 2 * instructions, loop, observed, timing);
    }
}
