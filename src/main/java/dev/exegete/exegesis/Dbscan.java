package dev.exegete.exegesis;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/** Density-based clustering (Ester and others, 1996). Each point is searched around once, and found once. */
final class Dbscan {
    private Dbscan() {}

    /**
     * The clusters in the order that they are met, each with its points in breadth-first order. The rest is noise.
     *
     * @param eligible which points may join a cluster; the others count only towards density, as in llvm-exegesis
     */
    static List<List<Integer>> clusters(double[][] vectors, IntPredicate eligible, double epsilon, int minPoints) {
        List<List<Integer>> clusters = new ArrayList<>();
        if (vectors.length == 0) {
            return clusters;
        }
        PointTree tree = new PointTree(vectors, epsilon);
        BitSet clustered = new BitSet();
        for (int seed = 0; seed < vectors.length; seed++) {
            if (clustered.get(seed) || !eligible.test(seed) || !tree.hasAround(seed, minPoints)) {
                continue;
            }
            List<Integer> cluster = new ArrayList<>(List.of(seed));
            clustered.set(seed);
            for (int next = 0; next < cluster.size(); next++) {
                if (!tree.hasAround(cluster.get(next), minPoints)) {
                    continue;
                }
                for (int point : tree.takeAround(cluster.get(next))) {
                    if (point != seed && eligible.test(point)) {
                        cluster.add(point);
                        clustered.set(point);
                    }
                }
            }
            clusters.add(cluster);
        }
        return clusters;
    }
}
