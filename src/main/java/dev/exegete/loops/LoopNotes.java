package dev.exegete.loops;

import dev.exegete.binary.LikelyPath;
import dev.exegete.measurement.Places;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What was assumed of a loop that may change its time. */
final class LoopNotes {
    private LoopNotes() {}

    static List<String> of(PreparedLoop loop) {
        Iteration iteration = loop.iteration();
        List<String> notes = new ArrayList<>();
        if (loop.trips() > 1) {
            notes.add("its " + loop.trips() + " trips overlap with the next " + loop.trips()
                    + ", so it is timed within the loop at " + iteration.loop().place()
                    + ", whose own instructions count too");
        }
        Set<Integer> own =
                iteration.indices(index -> iteration.steps().get(index).frame().isEmpty());
        boolean forks = own.stream()
                        .anyMatch(index -> iteration.operation(index).isConditional()
                                && !iteration.steps().get(index).leaves()
                                && !iteration.innerExits().contains(iteration.original(index)))
                || own.stream()
                                .map(index -> iteration.steps().get(index).block())
                                .distinct()
                                .count()
                        < iteration.loop().blocks().size();
        if (forks) {
            notes.add(path(loop.state().assumptions().path(), iteration.places(own)));
        }
        for (Iteration.Inner inner : iteration.inner()) {
            if (inner.trips().isEmpty()) {
                notes.add("the loop at " + inner.loop().place() + " does not go round, since its trips are not known");
            } else if (loop.trips() == 1) {
                notes.add("the loop at " + inner.loop().place() + " makes "
                        + inner.trips().getAsInt() + " trips");
            }
        }
        Set<Integer> calls =
                iteration.indices(index -> iteration.way(index) == Iteration.Way.CALLS && own.contains(index));
        if (!calls.isEmpty()) {
            notes.add("it includes what is called at " + iteration.places(calls));
        }
        notes.addAll(loop.state().notes());
        if (loop.runs()) {
            notes.addAll(loop.trials().notes(loop.layout()));
        }
        return notes;
    }

    static String path(LikelyPath.Choice choice, Places places) {
        String usual = choice.through().isEmpty() ? "likely one" : "chosen one";
        return "of its paths, this is the " + (choice.longest() ? "longest" : usual) + ", through " + places
                + ", with every branch predicted";
    }
}
