package dev.exegete.prediction;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Simulation;
import dev.exegete.llvm.Step;
import dev.exegete.measurement.Limit;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.SchedClass;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Names what limits a simulation: the longest chain, the dispatch width or the busiest resource, whichever needs most cycles. */
final class McaLimits {
    /** Bounds that are this near to the largest count as equal to it. */
    private static final double TIE = 0.97;

    /** A bound must account for this share of the cycles. */
    private static final double LEAST_SHARE = 0.6;

    /** A chain that is longer than this many times the simulated cycles is none that the pipeline waits for. */
    private static final double MOST_SHARE = 1.1;

    /** So many opcodes tell the ports of loads and stores from the others. */
    private static final int SAMPLE = 1500;

    /** A port is one of memory if this share of the opcodes that use it load or store. */
    private static final double OF_MEMORY = 0.85;

    private record Busiest(String resource, int units, double cycles) {}

    private final Llvm llvm;
    private final Optional<LoadedModel> model;
    private final Map<Integer, Opcode> opcodes = new ConcurrentHashMap<>();
    private @Nullable Set<String> memoryPorts;

    McaLimits(Llvm llvm, Optional<LoadedModel> model) {
        this.llvm = llvm;
        this.model = model;
    }

    /** {@code steps} is empty for LLVM's own model. */
    Optional<Limit> of(List<Placed> code, Simulation simulation, List<Step> steps, double cycles) {
        if (cycles * TIE <= 1 && cycles >= TIE && opcode(code.getLast()).is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return Optional.of(new Limit(Limit.Kind.FLOOR, List.of(), null));
        }
        Optional<CriticalChain> chain = CriticalChain.of(simulation, List.of())
                .filter(found -> !found.instructions().isEmpty() && found.cycles() <= MOST_SHARE * cycles);
        Optional<Busiest> busiest = busiest(simulation);
        double chained = chain.map(CriticalChain::cycles).orElse(0.0);
        double dispatch = dispatch(simulation);
        double most = Math.max(
                Math.max(chained, dispatch), busiest.map(Busiest::cycles).orElse(0.0));
        if (most == 0 || most < LEAST_SHARE * cycles) {
            return simulation.inOrder() ? stalls(code, simulation) : Optional.empty();
        }
        if (chained >= TIE * most) {
            return chain.map(found -> new Limit(kind(found, steps), offsets(code, found.instructions()), null));
        }
        return dispatch >= TIE * most
                ? Optional.of(new Limit(Limit.Kind.FRONT_END, List.of(), null))
                : busiest.map(found -> limit(found.resource, code, simulation));
    }

    /** An in-order core that is not busy waits for results: those that are read before enough others have issued to cover them. */
    private static Optional<Limit> stalls(List<Placed> code, Simulation simulation) {
        List<Simulation.Lowered> all = simulation.instructions();
        Set<Integer> waiting = new TreeSet<>();
        for (int at = 0; at < all.size(); at++) {
            for (Simulation.Write write : all.get(at).writes()) {
                for (int later = at + 1; later <= at + all.size(); later++) {
                    Simulation.Lowered next = all.get(later % all.size());
                    int cycles = next.reads().stream()
                            .filter(read ->
                                    !read.independent() && read.register().overlaps(write.register()))
                            .mapToInt(
                                    read -> write.latency() - next.forwarding().advance(read.number(), write.kind()))
                            .max()
                            .orElse(0);
                    if (cycles * simulation.width() > later - at) {
                        waiting.addAll(List.of(at, later % all.size()));
                        break;
                    }
                    if (next.writes().stream()
                            .anyMatch(other -> other.register().overlaps(write.register()))) {
                        break;
                    }
                }
            }
        }
        return waiting.isEmpty()
                ? Optional.empty()
                : Optional.of(new Limit(Limit.Kind.REGISTER_DEPENDENCE, offsets(code, waiting), null));
    }

    static List<Integer> offsets(List<Placed> code, Collection<Integer> indices) {
        return indices.stream().map(index -> code.get(index).offset()).toList();
    }

