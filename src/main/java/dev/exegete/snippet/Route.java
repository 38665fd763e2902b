package dev.exegete.snippet;

import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;

/**
 * A way from one of an instruction's inputs to one of its outputs.
 *
 * @param in the input's slot, unless the input is memory
 * @param out the output's slot, unless the output is memory
 */
public record Route(Kind kind, int in, int out) {
    public enum Kind {
        /** Between registers or flags. */
        REGISTER,
        /** From the base of a memory access. */
        ADDRESS,
        /** From the memory operand to itself, in a read-modify-write. */
        MEMORY,
        /** From a register to memory, and back through a load. */
        STORE,
        /** From memory to a register, and back through a store. */
        LOAD
    }

    private static final int MEMORY = -1;

    /** Every route that the form has. */
    public static List<Route> of(Form form) {
        List<Route> routes = new ArrayList<>();
        List<Slot> slots = form.slots();
        for (int in = 0; in < slots.size(); in++) {
            for (int out = 0; out < slots.size(); out++) {
                Slot.Role role = slots.get(in).role();
                // A pointer advances by a constant, whatever else the instruction reads.
                if (slots.get(in).reads()
                        && slots.get(out).writes()
                        && (in == out || slots.get(out).role() != Slot.Role.POINTER)) {
                    boolean address = role == Slot.Role.ADDRESS || (role == Slot.Role.POINTER && in != out);
                    routes.add(new Route(address ? Kind.ADDRESS : Kind.REGISTER, in, out));
                }
            }
        }
        Form.Memory memory = form.memory();
        if (memory == null || memory.exact()) {
            return routes;
        }
        if (memory.reads() && memory.writes()) {
            routes.add(new Route(Kind.MEMORY, MEMORY, MEMORY));
        }
        for (int i = 0; i < slots.size(); i++) {
            Slot slot = slots.get(i);
            if (slot.role() == Slot.Role.DATA && slot.reads() && memory.writes()) {
                routes.add(new Route(Kind.STORE, i, MEMORY));
            }
            if (slot.role() == Slot.Role.DATA && slot.writes() && memory.reads() && !memory.writes()) {
                routes.add(new Route(Kind.LOAD, MEMORY, i));
            }
        }
        return routes;
    }

    /** Whether only the round trip through a store and a load can be timed. */
    public boolean isRoundTrip() {
        return kind == Kind.STORE || kind == Kind.LOAD;
    }

    public boolean isBetweenSlots() {
        return kind == Kind.REGISTER || kind == Kind.ADDRESS;
    }

    public String from(Form form) {
        return in == MEMORY ? "memory" : form.slots().get(in).name();
    }

    public String to(Form form) {
        return out == MEMORY ? "memory" : form.slots().get(out).name();
    }
}
