package dev.exegete.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LanesTest {
    @Test
    void twoQuietCpusAreLentAtOnce() {
        Lanes lanes = new Lanes(List.of(4, 5), () -> 0);
        assertThat(List.of(lanes.take(), lanes.take())).containsExactly(4, 5);
    }

    @Test
    void cpusThatDisturbEachOtherTakeTurns() throws Exception {
        Lanes lanes = new Lanes(List.of(0, 1), () -> 0);
        lanes.giveBack(lanes.take(), 0);
        lanes.giveBack(lanes.take(), 0);
        int only = lanes.take();
        CompletableFuture<Integer> second = CompletableFuture.supplyAsync(lanes::take);
        Thread.sleep(50);
        assertThat(second).isNotDone();
        lanes.giveBack(only, 1);
        assertThat(second.get()).isEqualTo(only);
    }
}
