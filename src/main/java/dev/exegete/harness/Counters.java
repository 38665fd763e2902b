package dev.exegete.harness;

import dev.exegete.counters.Event;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.isa.Abi;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Scripts the kernel's performance counters. They are switched by the interpreter, outside any kernel, so a snippet's
 * registers are never disturbed; what the interpreter and the set-up add is the same at both lengths of a loop.
 */
public final class Counters {
    /** Counters that run together. The first event's file stands for all. */
    public record Group(int file, List<Event> events) {}

    /** A group's counts, and the nanoseconds for which it was wanted and for which it really ran. */
    public record Tally(long enabled, long running, List<Long> values) {
        public Tally since(Tally earlier) {
            return new Tally(
                    enabled - earlier.enabled,
                    running - earlier.running,
                    IntStream.range(0, values.size())
                            .mapToObj(i -> values.get(i) - earlier.values.get(i))
                            .toList());
        }

        public boolean isMultiplexed() {
            return running < enabled;
        }
    }

    public static final int NO_GROUP = -1;

    private static final int ATTRIBUTE_BYTES = 80;
    private static final long DISABLED = 1;
    /** Leaves out the kernel, the hypervisor and guests. Apple's cores refuse to count without the last. */
    private static final long USER_ONLY = 1 << 5 | 1 << 6 | 1 << 20;

    private static final long GROUP_WITH_TIMES = 1 | 2 | 8;
    private static final long SAMPLE_BRANCH_STACK = 1 << 11;
    private static final long ANY_USER_BRANCH = 1 | 1 << 3;
    private static final int ENABLE = 0x2400;
    private static final int DISABLE = 0x2401;

    /** The number of events and the two times come before the counts. */
    private static final int HEADER_WORDS = 3;

    private final Script script;
    private final Abi abi;
    private final Group group;
    private final long buffer;

    /** Prepares to use a group in a script, which must not be within a repeat. */
    public Counters(Script script, Program program, Group group) {
        this.script = script;
        this.abi = program.abi();
        this.group = group;
        this.buffer = script.data(new long[words(group)]);
    }

    /** Opens a counter of this process. Gives the index of a result that is a file or minus an errno. */
    public static int open(Script script, Program program, Event event, int leader, boolean userOnly) {
        return open(script, program, event, leader, userOnly, 0);
    }

    /** As {@link #open}, for a counter that saves the last branches at every {@code period}th event. */
    public static int openBranchSampler(Script script, Program program, Event event, long period) {
        return open(script, program, event, NO_GROUP, true, period);
    }

    private static int open(Script script, Program program, Event event, int leader, boolean userOnly, long period) {
        long sampled = period > 0 ? SAMPLE_BRANCH_STACK : 0;
        long branches = period > 0 ? ANY_USER_BRANCH : 0;
        long flags = userOnly ? USER_ONLY : 0;
        flags |= leader == NO_GROUP ? DISABLED : 0;
        long attributes = script.data(script.struct()
                .int32(event.type())
                .int32(ATTRIBUTE_BYTES)
                .int64(event.config())
                .int64(period)
                .int64(sampled)
                .int64(GROUP_WITH_TIMES)
                .int64(program.abi().model().isBigEndian() ? Long.reverse(flags) : flags)
                .int64(0)
                .int64(event.config1())
                .int64(0)
                .int64(branches)
                .bytes());
        return script.systemCall(Abi.Syscall.PERF_EVENT_OPEN, attributes, 0, -1, leader, 0);
    }

    /** Runs a kernel with the group switched on, and reads the group. */
    public void count(Program.Kernel kernel, long trips) {
        script.systemCall(Abi.Syscall.IOCTL, group.file(), abi.plainIoctl() | ENABLE, 0);
        script.run(kernel, trips);
        script.systemCall(Abi.Syscall.IOCTL, group.file(), abi.plainIoctl() | DISABLE, 0);
        read();
    }

    /** Reads the group's counts so far. */
    public void read() {
        script.systemCall(Abi.Syscall.READ, group.file(), buffer, (long) words(group) * Long.BYTES);
        for (int word = 1; word < words(group); word++) {
            script.peek(buffer + (long) word * Long.BYTES);
        }
    }

    private static int words(Group group) {
        return HEADER_WORDS + group.events().size();
    }

    /** Takes the results of {@link #read} and then of each {@link #count} from a reply, in turn. */
    public static final class Results {
        /** One run of a kernel. */
        public record Counted(long ticks, Tally tally) {}

        private final LongBuffer words;
        private final Group group;
        private Tally last;

        public Results(LongBuffer words, Group group) {
            this.words = words;
            this.group = group;
            this.last = total();
        }

        public Counted next() {
            succeeded("switch on");
            long ticks = words.get();
            succeeded("switch off");
            Tally before = last;
            last = total();
            return new Counted(ticks, last.since(before));
        }

        private Tally total() {
            succeeded("read");
            return new Tally(
                    words.get(),
                    words.get(),
                    Stream.generate(words::get).limit(group.events().size()).toList());
        }

        private void succeeded(String action) {
            long result = words.get();
            if (result < 0) {
                throw new EnvironmentException("the kernel refused to " + action + " the counter for "
                        + group.events().getFirst().name() + " (errno " + -result + ")");
            }
        }
    }
}
