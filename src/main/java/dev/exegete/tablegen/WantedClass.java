package dev.exegete.tablegen;

import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.GeneratedModel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** An opcode's class in a generated model, as far as TableGen can say it. Of the cases, the first that fits counts. */
record WantedClass(List<Case> cases, ClassNumbers usual) {
    record Case(List<Assignment.Condition> conditions, ClassNumbers numbers) {}

    static WantedClass of(GeneratedModel model, Assignment assignment, OperandSlots slots) {
        IntFunction<ClassNumbers> numbers =
                number -> slots.seen(ClassNumbers.of(model.classes().get(number)));
        ClassNumbers usual = numbers.apply(assignment.behaviour());
        List<Case> cases = new ArrayList<>();
        assignment.cases().forEach(each -> cases.add(new Case(each.conditions(), numbers.apply(each.behaviour()))));
        while (!cases.isEmpty() && cases.getLast().numbers().equals(usual)) {
            cases.removeLast();
        }
        return new WantedClass(List.copyOf(cases), usual);
    }

    /** Those of the cases in order, and then the usual one. */
    List<ClassNumbers> all() {
        return Stream.concat(cases.stream().map(Case::numbers), Stream.of(usual))
                .toList();
    }
}
