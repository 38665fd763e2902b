package dev.exegete.binary;

import dev.exegete.llvm.Binaries;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Scan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Finds the loops of many functions at once. */
public final class LoopFinder {
    private LoopFinder() {}

    /** The loops of some functions, in the order of their places. LLVM decodes one batch while the loops of another are found. */
    public static List<FoundLoop> find(Llvm llvm, Stream<FunctionCode> functions) {
        return find(llvm, functions, (_, _) -> {});
    }

    /** {@code unreadable} is given, on any thread, the first offset of each function at which bytes that are no instruction break a loop. */
    public static List<FoundLoop> find(
            Llvm llvm, Stream<FunctionCode> functions, ObjIntConsumer<FunctionCode> unreadable) {
        List<List<FunctionCode>> batches = new ArrayList<>();
        long bytes = Long.MAX_VALUE;
        for (FunctionCode function : functions.toList()) {
            if (bytes > Binaries.BYTES_AT_ONCE / 2) {
                batches.add(new ArrayList<>());
                bytes = 0;
            }
            batches.getLast().add(function);
            bytes += function.code().size();
        }
        return batches.stream()
                .gather(Gatherers.mapConcurrent(3, batch -> {
                    Iterator<Scan> scans = llvm.binaries()
                            .scan(batch.stream().map(FunctionCode::code).toList())
                            .iterator();
                    return batch.stream()
                            .flatMap(function -> of(function, scans.next(), unreadable).stream())
                            .toList();
                }))
                .flatMap(List::stream)
                .toList();
    }

    private static List<FoundLoop> of(FunctionCode function, Scan scan, ObjIntConsumer<FunctionCode> unreadable) {
        JumpTables.Flow flow = JumpTables.flow(function, scan);
        List<Branch> backward = flow.branches().stream()
                .filter(branch -> branch.kind() != Branch.Kind.CALL
                        && function.target(branch).orElse(Integer.MAX_VALUE) <= branch.place())
                .toList();
        flow.branches().stream()
                .filter(each -> each.via() == Branch.Via.UNREADABLE
                        && backward.stream()
                                .anyMatch(back -> back.target() <= each.place() && each.place() < back.place()))
                .findFirst()
                .ifPresent(each -> unreadable.accept(function, each.place()));
        boolean caseBefore = flow.cases().entrySet().stream()
                .anyMatch(jump ->
                        Collections.min(jump.getValue()) <= jump.getKey().place());
        return !backward.isEmpty() || caseBefore
                ? new FlowGraph(function, flow.branches(), flow.cases()).loops()
                : List.of();
    }
}
