package dev.exegete.ports;

import java.util.List;

/** A loop to be timed. Instructions are named by the keys of their results. */
public sealed interface PortExperiment {
    record Term(String key, int count) {}

    /**
     * Independent copies and NOPs; the time is for one round of them.
     *
     * @param attempt 0 for the plainest order; each other number is another order, run on a warmed-up core
     */
    record Mix(List<Term> terms, int nops, int rounds, int attempt) implements PortExperiment {
        Mix again(int newAttempt) {
            return new Mix(terms, nops, rounds, newAttempt);
        }
    }

    /** A chain of {@code links} anchors, then the subject's copies in the middle of some NOPs; the time is for all. */
    record Shadow(String anchor, int links, Term subject, int nops) implements PortExperiment {}

    /**
     * A chain in which the subject's input is ready after {@code steps} cycles, while a burst starts after one fuse. A
     * second fuse closes each link, which the time is for.
     */
    record Burst(String subject, int steps, String fuse, Term burst) implements PortExperiment {}
}
