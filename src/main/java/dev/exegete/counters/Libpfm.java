package dev.exegete.counters;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.exegete.failure.BadInputException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.function.Function;

/** Asks libpfm4, if it is installed, for an event's encoding. The only native code in the JVM. */
@SuppressWarnings("restricted")
final class Libpfm {
    private static final int USER_LEVEL = 8;
    private static final int FOR_PERF_EVENTS = 1;
    private static final int ATTRIBUTE_BYTES = 256;
    private static final int ARGUMENT_BYTES = 40;
    private static final int CONFIG = 8;
    private static final int CONFIG1 = 56;

    private Libpfm() {}

    /**
     * The library has global state, so it is loaded for one question at a time.
     *
     * @param unknown makes what is thrown from the reason why there is no such event
     */
    static synchronized Event encode(String name, Function<String, BadInputException> unknown) {
        try (Arena arena = Arena.ofConfined()) {
            SymbolLookup library;
            try {
                library = SymbolLookup.libraryLookup("libpfm.so.4", arena);
            } catch (IllegalArgumentException e) {
                throw unknown.apply("libpfm4, which knows more names, is not installed");
            }
            MemorySegment attributes = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
            MemorySegment argument = arena.allocate(ARGUMENT_BYTES, Long.BYTES);
            argument.set(ADDRESS, 0, attributes);
            int status = (int) call(library, "pfm_initialize", FunctionDescriptor.of(JAVA_INT));
            if (status == 0) {
                status = (int) call(
                        library,
                        "pfm_get_os_event_encoding",
                        FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, ADDRESS),
                        arena.allocateFrom(name),
                        USER_LEVEL,
                        FOR_PERF_EVENTS,
                        argument);
            }
            if (status != 0) {
                var text =
                        (MemorySegment) call(library, "pfm_strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT), status);
                throw unknown.apply(
                        "libpfm says: " + text.reinterpret(Integer.MAX_VALUE).getString(0));
            }
            int type = attributes.get(JAVA_INT, 0);
            return new Event(name, type, attributes.get(JAVA_LONG, CONFIG), attributes.get(JAVA_LONG, CONFIG1));
        }
    }

    private static Object call(SymbolLookup library, String function, FunctionDescriptor type, Object... arguments) {
        MethodHandle handle = Linker.nativeLinker().downcallHandle(library.findOrThrow(function), type);
        try {
            return handle.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + function, e);
        }
    }
}
