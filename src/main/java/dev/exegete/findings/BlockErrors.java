package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Amended;
import dev.exegete.llvm.Simulation;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The error of llvm-mca on real code, with a patched model. A block is simulated once for each set of classes that it gets. */
final class BlockErrors {
    private record Block(List<Instruction> instructions, double cycles) {}

    /** The classes of a block's instructions, on a core. */
    private record Trial(int block, Resources resources, int width, boolean hooks, List<SchedClass> classes) {}

    private final List<Block> blocks = new ArrayList<>();
    private final Map<Trial, Double> errors = new HashMap<>();
    private final Map<String, Set<Integer>> byOpcode = new HashMap<>();

    /** Blocks with an instruction that the model does not describe are left out. */
    BlockErrors(ProcessorModel model, List<Hardware.Block> all) {
        Iterator<Instruction> resolved = model.resolve(
                        all.stream().flatMap(block -> block.insts().stream()).toList())
                .iterator();
        for (Hardware.Block block : all) {
            List<Instruction> own =
                    Stream.generate(resolved::next).limit(block.insts().size()).toList();
            if (own.stream().allMatch(each -> each.resolution().described() != null)) {
                own.forEach(each -> byOpcode.computeIfAbsent(each.opcode().name(), _ -> new TreeSet<>())
                        .add(blocks.size()));
                blocks.add(new Block(own, block.cycles()));
            }
        }
    }

    int count() {
        return blocks.size();
    }

    /** The mean, in percent. */
    double error(PatchedModel model) {
        return share(
                model, trials(model, IntStream.range(0, blocks.size()).boxed().toList(), true));
    }

    /**
     * The points that some edits take off the mean.
     *
     * @param hooks whether llvm-mca may change instructions in ways of its own, which a compiler knows nothing of
     */
    double gain(PatchedModel before, List<Edit> edits, boolean hooks) {
        PatchedModel after = before.with(edits);
        Set<Integer> touched = new TreeSet<>();
        boolean ofCore = after.resources() != before.resources() || after.width() != before.width();
        byOpcode.forEach((opcode, own) -> {
            Instruction example = blocks.get(own.iterator().next()).instructions().stream()
                    .filter(each -> each.opcode().name().equals(opcode))
                    .findFirst()
                    .orElseThrow();
            if (ofCore
                    || (example.resolution().variant() && mayChange(edits, opcode))
                    || !before.draft(example).equals(after.draft(example))) {
                touched.addAll(own);
            }
        });
        List<Trial> old = new ArrayList<>(trials(before, touched, hooks));
        List<Trial> next = new ArrayList<>(trials(after, touched, hooks));
        Set<Trial> same = new HashSet<>(old);
        same.retainAll(new HashSet<>(next));
        old.removeAll(same);
        next.removeAll(same);
        return share(before, old) - share(after, next);
    }

    private static boolean mayChange(List<Edit> edits, String opcode) {
        return edits.stream()
                .anyMatch(edit -> !(edit instanceof Edit.InstRw override)
                        || override.opcodes().contains(opcode));
    }

    private List<Trial> trials(PatchedModel model, Collection<Integer> some, boolean hooks) {
        Map<Integer, SchedClass> classes = new HashMap<>();
        Function<Instruction, SchedClass> described = each -> each.resolution().variant()
                ? model.described(each).orElseThrow()
                : classes.computeIfAbsent(
                        each.opcode().id(), _ -> model.described(each).orElseThrow());
        return some.stream()
                .map(block -> new Trial(
                        block,
                        model.resources(),
                        model.width(),
                        hooks,
                        blocks.get(block).instructions().stream().map(described).toList()))
                .toList();
    }

    /** What some blocks add to the mean. One that MCA refuses is wholly wrong. */
    private double share(PatchedModel model, List<Trial> trials) {
        List<Trial> fresh =
                trials.stream().filter(trial -> !errors.containsKey(trial)).toList();
        List<Amended.Sequence> sequences = fresh.stream()
                .map(trial -> sequence(
                        blocks.get(trial.block()).instructions(),
                        trial.classes(),
                        Simulation.lengths(trial.classes().size())))
                .toList();
        List<List<Long>> cycles = fresh.isEmpty()
                ? List.of()
                : model.mca(fresh.getFirst().hooks()).cycles(sequences);
        for (int at = 0; at < fresh.size(); at++) {
            double predicted = cycles.get(at).isEmpty()
                    ? 0
                    : Simulation.perPass(sequences.get(at).passes(), cycles.get(at));
            errors.put(
                    fresh.get(at),
                    Math.abs(predicted / blocks.get(fresh.get(at).block()).cycles() - 1));
        }
        return 100
                * trials.stream()
                        .mapToDouble(trial -> requireNonNull(errors.get(trial)))
                        .sum()
                / blocks.size();
    }

    static Amended.Sequence sequence(List<Instruction> code, List<SchedClass> classes, List<Integer> passes) {
        return new Amended.Sequence(
                IntStream.range(0, code.size())
                        .mapToObj(at -> new Amended.Classed(
                                code.get(at).inst(), code.get(at).resolution().id(), classes.get(at)))
                        .toList(),
                passes);
    }
}
