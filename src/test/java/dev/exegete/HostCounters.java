package dev.exegete;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** What an x86-64 host can count, found without Exegete's own code. */
public final class HostCounters {
    private static final long SYS_CLOSE = 3;
    private static final long SYS_PERF_EVENT_OPEN = 298;
    private static final int ATTRIBUTE_BYTES = 64;
    private static final int TYPE_SOFTWARE = 1;
    private static final int FLAGS_OFFSET = 40;
    private static final long EXCLUDE_KERNEL_AND_HYPERVISOR = 0b110_0000;

    private HostCounters() {}

    /** Whether the kernel lists counters of the core, for one kind of core or for several. */
    public static boolean listsAny() {
        String[] sources = new File("/sys/bus/event_source/devices").list();
        return sources != null && Arrays.stream(sources).anyMatch(name -> name.startsWith("cpu"));
    }

    public static boolean listsOneKind() {
        return new File("/sys/bus/event_source/devices/cpu").exists();
    }

    static boolean opensSoftwareEvent() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
            attributes.set(JAVA_INT, 0, TYPE_SOFTWARE);
            attributes.set(JAVA_LONG, FLAGS_OFFSET, EXCLUDE_KERNEL_AND_HYPERVISOR);
            // This process, any CPU, no group and no flags.
            long file = systemCall(SYS_PERF_EVENT_OPEN, attributes.address(), 0L, -1L, -1L, 0L);
            if (file >= 0) {
                systemCall(SYS_CLOSE, file);
            }
            return file >= 0;
        }
    }

    private static long systemCall(Object... words) {
        Linker linker = Linker.nativeLinker();
        FunctionDescriptor signature = FunctionDescriptor.of(JAVA_LONG);
        for (int i = 0; i < words.length; i++) {
            signature = signature.appendArgumentLayouts(JAVA_LONG);
        }
        try {
            return (long) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow("syscall"), signature, Linker.Option.firstVariadicArg(1))
                    .invokeWithArguments(words);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