    private static Limit.Kind kind(CriticalChain chain, List<Step> steps) {
        return chain.added().stream()
                .filter(_ -> !steps.isEmpty())
                .map(link -> steps.get(link.to())
                        .reads()
                        .get(link.read() - Behaviour.MOST_OPERANDS)
                        .cause())
                .max(Comparator.naturalOrder())
                .orElse(Limit.Kind.REGISTER_DEPENDENCE);
    }

    /** An instruction that does not fit in what is left of a cycle starts the next, unless it is wider than the core. */
    private static double dispatch(Simulation simulation) {
        int width = simulation.width();
        long slots = 0;
        long before = 0;
        for (int pass = 0; pass < 2 * width; pass++) {
            before = pass == width ? slots : before;
            for (Simulation.Lowered each : simulation.instructions()) {
                long left = width - slots % width;
                slots += (Math.min(each.uops(), width) > left ? left : 0) + each.uops();
            }
        }
        return (double) (slots - before) / width / width;
    }

    /** Of several that are as busy, the narrowest. */
    private static Optional<Busiest> busiest(Simulation simulation) {
        Map<String, Busiest> all = new TreeMap<>();
        simulation.instructions().stream()
                .flatMap(each -> each.uses().stream())
                .forEach(use -> all.merge(
                        use.resource(),
                        new Busiest(use.resource(), use.units(), use.cycles()),
                        (one, other) -> new Busiest(one.resource, one.units, one.cycles + other.cycles)));
        return all.values().stream()
                .map(each -> new Busiest(each.resource, each.units, each.cycles / each.units))
                .max(Comparator.comparingDouble(Busiest::cycles).thenComparingInt(each -> -each.units));
    }

    private Limit limit(String resource, List<Placed> code, Simulation simulation) {
        List<Integer> users = IntStream.range(0, code.size())
                .filter(at -> simulation.instructions().get(at).uses().stream()
                        .anyMatch(use -> use.resource().equals(resource) && use.cycles() > 0))
                .boxed()
                .toList();
        ToLongFunction<Opcode.Trait> count = trait ->
                users.stream().filter(at -> opcode(code.get(at)).is(trait)).count();
        long loads = count.applyAsLong(Opcode.Trait.LOADS);
        long stores = count.applyAsLong(Opcode.Trait.STORES);
        Limit.Kind kind = Limit.Kind.PORTS;
        if (count.applyAsLong(Opcode.Trait.TRANSFERS_CONTROL) == users.size()) {
            kind = Limit.Kind.BRANCHES;
        } else if (loads + stores > 0 && memoryPorts().contains(resource)) {
            kind = stores >= loads ? Limit.Kind.STORES : Limit.Kind.LOADS;
        }
        return new Limit(kind, offsets(code, users), resource);
    }

    private Opcode opcode(Placed placed) {
        return opcodes.computeIfAbsent(
                placed.inst().opcode(), id -> llvm.describe(List.of(id)).getFirst());
    }

    /** A model does not say what its resources are for; the opcodes that use them do. */
    private synchronized Set<String> memoryPorts() {
        if (memoryPorts == null) {
            int all = llvm.tables().opcodeNames().size();
            List<Opcode> sample = llvm.describe(IntStream.range(0, SAMPLE)
                    .mapToObj(at -> (int) ((long) at * all / SAMPLE))
                    .distinct()
                    .toList());
            List<Inst> insts = sample.stream().map(Opcode::example).toList();
            List<Resolution> classes = model.map(
                            own -> insts.stream().map(own::resolve).toList())
                    .orElseGet(() -> llvm.scheduling().resolve(insts));
            Map<String, DoubleSummaryStatistics> shares = new HashMap<>();
            for (int at = 0; at < sample.size(); at++) {
                SchedClass described = classes.get(at).described();
                int touches = sample.get(at).touchesMemory() ? 1 : 0;
                if (described != null && !sample.get(at).is(Opcode.Trait.PSEUDO)) {
                    described
                            .resources()
                            .forEach(use -> shares.computeIfAbsent(use.resource(), _ -> new DoubleSummaryStatistics())
                                    .accept(touches));
                }
            }
            shares.values().removeIf(share -> share.getAverage() < OF_MEMORY);
            memoryPorts = Set.copyOf(shares.keySet());
        }
        return memoryPorts;
    }
}
