package dev.exegete.counters;

/** Puts the kernel's refusal to open a counter into words. */
public final class Refusal {
    private static final int EPERM = 1;
    private static final int ENOENT = 2;
    private static final int EACCES = 13;
    private static final int EBUSY = 16;
    private static final int ENODEV = 19;
    private static final int EINVAL = 22;
    private static final int EMFILE = 24;
    private static final int ENOSPC = 28;
    private static final int ENOSYS = 38;
    private static final int EOPNOTSUPP = 95;

    private Refusal() {}

    /** Whether the same event might open with other attributes. */
    public static boolean isOfAttributes(long errno) {
        return errno == EINVAL || errno == EOPNOTSUPP;
    }

    public static String explain(Event event, long errno) {
        String why =
                switch ((int) errno) {
                    case EPERM, EACCES ->
                        "this user may not use counters; lower kernel.perf_event_paranoid to 2, or let the container call perf_event_open";
                    case ENOENT, ENODEV, EOPNOTSUPP -> "this CPU does not offer it, or a hypervisor hides the counters";
                    case EINVAL, ENOSPC -> "this CPU has no counter for it";
                    case EBUSY -> "another program has the counters to itself";
                    case EMFILE -> "there are more events than a process may have open files";
                    case ENOSYS -> "this kernel or emulator has no perf events";
                    default -> "the kernel refuses it";
                };
        return "cannot count " + event.name() + ": " + why + " (errno " + errno + ")";
    }
}
