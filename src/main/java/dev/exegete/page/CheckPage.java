package dev.exegete.page;

import com.samskivert.mustache.Mustache;
import dev.exegete.measurement.Labels;
import dev.exegete.modelgen.BlockCheck;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plots measured blocks against both models' predictions. The page has no script, and all of its text is escaped. */
public final class CheckPage {
    private static final int WORST = 100;

    /** Both axes run from an eighth of a cycle to 128, in doublings. */
    private static final int LEAST = -3;

    private static final int MOST = 7;
    private static final int SIDE = 400;

    private CheckPage() {}

    public static String of(String cpu, BlockCheck check) {
        List<BlockCheck.Block> blocks = check.blocks().stream()
                .sorted(Comparator.comparingDouble(block -> -BlockCheck.error(block, BlockCheck.Block::generated)))
                .toList();
        return Mustache.compiler()
                .compile(Page.resource("check.html"))
                .execute(Map.of(
                        "cpu",
                        cpu,
                        "style",
                        Page.resource("report.css"),
                        "count",
                        blocks.size(),
                        "ticks",
                        IntStream.rangeClosed(LEAST, MOST)
                                .filter(power -> power % 2 == 0)
                                .mapToObj(power -> Math.pow(2, power))
                                .map(cycles -> Map.of(
                                        "x",
                                        place(cycles),
                                        "y",
                                        SIDE - place(cycles),
                                        "label",
                                        cycles < 1 ? Labels.cycles(cycles) : Math.round(cycles)))
                                .toList(),
                        "plots",
                        List.of(
                                plot("LLVM's model", check, blocks, BlockCheck.Block::stock),
                                plot("The generated model", check, blocks, BlockCheck.Block::generated)),
                        "worst",
                        IntStream.range(0, Math.min(WORST, blocks.size()))
                                .mapToObj(rank -> Map.of(
                                        "rank",
                                        rank + 1,
                                        "input",
                                        blocks.get(rank).input(),
                                        "figures",
                                        figures(blocks.get(rank)),
                                        "listing",
                                        String.join("\n", blocks.get(rank).listing())))
                                .toList()));
    }

    private static long place(double cycles) {
        return Math.round(SIDE * Math.clamp((Math.log(cycles) / Math.log(2) - LEAST) / (MOST - LEAST), 0, 1));
    }

    private static String figures(BlockCheck.Block block) {
        Function<@Nullable Double, String> spelled = cycles -> cycles == null ? "none" : Labels.cycles(cycles);
        return "measured " + Labels.cycles(block.cycles()) + ", generated model " + spelled.apply(block.generated())
                + ", LLVM's " + spelled.apply(block.stock());
    }

    /** The worst are drawn last, and lead to their listings. */
    private static Map<String, Object> plot(
            String title,
            BlockCheck check,
            List<BlockCheck.Block> blocks,
            Function<BlockCheck.Block, @Nullable Double> prediction) {
        BlockCheck.Score score = check.score(prediction);
        List<Map<String, Object>> points = new ArrayList<>();
        for (int rank = blocks.size(); rank > 0; rank--) {
            BlockCheck.Block block = blocks.get(rank - 1);
            Double predicted = prediction.apply(block);
            if (predicted != null) {
                points.add(Map.of(
                        "x",
                        place(block.cycles()),
                        "y",
                        SIDE - place(predicted),
                        "rank",
                        rank,
                        "listed",
                        rank <= WORST,
                        "figures",
                        figures(block)));
            }
        }
        return Map.of(
                "title",
                title,
                "mean",
                BlockCheck.percent(score.mean()),
                "median",
                BlockCheck.percent(score.median()),
                "points",
                points);
    }
}
