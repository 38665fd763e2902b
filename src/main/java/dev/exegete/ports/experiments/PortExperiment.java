package dev.exegete.ports.experiments;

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
        public static Mix of(List<Term> terms, int rounds) {
            return new Mix(terms, 0, rounds, 0);
        }

        /** One copy of an instruction among so many of a blocker. */
        public static Mix beside(String key, String blocker, int copies, int rounds) {
            return of(List.of(new Term(key, 1), new Term(blocker, copies)), rounds);
        }

        static Mix amongNops(String key, int nops, int rounds) {
            return new Mix(List.of(new Term(key, 1)), nops, rounds, 0);
        }

        public Mix again(int newAttempt) {
            return new Mix(terms, nops, rounds, newAttempt);
        }
    }

    /** A chain of {@code links} anchors, then the subject's copies in the middle of some NOPs; the time is for all. */
    record BufferFill(String anchor, int links, Term subject, int nops) implements PortExperiment {}

    /**
     * A chain in which the subject's input is ready after {@code steps} cycles, while a burst starts after one slow
     * instruction, the trigger. A second trigger closes each link, which the time is for.
     */
    record Burst(String subject, int steps, String trigger, Term burst) implements PortExperiment {}
}
