package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CpuPoolTest {
    @Test
    void twoQuietCpusAreLentAtOnce() {
        CpuPool pool = new CpuPool(List.of(4, 5));
        assertThat(List.of(pool.take(false), pool.take(false)))
                .containsExactly(new CpuPool.Lease(4, true), new CpuPool.Lease(5, true));
    }

    @Test
    void aBusyCpuGoesToWorkThatASiblingDoesNotSlow() {
        CpuPool pool = new CpuPool(List.of(0, 1));
        pool.giveBack(pool.take(false).cpu(), 0);
        assertThat(pool.take(true)).isEqualTo(new CpuPool.Lease(0, false));
        assertThat(pool.take(false)).isEqualTo(new CpuPool.Lease(1, true));
    }

    @Test
    void otherWorkWaitsForTheQuietCpu() throws Exception {
        CpuPool pool = new CpuPool(List.of(0, 1));
        pool.giveBack(pool.take(false).cpu(), 0);
        int quiet = pool.take(false).cpu();
        CompletableFuture<CpuPool.Lease> second = CompletableFuture.supplyAsync(() -> pool.take(false));
        Thread.sleep(50);
        assertThat(second).isNotDone();
        pool.giveBack(quiet, 1);
        assertThat(second.get()).isEqualTo(new CpuPool.Lease(quiet, true));
    }
}
