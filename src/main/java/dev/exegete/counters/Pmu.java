package dev.exegete.counters;

import java.util.List;

/**
 * The counters of one kind of core, as the kernel lists them.
 *
 * @param hybrid whether the machine has other kinds too, so that each event must say which it is for
 * @param recordsBranches whether the core keeps a record of its last branches
 */
public record Pmu(String name, int type, boolean hybrid, boolean recordsBranches) {
    /** Arm's architectural event for each of the kernel's generic ones, by its number. */
    private static final List<Long> ARM_EVENTS = List.of(0x11L, 0x08L, 0x04L, 0x03L, 0x21L, 0x10L, 0x1dL, 0x23L, 0x24L);

    /** The CPU whose event codes these counters take. LLVM names a hybrid Intel CPU for its large cores, whichever it runs on. */
    public String eventsOf(String llvmCpu) {
        return name.equals("cpu_atom") || name.equals("cpu_lowpower") ? "gracemont" : llvmCpu;
    }

    /** The same event, on this kind of core. */
    public Event place(Event event) {
        if (!hybrid) {
            return event;
        }
        // Before Linux 6.6, a generic event cannot name one of Arm's PMUs.
        if (name.startsWith("armv") && event.type() == Event.HARDWARE && event.config() < ARM_EVENTS.size()) {
            return new Event(event.name(), type, ARM_EVENTS.get((int) event.config()), event.config1());
        }
        return switch (event.type()) {
            case Event.HARDWARE, Event.CACHE ->
                new Event(event.name(), event.type(), event.config() | (long) type << Integer.SIZE, event.config1());
            case Event.RAW -> new Event(event.name(), type, event.config(), event.config1());
            default -> event;
        };
    }
}
