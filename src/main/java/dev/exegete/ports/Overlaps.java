package dev.exegete.ports;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds sets of ports, one for each kind of blocker, that overlap as the blockers' times in pairs say. Two kinds with
 * {@code a} and {@code b} ports, {@code c} of them common, take {@code (a + b) / (a + b - c)} cycles for a cycle's worth
 * of each. The search is simulated annealing from a fixed seed.
 */
final class Overlaps {
    private static final int RESTARTS = 12;
    private static final int STEPS = 40_000;
    /** A pair can lose time to the scheduler but never gain any, so too much overlap is the worse error. */
    private static final double TOO_SLOW = 6;

    private static final double PER_PORT = 0.002;

    private final int[] sizes;
    private final boolean[] memory;
    /** By pair of kinds and number of common ports. */
    private final double[][][] costs;

    /** {@code times} has NaN for a pair that could not be timed. */
    Overlaps(Core core, List<Blockers.Kind> kinds, double[][] times, double width) {
        int count = kinds.size();
        this.sizes = kinds.stream().mapToInt(Blockers.Kind::ports).toArray();
        this.memory = new boolean[count];
        this.costs = new double[count][count][];
        for (int a = 0; a < count; a++) {
            memory[a] = kinds.get(a).blocker().access() != PortMap.Access.NONE;
            for (int b = 0; b < count; b++) {
                Set<Core.Side> one = core.sides(kinds.get(a).blocker().key());
                Set<Core.Side> other = core.sides(kinds.get(b).blocker().key());
                costs[a][b] = costs(sizes[a], sizes[b], a == b ? Double.NaN : times[a][b], width);
                if (meetOnTheWay(one, other) || meetOnTheWay(other, one)) {
                    Arrays.setAll(costs[a][b], common -> 2 * PER_PORT * common);
                }
            }
        }
    }

    /**
     * Where general registers have ports of their own, a transfer takes one on each side and so fits in no single set.
     * It stands for the other side; where the two sides share ports, other pairs show that.
     */
    private static boolean meetOnTheWay(Set<Core.Side> transfer, Set<Core.Side> other) {
        return transfer.size() > 1 && other.equals(Set.of(Core.Side.GENERAL));
    }

    private static double[] costs(int a, int b, double time, double width) {
        double[] costs = new double[Math.min(a, b) + 1];
        // Sets of different sizes cannot take turns outright. That is a stall, which says nothing of a common port.
        double seen = a != b && time > 1.95 ? 1 : time;
        for (int common = 0; common < costs.length && !Double.isNaN(time); common++) {
            double off =
                    Math.max((double) (a + b) / (a + b - common), (a + b) / width) - Math.max(seen, (a + b) / width);
            costs[common] = off > 0 ? TOO_SLOW * Math.max(0, off - 0.03) : -off;
        }
        return costs;
    }

    /** A mask for each kind. */
    int[] solve() {
        Random random = new Random(0);
        return Stream.generate(() -> anneal(random))
                .limit(RESTARTS)
                .min(Comparator.comparingDouble(this::cost))
                .orElseThrow();
    }

    private int[] anneal(Random random) {
        int[] masks = Arrays.stream(sizes).map(size -> (1 << size) - 1).toArray();
        for (int step = 0; step < STEPS && masks.length > 0; step++) {
            double heat = 0.3 * Math.pow(0.001, (double) step / STEPS);
            int kind = random.nextInt(masks.length);
            int old = masks[kind];
            double before = cost(masks, kind);
            int gone = pick(old, random);
            int source = random.nextBoolean() ? masks[random.nextInt(masks.length)] & ~old : 0;
            masks[kind] = (old & ~gone) | pick(source == 0 ? ~old & ((1 << PortGroup.MOST_PORTS) - 1) : source, random);
            if (random.nextDouble() > Math.exp((before - cost(masks, kind)) / heat)) {
                masks[kind] = old;
            }
        }
        return masks;
    }

    private static int pick(int mask, Random random) {
        int rest = mask;
        for (int skip = random.nextInt(Integer.bitCount(mask)); skip > 0; skip--) {
            rest &= rest - 1;
        }
        return Integer.lowestOneBit(rest);
    }

    private double cost(int[] masks) {
        return IntStream.range(0, masks.length)
                .mapToDouble(kind -> cost(masks, kind))
                .sum();
    }

    /** Where timing cannot tell, fewer ports are likelier, but not ports that both compute and access memory. */
    private double cost(int[] masks, int kind) {
        double cost = 0;
        int computing = 0;
        int accessing = 0;
        for (int other = 0; other < masks.length; other++) {
            cost += costs[kind][other][Integer.bitCount(masks[kind] & masks[other])];
            computing |= memory[other] ? 0 : masks[other];
            accessing |= memory[other] ? masks[other] : 0;
        }
        return cost
                + PER_PORT
                        * (Integer.bitCount(computing)
                                + Integer.bitCount(accessing)
                                + Integer.bitCount(computing & accessing));
    }
}
