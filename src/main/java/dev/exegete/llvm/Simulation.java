package dev.exegete.llvm;

import dev.exegete.scheduling.Forwarding;
import dev.exegete.scheduling.SchedClass;
import java.util.List;

/**
 * What MCA's pipeline made of a sequence.
 *
 * @param cycles for each number of passes that was asked for
 * @param width the uops that it dispatches in a cycle
 */
public record Simulation(List<Long> cycles, int width, boolean inOrder, List<Lowered> instructions) {
    /** The simulator cannot follow a call; this is llvm-mca's own stand-in for one. */
    public static final int CALL_LATENCY = 100;

    private static final int MOST_PASSES = 120;
    private static final int FEWEST_PASSES = 4;
    private static final int INSTRUCTIONS = 840;

    /** Passes come in dozens where there are that many, which the rhythm of two, three, four or six ports divides. */
    private static final int DOZEN = 12;

    /** Two numbers of passes through so many instructions. As in a measurement, their difference leaves out filling the pipeline. */
    public static List<Integer> lengths(int instructions) {
        int passes = Math.clamp((long) DOZEN * (INSTRUCTIONS / DOZEN / instructions), FEWEST_PASSES, MOST_PASSES);
        return List.of(passes, 2 * passes);
    }

    /** The cycles of one pass, from those of two {@link #lengths}. */
    public static double perPass(List<Integer> lengths, List<Long> cycles) {
        return (double) (cycles.getLast() - cycles.getFirst()) / (lengths.getLast() - lengths.getFirst());
    }

    /** What the pipeline takes one instruction to need. Each use is there again for every group around its resource. */
    public record Lowered(
            int uops, List<SchedClass.ResourceUse> uses, List<Read> reads, List<Write> writes, Forwarding forwarding) {}

    /** An independent read waits for no write, as in a zero idiom. */
    public record Read(Register register, int number, boolean independent) {}

    public record Write(Register register, int latency, int kind) {}

    static Simulation read(Wire.In in, Tables tables, int lengths, int instructions) {
        return new Simulation(
                in.repeat(lengths, in::number),
                in.integer(),
                in.flag(),
                in.repeat(instructions, () -> lowered(in, tables)));
    }

    private static Lowered lowered(Wire.In in, Tables tables) {
        int uops = in.integer();
        List<SchedClass.ResourceUse> uses =
                in.list(() -> new SchedClass.ResourceUse(in.text(), in.integer(), 0, in.integer()));
        List<Read> reads = in.list(() -> new Read(tables.registerAt(in.integer()), in.integer(), in.flag()));
        List<Write> writes = in.list(() -> new Write(tables.registerAt(in.integer()), in.integer(), in.integer()));
        var forwarding = new Forwarding(
                writes.stream().map(Write::kind).toList(),
                in.list(() -> new SchedClass.ReadAdvance(in.integer(), in.integer(), in.integer())));
        return new Lowered(uops, uses, reads, writes, forwarding);
    }
}
