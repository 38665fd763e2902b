package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ObjectTables;
import dev.exegete.llvm.ObjectTables.Symbol;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which parts of a section are Arm code, Thumb code and data, by its mapping symbols or else by those of its functions. */
final class ArmMapping {
    private enum State {
        ARM,
        THUMB,
        DATA
    }

    private static final Map<String, State> MARKS = Map.of("$a", State.ARM, "$t", State.THUMB, "$d", State.DATA);

    /** The undefined instructions that LLVM knows as traps. */
    private static final short THUMB_TRAP = (short) 0xdefe;

    private static final int ARM_TRAP = 0xe7ffdefe;

    private final ObjectTables tables;
    private final boolean applies;
    private final NavigableMap<Long, State> states = new TreeMap<>();
    private final NavigableMap<Long, State> code = new TreeMap<>();

    /** For another instruction set it changes nothing. */
    ArmMapping(ObjectTables tables, List<Symbol> symbols) {
        this.tables = tables;
        this.applies = isArm(tables.architecture());
        if (!applies) {
            return;
        }
        symbols.stream()
                .filter(Symbol::isFunction)
                .forEach(symbol -> states.put(
                        symbol.value(),
                        symbol.thumb() || tables.architecture().startsWith("thumb") ? State.THUMB : State.ARM));
        for (Symbol symbol : symbols) {
            Optional.ofNullable(MARKS.get(symbol.name().replaceFirst("\\..*", "")))
                    .ifPresent(state -> states.put(symbol.value(), state));
        }
        code.putAll(states);
        code.values().removeIf(State.DATA::equals);
    }

    static boolean isArm(String architecture) {
        return architecture.matches("(arm|thumb)(eb)?");
    }

    /** Where the code changes from one instruction set to the other. */
    Stream<Long> changes() {
        return code.keySet().stream().filter(address -> state(address) != state(address - 1));
    }

    private State state(long address) {
        Map.Entry<Long, State> mark =
                Optional.ofNullable(code.floorEntry(address)).orElse(code.firstEntry());
        if (mark != null) {
            return mark.getValue();
        }
        return tables.variant().matches("thumb.*|.*v[\\d.]+e?m.*") ? State.THUMB : State.ARM;
    }

    /** LLVM's name for the instruction set at an address. */
    String architecture(long address) {
        if (!applies) {
            return tables.architecture();
        }
        return tables.architecture().replaceFirst("arm|thumb", state(address) == State.THUMB ? "thumb" : "arm");
    }

    /** A function's bytes with traps in place of its literal pools and tables, which would be read as instructions and branches. */
    Bytes withoutData(long address, Bytes function) {
        if (states.size() == code.size()) {
            return function;
        }
        byte[] copy = function.toArray();
        ByteBuffer bytes = tables.model().wrap(copy);
        int unit = state(address) == State.THUMB ? Short.BYTES : Integer.BYTES;
        for (int at = 0; at + unit <= function.size(); at += unit) {
            Map.Entry<Long, State> mark = states.floorEntry(address + at);
            if (mark == null || mark.getValue() != State.DATA) {
                continue;
            }
            if (unit == Short.BYTES) {
                bytes.putShort(at, THUMB_TRAP);
            } else {
                bytes.putInt(at, ARM_TRAP);
            }
        }
        return Bytes.of(copy);
    }
}
