package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CpuPoolTest {
    @Test
    void twoQuietCpusAreLentAtOnce() {
        CpuPool cpuPool = new CpuPool(List.of(4, 5), () -> 0);
        assertThat(List.of(cpuPool.take(), cpuPool.take())).containsExactly(4, 5);
    }

    @Test
    void cpusThatDisturbEachOtherTakeTurns() throws Exception {
        CpuPool cpuPool = new CpuPool(List.of(0, 1), () -> 0);
        cpuPool.giveBack(cpuPool.take(), 0);
        cpuPool.giveBack(cpuPool.take(), 0);
        int only = cpuPool.take();
        CompletableFuture<Integer> second = CompletableFuture.supplyAsync(cpuPool::take);
        Thread.sleep(50);
        assertThat(second).isNotDone();
        cpuPool.giveBack(only, 1);
        assertThat(second.get()).isEqualTo(only);
    }
}
