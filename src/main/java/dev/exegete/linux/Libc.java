package dev.exegete.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls the C library's functions whose arguments are all integers or pointers. A failure gives minus its {@code errno}. Thread-safe. */
@SuppressWarnings("restricted")
public final class Libc {
    public static final int EPERM = 1;
    public static final int ESRCH = 3;
    public static final int EINTR = 4;
    public static final int EACCES = 13;

    private static final int MOST_ARGUMENTS = 7;
    private static final StructLayout STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final ThreadLocal<MemorySegment> STATES =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));
    private static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();

    /** On Linux a function ignores further arguments in registers, and takes variadic ones as it does others. */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            ValueLayout.JAVA_LONG,
                            Collections.nCopies(MOST_ARGUMENTS, ValueLayout.JAVA_LONG)
                                    .toArray(MemoryLayout[]::new)),
                    Linker.Option.captureCallState("errno"),
                    Linker.Option.firstVariadicArg(1));

    public static final int PAGE_BYTES = integer("getpagesize");

    private Libc() {}

    /** For a function that returns a {@code long} or a pointer. */
    public static long word(String function, long... arguments) {
        long result = call(function, arguments);
        return result == -1 ? -errno() : result;
    }

    /** For a function that returns an {@code int}. */
    public static int integer(String function, long... arguments) {
        int result = (int) call(function, arguments);
        return result == -1 ? -errno() : result;
    }

    /** The library's words for a failure that one of the others gave. */
    public static String cause(long failure) {
        return MemorySegment.ofAddress(call("strerror", -failure))
                .reinterpret(Integer.MAX_VALUE)
                .getString(0);
    }

    private static int errno() {
        return STATES.get().get(ValueLayout.JAVA_INT, ERRNO);
    }

    private static long call(String function, long... arguments) {
        MemorySegment address =
                FUNCTIONS.computeIfAbsent(function, Linker.nativeLinker().defaultLookup()::findOrThrow);
        long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        try {
            return (long)
                    CALL.invokeExact(address, STATES.get(), all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + function, e);
        }
    }
}
