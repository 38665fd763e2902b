package dev.exegete.ports;

/** The tuned constants of port inference. The width, the buffer and the sets of ports are learned from the core. */
final class PortHeuristics {
    /** Each step of the inference starts processes of its own, so a batch has to be large to be worth them. */
    static final int OPCODES_PER_BATCH = 900;

    /** A saturated set gives one over a whole number of cycles, to within this share. */
    static final double WHOLE = 0.05;

    /** Nothing beats its ports by more than this share. What seems to has more of them, and another limit, such as register reads. */
    static final double BEATS_PORTS = 0.02;

    /** Two instructions take turns from this share of the sum of their own times. One port apart in eight gives 0.89. */
    static final double ADDITIVE = 0.93;

    /** From so many cycles a copy, a single uop must be holding a unit that is not pipelined. */
    static final double UNPIPELINED = 1.8;

    /** An instruction that needs a port takes a cycle at least, less the noise of a chain. */
    static final double ONE_CYCLE = 0.9;

    /** Beyond this throughput the stream of blockers is so long that one uop is lost in its error. */
    static final double SLOWEST_TO_BLOCK = 12;

    /** A stream that takes more than this share of the width shows the front end, and no port. */
    static final double BELOW_WIDTH = 0.92;

    /** From this share of the width, a blocker is slowed by anything that takes a slot, so it is also timed beside NOPs. */
    static final double NEAR_WIDTH = 0.7;

    /** A mix that fills the front end or a cap can take this many times as long as that implies, with no port in common. */
    static final double CROWDED = 1.15;

    /** How far from a whole number of slots a reading may be: a third, so that half a slot is never taken for a whole one. */
    static final double SLOT_TOLERANCE = 0.35;

    /** Decoders make up to four uops of an instruction; more slots than that come from the microcode sequencer. */
    static final double MICROCODE_SLOTS = 4.5;

    /** A blocker that is slowed by less than so many uops has met none. */
    static final double SLOWED = 0.3;

    /** Uops that a reading may be off by and still be nearer to the fit than to another. */
    static final double EXPLAINED = 0.45;

    /** A fit is withheld if a blocker's reading is this many uops away from it, and this share of its cycles. */
    static final double CONTRADICTED = 1.5;

    static final double CONTRADICTED_SHARE = 0.5;

    /** Code can fall into a poor rhythm, so a doubtful mix is tried in up to so many orders, and the fastest counts. */
    static final int ORDERS = 3;

    /** A limit that takes this share of an instruction's time per copy is why it runs no faster. */
    static final double EXPLAINS_RATE = 0.75;

    /** No code runs faster than its ports allow. Two timings of one loop can differ by this factor. */
    static final double RATE_TOLERANCE = 1.08;

    /** A mix of blockers that takes this many times as long as the map says has met a port that the map lacks. */
    static final double UNEXPECTED = 1.3;

    /** So many times, the unconfirmed members of a class get a new leader. Those that are left then stand alone. */
    static final int LEADERS = 2;

    /** Ports are withheld from a kind of instruction if they miss half of its mixes by this share, or if this share of them runs too fast. */
    static final double FAILED_ERROR = 0.3;

    /** A map is not learned if this share of its experiments found no quiet core, or twice as many opcodes did: it might lack a set. */
    static final double MOST_MISSING = 0.05;

    /** Fewer mixes than this refute nothing. */
    static final int FEWEST_MIXES = 20;

    private PortHeuristics() {}
}
