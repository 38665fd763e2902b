package dev.exegete.tablegen;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Scheduling;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.GeneratedModel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The records of model.td for zero idioms, other idioms that break a dependency, and moves that are eliminated. */
final class IdiomRecords {
    private final Map<String, List<String>> zero = new LinkedHashMap<>();
    private final Map<String, List<String>> breaking = new LinkedHashMap<>();
    private final List<String> moves = new ArrayList<>();

    private IdiomRecords() {}

    /** A measured opcode is what its experiments showed, and any other what the base takes it for. */
    static String of(GeneratedModel model, Scheduling base, List<Opcode> all) {
        List<Opcode> opcodes = all.stream()
                .filter(opcode -> model.opcodes().containsKey(opcode.name()) && inputs(opcode).length > 0)
                .toList();
        List<Scheduling.Idiom> distinct =
                base.idioms(opcodes.stream().map(Opcode::example).toList());
        List<Scheduling.Idiom> same =
                base.idioms(opcodes.stream().map(IdiomRecords::withSameInputs).toList());
        IdiomRecords records = new IdiomRecords();
        for (int at = 0; at < opcodes.size(); at++) {
            records.add(model, opcodes.get(at), distinct.get(at), same.get(at));
        }
        String moves = "InstructionEquivalenceClass<" + records.moves + ", TruePred>";
        return function("IsZeroIdiomFunction", classes(records.zero))
                + function("IsDepBreakingFunction", classes(records.breaking))
                + function("IsOptimizableRegisterMove", records.moves.isEmpty() ? List.of() : List.of(moves));
    }

    /** The explicit inputs that are registers. */
    private static int[] inputs(Opcode opcode) {
        return IntStream.range(opcode.outputs(), opcode.operands().size())
                .filter(place -> !(opcode.operands().get(place) instanceof Opcode.OperandType.Unclassed))
                .toArray();
    }

    private static Inst withSameInputs(Opcode opcode) {
        List<Operand> operands = new ArrayList<>(opcode.example().operands());
        int[] inputs = inputs(opcode);
        IntStream.of(inputs).forEach(place -> operands.set(place, operands.get(inputs[0])));
        return new Inst(opcode.id(), 0, operands);
    }

    private void add(GeneratedModel model, Opcode opcode, Scheduling.Idiom distinct, Scheduling.Idiom same) {
        Assignment assignment = Objects.requireNonNull(model.opcodes().get(opcode.name()));
        boolean measured = assignment.origin() == Assignment.Origin.MEASURED;
        if (distinct.eliminableMove()
                && (!measured || model.classes().get(assignment.behaviour()).latency() == 0)) {
            moves.add(opcode.name());
        }
        for (Assignment.Case each : assignment.cases()) {
            Behaviour behaviour = model.classes().get(each.behaviour());
            if (behaviour.breaksDependency()) {
                note(opcode, same.zero() || behaviour.latency() == 0, each.conditions());
                return;
            }
        }
        if (!measured && same.breaksDependency() && !distinct.breaksDependency()) {
            int[] inputs = inputs(opcode);
            note(
                    opcode,
                    same.zero(),
                    IntStream.of(inputs)
                            .skip(1)
                            .mapToObj(place -> new Assignment.Condition(
                                    Assignment.Condition.Kind.SAME_REGISTER, inputs[0], place, false))
                            .toList());
        }
    }

    private void note(Opcode opcode, boolean givesZero, List<Assignment.Condition> conditions) {
        (givesZero ? zero : breaking)
                .computeIfAbsent(OperandChecks.all(conditions), _ -> new ArrayList<>())
                .add(opcode.name());
    }

    private static List<String> classes(Map<String, List<String>> byTest) {
        return byTest.entrySet().stream()
                .map(each -> "DepBreakingClass<" + each.getValue() + ", " + each.getKey() + ">")
                .toList();
    }

    private static String function(String kind, List<String> classes) {
        return classes.isEmpty()
                ? ""
                : classes.stream()
                        .map(each -> Records.wrapped(each).indent(2).stripTrailing())
                        .collect(Collectors.joining(",\n", "def : " + kind + "<[\n", "\n]>;\n\n"));
    }
}
