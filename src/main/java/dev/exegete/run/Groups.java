package dev.exegete.run;

import dev.exegete.counters.Event;
import dev.exegete.counters.Refusal;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Counters;
import dev.exegete.harness.Program;
import dev.exegete.harness.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Deals events out into groups that the core can count at once. The kernel knows which fit, and refuses the rest. */
final class Groups {
    /** Opens one counter, and gives its file or minus an errno. */
    interface Opener {
        long open(Event event, int leader, boolean userOnly) throws Child.Lost;

        /** RISC-V cores without Sscofpmf cannot leave the kernel out. Its share is the same at both lengths of a loop. */
        default long open(Event event, int leader) throws Child.Lost {
            long file = open(event, leader, true);
            long second = Refusal.isOfAttributes(-file) ? open(event, leader, false) : file;
            return second < 0 ? file : second;
        }
    }

    private Groups() {}

    static List<Counters.Group> open(Child child, Program program, List<Event> events, int largest) throws Child.Lost {
        return open(events, largest, (event, leader, userOnly) -> {
            Script script = new Script(program);
            int result = Counters.open(script, program, event, leader, userOnly);
            return child.exchange(script).words().get(result);
        });
    }

    /** Throws {@link EnvironmentException} for an event that cannot be counted even alone. */
    static List<Counters.Group> open(List<Event> events, int largest, Opener opener) throws Child.Lost {
        List<Counters.Group> groups = new ArrayList<>();
        for (Event event : events) {
            Counters.Group last = groups.isEmpty() ? null : groups.getLast();
            if (last != null
                    && last.events().size() < largest
                    && last.events().getFirst().needsHardware() == event.needsHardware()
                    && opener.open(event, last.file()) >= 0) {
                List<Event> joined =
                        Stream.concat(last.events().stream(), Stream.of(event)).toList();
                groups.set(groups.size() - 1, new Counters.Group(last.file(), joined));
                continue;
            }
            long file = opener.open(event, Counters.NO_GROUP);
            if (file < 0) {
                throw new EnvironmentException(Refusal.explain(event, -file));
            }
            groups.add(new Counters.Group((int) file, List.of(event)));
        }
        return List.copyOf(groups);
    }

    static List<Integer> files(List<Counters.Group> groups) {
        return groups.stream().map(Counters.Group::file).toList();
    }
}
