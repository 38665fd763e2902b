package dev.exegete.findings;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.TargetWrites;
import dev.exegete.tablegen.TargetWrites.SchedRw;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Which of the target's SchedWrites an instruction has in one model. */
final class WriteLists {
    /** How the name of a write with a folded load ends. */
    private static final String FOLDED = "Ld";

    private final Optional<TargetWrites> target;
    private final Map<String, SchedRw> byName = new HashMap<>();
    private final Map<String, List<String>> parts = new HashMap<>();
    private final Map<String, Boolean> sequences = new HashMap<>();
    private final Map<Integer, List<SchedRw>> byOpcode = new HashMap<>();

    /** A generated model has none of them. */
    WriteLists(ProcessorModel model) {
        target = model.isGenerated() ? Optional.empty() : Optional.of(TargetWrites.of(model.llvm()));
        target.ifPresent(known -> known.lists().forEach(list -> byName.put(String.join("_", list.operands()), list)));
    }

    /** The lists that may give it its class. There are none where the model overrides it. */
    List<SchedRw> inForce(Instruction instruction) {
        if (instruction.resolution().variant()) {
            return Stream.ofNullable(byName.get(instruction.resolution().name()))
                    .toList();
        }
        return byOpcode.computeIfAbsent(
                instruction.opcode().id(),
                id -> target.stream()
                        .filter(known -> !known.isOverridden(id))
                        .flatMap(known -> known.candidates(id).stream())
                        .filter(list -> numbers(list)
                                .filter(own -> hasNumbers(instruction, own))
                                .isPresent())
                        .toList());
    }

    private static boolean hasNumbers(Instruction instruction, SchedClass numbers) {
        SchedClass own = instruction.resolution().described();
        return own != null
                && own.uops() == numbers.uops()
                && own.latencies().equals(numbers.latencies())
                && own.advances().equals(numbers.advances());
    }

    /** The one list that gives it its class. */
    Optional<SchedRw> sure(Instruction instruction) {
        List<SchedRw> lists = inForce(instruction);
        return lists.size() == 1 && !isAmbiguous(instruction) ? Optional.of(lists.getFirst()) : Optional.empty();
    }

    /** Several lists fit the opcode. If only one of them has its numbers, it may still have another, and an InstRW. */
    private boolean isAmbiguous(Instruction instruction) {
        return !instruction.resolution().variant()
                && target.filter(known ->
                                known.candidates(instruction.opcode().id()).size() > 1)
                        .isPresent();
    }

    /** The writes that the target gives it, whatever this model does; or else its class, which keeps unlike opcodes apart too. */
    Object family(Instruction instruction) {
        return target.flatMap(known -> known.listOf(instruction.opcode().id()))
                .<Object>map(SchedRw::writes)
                .orElseGet(() -> instruction.resolution().id());
    }

    private Optional<SchedClass> numbers(SchedRw list) {
        return target.flatMap(known -> known.numbers(list));
    }

    /** The writes that a write stands for: itself, or those of its sequence. */
    List<String> parts(String write) {
        return parts.computeIfAbsent(
                write, _ -> target.flatMap(known -> known.sequence(write)).orElse(List.of(write)));
    }

    /** TableGen ignores a WriteRes for a sequence. */
    boolean mayBeSequence(String write) {
        return sequences.computeIfAbsent(
                write, _ -> target.filter(known -> known.mayBeSequence(write)).isPresent());
    }

    /** The same as {@link #parts}. A sequence that the tables do not show, as WriteALURMW, may start with the load of its name. */
    List<String> possibleParts(String write) {
        if (!hasUnseenParts(write)) {
            return parts(write);
        }
        return byName.values().stream()
                .flatMap(list -> list.writes().stream())
                .filter(load ->
                        load.endsWith(FOLDED) && write.startsWith(load.substring(0, load.length() - FOLDED.length())))
                .distinct()
                .sorted()
                .toList();
    }

    private boolean hasUnseenParts(String write) {
        return mayBeSequence(write) && parts(write).size() == 1;
    }

    /** Whether it is not known which writes give it its class. */
    boolean isInDoubt(Instruction instruction) {
        return isAmbiguous(instruction)
                || inForce(instruction).stream()
                        .flatMap(list -> list.writes().stream())
                        .anyMatch(this::hasUnseenParts);
    }

    /** Whether the model may have an InstRW for it already. One that repeats the numbers of its list cannot be seen. */
    boolean mayBeOverridden(Instruction instruction) {
        return target.filter(TargetWrites::hasNames)
                .map(known -> known.isInAnyInstRw(instruction.opcode().id()))
                .orElse(true);
    }
}
