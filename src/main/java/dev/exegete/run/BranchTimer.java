package dev.exegete.run;

import dev.exegete.counters.BranchRecords;
import dev.exegete.counters.Event;
import dev.exegete.counters.Refusal;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Counters;
import dev.exegete.harness.Program;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import dev.exegete.harness.Startup;
import dev.exegete.isa.Abi;
import java.time.Duration;
import java.util.List;

/** Times the trips of one loop with the core's record of its last branches, in a process of its own. */
public final class BranchTimer {
    private static final int PAGE = 4096;
    private static final int RING_BYTES = 16 * PAGE;

    /** Where the first page of the mapping says how much the kernel has written. */
    private static final int HEAD = 1024;

    private static final int READ_AND_WRITE = 3;
    private static final int SHARED = 1;
    private static final int SAMPLES = 24;

    private final Program program;
    private final Event event;
    private final long period;
    private int file;
    private long ring;

    private BranchTimer(Program program, Event event, long period) {
        this.program = program;
        this.event = event;
        this.period = period;
    }

    /** The cycles of each trip that was seen. A sample is taken at every {@code period}th taken branch. */
    public static List<Integer> trips(
            Runner runner, Program program, Program.Kernel kernel, Event takenBranches, long period, int cpu) {
        BranchTimer timer = new BranchTimer(program, takenBranches, period);
        try (Child child = runner.startConfined(program, timer::open)) {
            return timer.run(child, kernel, cpu);
        } catch (Child.Lost e) {
            return List.of();
        }
    }

    private List<Integer> open(Child child) throws Child.Lost {
        Script opening = new Script(program);
        int opened = Counters.openBranchSampler(opening, program, event, period);
        file = (int) child.exchange(opening).words().get(opened);
        if (file < 0) {
            throw new EnvironmentException(Refusal.explain(event, -file));
        }
        Script mapping = new Script(program);
        // A ring that may be written to is never overwritten by the kernel, so its records start at its start.
        int mapped = mapping.systemCall(Abi.Syscall.MMAP, 0, PAGE + RING_BYTES, READ_AND_WRITE, SHARED, file, 0);
        ring = child.exchange(mapping).words().get(mapped);
        if (ring < 0) {
            throw new EnvironmentException(
                    "cannot map the buffer for branch records (errno " + -ring + "); raise kernel.perf_event_mlock_kb");
        }
        return List.of(file);
    }

    private List<Integer> run(Child child, Program.Kernel kernel, int cpu) throws Child.Lost {
        Script script = new Script(program);
        Counters counters = new Counters(script, program, new Counters.Group(file, List.of(event)));
        Startup.pin(script, cpu);
        Startup.deadline(script, ProcessExecution.DEADLINE);
        counters.count(kernel, SAMPLES * period);
        Startup.deadline(script, Duration.ZERO);
        int head = script.results();
        script.peek(ring + HEAD);
        Reply reply = child.exchange(script);
        if (reply.fault().isPresent()) {
            return List.of();
        }
        Script reading = new Script(program);
        long written = Math.min(reply.words().get(head), RING_BYTES);
        for (long offset = 0; offset < written; offset += Long.BYTES) {
            reading.peek(ring + PAGE + offset);
        }
        Program.Parts parts = kernel.parts();
        long top = kernel.entry() + parts.before().size();
        long end = top
                + parts.perTrip().size()
                + (long) kernel.repeats() * parts.body().size()
                + parts.close().size();
        return BranchRecords.trips(child.exchange(reading).words(), top, end);
    }
}
