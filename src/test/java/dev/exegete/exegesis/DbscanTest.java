package dev.exegete.exegesis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DbscanTest {
    /** The textbook algorithm, which compares every point with every other. */
    private static List<List<Integer>> plainly(double[][] vectors, double epsilon, int minPoints) {
        IntFunction<List<Integer>> around = point -> IntStream.range(0, vectors.length)
                .filter(other -> PointTree.distanceSquared(vectors[point], vectors[other]) <= epsilon * epsilon)
                .boxed()
                .toList();
        List<List<Integer>> clusters = new ArrayList<>();
        Set<Integer> placed = new HashSet<>();
        for (int seed = 0; seed < vectors.length; seed++) {
            if (around.apply(seed).size() >= minPoints && placed.add(seed)) {
                List<Integer> cluster = new ArrayList<>(List.of(seed));
                for (int next = 0; next < cluster.size(); next++) {
                    List<Integer> near = around.apply(cluster.get(next));
                    near.stream()
                            .filter(point -> near.size() >= minPoints && placed.add(point))
                            .forEach(cluster::add);
                }
                clusters.add(cluster);
            }
        }
        return clusters;
    }

    @Test
    void theTreeChangesNeitherClustersNorTheirOrder() {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            int axes = 1 + seed % 4;
            // On a grid of twentieths, many points coincide and many distances are the bound itself.
            int steps = 3 + random.nextInt(axes == 1 ? 400 : 14);
            double[][] vectors = Stream.generate(() -> random.ints(axes, 0, steps)
                            .mapToDouble(step -> step * 0.05)
                            .toArray())
                    .limit(random.nextInt(200))
                    .toArray(double[][]::new);
            int minPoints = random.nextInt(7);
            assertThat(Dbscan.clusters(vectors, _ -> true, 0.1, minPoints))
                    .as("seed %d", seed)
                    .isEqualTo(plainly(vectors, 0.1, minPoints));
        }
    }
}
