package dev.exegete.harness;

import dev.exegete.isa.Abi;
import dev.exegete.isa.Abi.Syscall;
import dev.exegete.isa.Struct;
import dev.exegete.llvm.Bytes;
import java.time.Duration;
import java.util.List;

/** The system calls that prepare a program's process, added to scripts. */
public final class Startup {
    private static final int PR_SET_PDEATHSIG = 1;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int SIGKILL = 9;
    private static final int RLIMIT_CORE = 4;
    private static final int ITIMER_PROF = 2;
    private static final long ONSTACK_NODEFER = 0x0800_0000 | 0x4000_0000;
    private static final long SA_RESTORER = 0x0400_0000;
    private static final int SECCOMP_SET_MODE_FILTER = 1;

    /** Without this flag some kernels turn off speculative store bypass in a filtered process, which slows loads. */
    private static final int SECCOMP_FILTER_FLAG_SPEC_ALLOW = 4;

    private static final List<Integer> CAUGHT = List.of(
            Fault.ILLEGAL,
            Fault.TRAP,
            Fault.BUS,
            Fault.ARITHMETIC,
            Fault.SEGMENTATION,
            Fault.CPU_TIME,
            Fault.SYSTEM_CALL);

    private Startup() {}

    /** Makes the process die with its parent, dump no core, and report its faults. */
    public static void catchFaults(Script script, Program program) {
        script.systemCall(Syscall.PRCTL, PR_SET_PDEATHSIG, SIGKILL);
        script.systemCall(Syscall.PRLIMIT, 0, RLIMIT_CORE, script.data(0, 0));
        Abi.Signals signals = program.abi().signals();
        long handler = program.address(Interpreter.Entry.SIGNAL);
        long flags = ONSTACK_NODEFER | signals.flags();
        Struct stack = script.struct().words(program.layout().signalStack());
        Struct action = script.struct();
        if (signals.likeIrix()) {
            stack.words(Layout.SIGNAL_STACK_BYTES, 0);
            action.int32(flags).words(handler, 0, 0, 0, 0);
        } else {
            stack.words(0, Layout.SIGNAL_STACK_BYTES);
            // The third word is the restorer where there is one, and else the start of the mask.
            action.words(handler, flags, (flags & SA_RESTORER) == 0 ? 0 : handler, 0, 0);
        }
        script.systemCall(Syscall.SIGALTSTACK, script.data(stack.bytes()));
        long address = script.data(action.bytes());
        for (int signal : CAUGHT) {
            script.systemCall(Syscall.RT_SIGACTION, signals.number(signal), address, 0, signals.likeIrix() ? 16 : 8);
        }
    }

    /** Installs the system call filter. Gives the index of a result that is zero if the kernel took it. */
    public static int confine(Script script, Program program, List<Integer> counters) {
        Bytes filter = SeccompFilter.of(program.abi(), program.layout(), counters);
        script.systemCall(Syscall.PRCTL, PR_SET_NO_NEW_PRIVS, 1);
        long description = script.data(script.struct()
                .int16(filter.size() / Long.BYTES)
                .words(script.data(filter))
                .bytes());
        return script.systemCall(Syscall.SECCOMP, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, description);
    }

    /** Moves the process to one CPU. Gives the index of a result that is zero if it moved. */
    public static int pin(Script script, int cpu) {
        int bits = Byte.SIZE * script.struct().words(0).bytes().size();
        long[] words = new long[cpu / bits + 1];
        words[cpu / bits] = 1L << (cpu % bits);
        Bytes mask = script.struct().words(words).bytes();
        return script.systemCall(Syscall.SCHED_SETAFFINITY, 0, mask.size(), script.data(mask));
    }

    /** Allows so much CPU time from here on; zero lifts the limit. CPU time, so that a paused machine is not blamed. */
    public static void deadline(Script script, Duration limit) {
        deadlines(script, limit).run();
    }

    /** For a script that sets the same {@link #deadline} many times: each run of the result adds one. */
    public static Runnable deadlines(Script script, Duration limit) {
        long timer = script.data(script.struct()
                .words(0, 0, limit.toSeconds(), limit.toNanosPart() / 1000)
                .bytes());
        return () -> script.systemCall(Syscall.SETITIMER, ITIMER_PROF, timer);
    }
}
