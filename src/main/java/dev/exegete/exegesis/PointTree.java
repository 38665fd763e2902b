package dev.exegete.exegesis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A k-d tree over vectors, which finds those within a distance of one of them. A box that lies wholly inside or outside
 * that distance is settled at once, so dense clumps cost no more than single points.
 */
final class PointTree {
    private static final int LEAF = 8;

    private final double[][] vectors;
    private final double reachSquared;
    private final int[] order;
    private final boolean[] taken;
    private final Box root;

    PointTree(double[][] vectors, double reach) {
        this.vectors = vectors;
        reachSquared = reach * reach;
        order = IntStream.range(0, vectors.length).toArray();
        taken = new boolean[vectors.length];
        root = new Box(0, vectors.length);
    }

    /** Whether at least so many points, taken or not, are within reach of one, itself included. */
    boolean hasAround(int point, int wanted) {
        return root.count(vectors[point], wanted) >= wanted;
    }

    /** The points within reach of one that no earlier call gave, in ascending order. */
    List<Integer> takeAround(int point) {
        List<Integer> found = new ArrayList<>();
        root.take(vectors[point], found);
        Collections.sort(found);
        return found;
    }

    static double distanceSquared(double[] a, double[] b) {
        double sum = 0;
        for (int axis = 0; axis < a.length; axis++) {
            sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
        }
        return sum;
    }

    /** The smallest box around a range of {@code order}. */
    private final class Box {
        private final int from;
        private final int to;
        private final double[] low;
        private final double[] high;
        private final List<Box> halves;
        private int left;

        Box(int from, int to) {
            this.from = from;
            this.to = to;
            left = to - from;
            low = vectors[order[from]].clone();
            high = low.clone();
            int widest = 0;
            for (int axis = 0; axis < low.length; axis++) {
                for (int i = from; i < to; i++) {
                    low[axis] = Math.min(low[axis], vectors[order[i]][axis]);
                    high[axis] = Math.max(high[axis], vectors[order[i]][axis]);
                }
                widest = high[axis] - low[axis] > high[widest] - low[widest] ? axis : widest;
            }
            int middle = left > LEAF ? partition(widest) : from;
            halves = middle == from || middle == to ? List.of() : List.of(new Box(from, middle), new Box(middle, to));
        }

        private int partition(int axis) {
            double cut = Math.max(low[axis] / 2 + high[axis] / 2, Math.nextUp(low[axis]));
            int middle = from;
            for (int i = from; i < to; i++) {
                int point = order[i];
                if (vectors[point][axis] < cut) {
                    order[i] = order[middle];
                    order[middle++] = point;
                }
            }
            return middle;
        }

        /** Stops counting at {@code enough}. */
        int count(double[] centre, int enough) {
            if (nearest(centre) > reachSquared) {
                return 0;
            }
            if (farthest(centre) <= reachSquared) {
                return to - from;
            }
            int count = 0;
            if (halves.isEmpty()) {
                for (int i = from; i < to; i++) {
                    count += distanceSquared(vectors[order[i]], centre) <= reachSquared ? 1 : 0;
                }
                return count;
            }
            int nearer = halves.get(0).nearest(centre) <= halves.get(1).nearest(centre) ? 0 : 1;
            count = halves.get(nearer).count(centre, enough);
            return count >= enough ? count : count + halves.get(1 - nearer).count(centre, enough - count);
        }

        void take(double[] centre, List<Integer> found) {
            if (left == 0 || nearest(centre) > reachSquared) {
                return;
            }
            int before = found.size();
            for (Box half : halves) {
                half.take(centre, found);
            }
            for (int i = from; halves.isEmpty() && i < to; i++) {
                if (!taken[order[i]] && distanceSquared(vectors[order[i]], centre) <= reachSquared) {
                    taken[order[i]] = true;
                    found.add(order[i]);
                }
            }
            left -= found.size() - before;
        }

        private double nearest(double[] centre) {
            double sum = 0;
            for (int axis = 0; axis < low.length; axis++) {
                if (centre[axis] < low[axis] || centre[axis] > high[axis]) {
                    double gap = Math.max(low[axis] - centre[axis], centre[axis] - high[axis]);
                    sum += gap * gap;
                }
            }
            return sum;
        }

        private double farthest(double[] centre) {
            double sum = 0;
            for (int axis = 0; axis < low.length; axis++) {
                double gap = Math.max(centre[axis] - low[axis], high[axis] - centre[axis]);
                sum += gap * gap;
            }
            return sum;
        }
    }
}
