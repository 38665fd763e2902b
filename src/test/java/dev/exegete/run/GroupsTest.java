package dev.exegete.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.counters.Event;
import dev.exegete.counters.EventNames;
import dev.exegete.counters.Pmu;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Counters;
import dev.exegete.measurement.Count;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupsTest {
    private static final EventNames NAMES = new EventNames(Map.of());

    /** A kernel with so many counters, which refuses a group that needs more. */
    private static List<List<String>> groups(int counters, int largest, String... names) throws Child.Lost {
        Map<Integer, Integer> sizes = new HashMap<>();
        return Groups.open(Stream.of(names).map(NAMES::find).toList(), largest, (event, leader, _) -> {
                    if (event.name().equals("r0bad")) {
                        return -13;
                    }
                    if (leader == Counters.NO_GROUP) {
                        sizes.put(3 + sizes.size(), 1);
                        return 2 + sizes.size();
                    }
                    return sizes.merge(leader, 1, Integer::sum) > counters ? -22 : 99;
                })
                .stream()
                .map(group -> group.events().stream().map(Event::name).toList())
                .toList();
    }

    @Test
    void eventsThatOutnumberTheCountersTakeSeveralPasses() throws Child.Lost {
        assertThat(groups(2, 9, "r1", "r2", "r3", "page-faults"))
                .containsExactly(List.of("r1", "r2"), List.of("r3"), List.of("page-faults"));
        assertThat(groups(4, 1, "r1", "r2")).containsExactly(List.of("r1"), List.of("r2"));
    }

    @Test
    void aRefusalSaysWhatToChange() {
        assertThatThrownBy(() -> groups(4, 4, "r1", "r0bad"))
                .isInstanceOf(EnvironmentException.class)
                .hasMessageContainingAll("r0bad", "perf_event_paranoid");
    }

    @Test
    void aMultiplexedCountIsNeverAValue() {
        List<Event> events = List.of(NAMES.find("instructions"));
        var shorter = new Counters.Tally(10, 10, List.of(150L));
        var longer = new Counters.Tally(30, 30, List.of(350L));
        var partial = new Counters.Tally(30, 12, List.of(160L));
        assertThat(EventCounter.perCopy(events, List.of(shorter, longer, shorter, partial, shorter, longer), 100))
                .containsExactly(new Count("instructions", 2.0));
        assertThat(EventCounter.perCopy(events, List.of(shorter, partial, shorter, partial, shorter, longer), 100))
                .containsExactly(new Count("instructions", null));
    }

    @Test
    void eachKindOfCoreHasItsOwnCounters() {
        String devices = "/sys/bus/event_source/devices/";
        Cpus hybrid = new Cpus(SystemFiles.of(Map.of(
                "/proc/self/status",
                List.of("Cpus_allowed_list:\t0-3"),
                devices + "cpu_core/type",
                List.of("4"),
                devices + "cpu_core/cpus",
                List.of("0-1"),
                devices + "cpu_core/caps/branches",
                List.of("32"),
                devices + "cpu_atom/type",
                List.of("10"),
                devices + "cpu_atom/cpus",
                List.of("2-3"),
                devices + "software/type",
                List.of("1"))));
        assertThat(hybrid.alike()).containsExactly(0, 1);
        assertThat(hybrid.pmu(1)).contains(new Pmu("cpu_core", 4, true, true));
        assertThat(hybrid.pmu(3)).contains(new Pmu("cpu_atom", 10, true, false));
        assertThat(new Cpus(SystemFiles.of(Map.of(devices + "software/type", List.of("1")))).pmu(0))
                .isEmpty();
    }

    @Test
    void aCoreThatCannotLeaveTheKernelOutCountsItToo() throws Child.Lost {
        assertThat(Groups.open(List.of(Event.CYCLES), 1, (_, _, userOnly) -> userOnly ? -22 : 7))
                .containsExactly(new Counters.Group(7, List.of(Event.CYCLES)));
    }
}
