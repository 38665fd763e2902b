package dev.exegete.benchmark;

import dev.exegete.counters.CounterOptions;
import dev.exegete.counters.CpuEvents;
import dev.exegete.counters.Event;
import dev.exegete.counters.EventNames;
import dev.exegete.counters.Pmu;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Program;
import dev.exegete.measurement.Count;
import dev.exegete.run.BranchTimer;
import dev.exegete.run.EventCounter;
import java.util.List;
import java.util.Optional;

/** Finds out what a machine's counters can do, and turns what was asked of them into {@link CounterSelection}. */
public final class CounterProbe {
    private static final int PROBE_TRIPS = 200;
    private static final double QUICKEST_STEP = 0.9;

    private final Platform platform;
    private final String cpuName;
    private final CounterOptions options;
    private final int cpu;
    private final Optional<Pmu> pmu;

    /** {@code cpuName} is LLVM's name for the CPU that runs the code. */
    public CounterProbe(Platform platform, String cpuName, CounterOptions options) {
        this.platform = platform;
        this.cpuName = cpuName;
        this.options = options;
        this.cpu = platform.cpus().getFirst();
        this.pmu = platform.runner().cpus().pmu(cpu);
    }

    /** Throws {@link EnvironmentException} for anything that was asked for and cannot be had. */
    public CounterSelection select() {
        if (!platform.times()) {
            if (!options.events().isEmpty()
                    || options.clock() == CounterOptions.Clock.CYCLES
                    || options.branchPeriod() > 0) {
                throw new BadInputException(
                        "counters need code that runs on a real CPU, not behind an emulator or only assembled");
            }
            return CounterSelection.NONE;
        }
        Optional<Event> branches = options.branchPeriod() > 0 ? Optional.of(takenBranches()) : Optional.empty();
        List<Event> events = find(options.events());
        if (!events.isEmpty()) {
            probe(events);
        }
        return new CounterSelection(cycles(), events, branches, options.branchPeriod());
    }

    private Optional<Event> cycles() {
        Optional<String> lack = options.clock() == CounterOptions.Clock.CALIBRATED
                ? Optional.of("--clock calibrated rules the counter out")
                : cycleCounterProblem();
        if (lack.isEmpty()) {
            return Optional.of(cycleEvent());
        }
        if (options.clock() == CounterOptions.Clock.CYCLES) {
            throw new EnvironmentException(lack.get() + "; --clock calibrated needs no counter");
        }
        if (!platform.target().frames().hasOneCycleReference()) {
            throw new EnvironmentException("no chain runs at one cycle on " + cpuName
                    + ", so only a cycle counter can time it, and " + lack.get());
        }
        return Optional.empty();
    }

    /** Why there is no cycle counter to use. Some hypervisors offer one that opens and then counts nothing. */
    public Optional<String> cycleCounterProblem() {
        if (!mayCount()) {
            return Optional.of("the kernel lists no counters for this CPU, as in most virtual machines");
        }
        try {
            Double step = probe(List.of(cycleEvent())).stream()
                    .findFirst()
                    .map(Count::value)
                    .orElse(null);
            if (step == null) {
                return Optional.of("other programs keep the cycle counter busy");
            }
            return step < QUICKEST_STEP
                    ? Optional.of("the cycle counter opens, but does not count cycles")
                    : Optional.empty();
        } catch (EnvironmentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** The kernel's generic event is right on every core that it knows, whichever model is being compared with. */
    private Event cycleEvent() {
        String named = options.file() == null ? null : catalogue().cycles();
        return named == null ? place(Event.CYCLES) : find(List.of(named)).getFirst();
    }

    private Event takenBranches() {
        String name = pmu.filter(Pmu::recordsBranches).isPresent() ? catalogue().takenBranches() : null;
        if (name == null) {
            throw new EnvironmentException(
                    "this CPU keeps no timed record of its last branches (LBR); that takes an Intel core from Skylake on, and no hypervisor that hides it");
        }
        Event event = find(List.of(name)).getFirst();
        Program program = platform.referenceProgram();
        if (BranchTimer.trips(
                        platform.runner(), program, program.reference().longer(), event, options.branchPeriod(), cpu)
                .isEmpty()) {
            throw new EnvironmentException(
                    "this CPU's branch records (LBR) came without cycle counts; a shorter sample period may help");
        }
        return event;
    }

    /** Whether the kernel lets this user count these events. */
    public boolean canCount(List<Event> events) {
        try {
            return !probe(events).isEmpty();
        } catch (EnvironmentException e) {
            return false;
        }
    }

    /** False where there is no need to ask the kernel. */
    public boolean mayCount() {
        return platform.times() && (pmu.isPresent() || options.file() != null);
    }

    public CpuEvents catalogue() {
        return CpuEvents.of(pmu.map(core -> core.eventsOf(cpuName)).orElse(cpuName), options.file());
    }

    public List<Event> find(List<String> names) {
        if (names.isEmpty()) {
            return List.of();
        }
        EventNames known = new EventNames(catalogue().events());
        return names.stream().distinct().map(known::find).map(this::place).toList();
    }

    private Event place(Event event) {
        return pmu.map(core -> core.place(event)).orElse(event);
    }

    private List<Count> probe(List<Event> events) {
        try (var counter = new EventCounter(platform.runner(), platform.referenceProgram(), events)) {
            return counter.count(0, PROBE_TRIPS, cpu);
        }
    }
}
