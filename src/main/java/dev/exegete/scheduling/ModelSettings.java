package dev.exegete.scheduling;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one of LLVM's models sets, apart from its classes, its resources and what {@link CoreProperty} names.
 *
 * @param buffers the BufferSize of each resource; -1 where it shares the core's
 * @param retireBuffer with {@code retireWidth}, the RetireControlUnit; 0 without one
 * @param loadQueue a resource's name, like {@code storeQueue}
 */
public record ModelSettings(
        int loopBuffer,
        int highLatency,
        boolean postRaScheduler,
        boolean complete,
        boolean intervals,
        Map<String, Integer> buffers,
        int retireBuffer,
        int retireWidth,
        @Nullable String loadQueue,
        @Nullable String storeQueue,
        List<RegisterFile> registerFiles) {
    /** The physical registers behind some register classes. 0 moves a cycle stands for no limit. */
    public record RegisterFile(
            String name, int registers, List<Cost> costs, int movesPerCycle, boolean zeroMovesOnly) {}

    /** A write to a register of the class takes so many physical ones. */
    public record Cost(String registerClass, int registers, boolean eliminatesMoves) {}
}
