package dev.exegete.prediction.simulation;

import dev.exegete.measurement.Limit;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.semantics.Form;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands the data of stores to the loads that meet them. A load is taken to know which stores it must wait for. */
final class Memory {
    static final int LINE = 64;

    private static final double NEVER = Double.POSITIVE_INFINITY;

    /** One access of one pass. */
    record Access(Step step, Operation.Access described, long address) {
        int bytes() {
            return described.bytes();
        }

        boolean crossesLines() {
            return Math.floorMod(address, LINE) + bytes() > LINE;
        }
    }

    /** A store in the queue. {@code place} says when its address is known, and {@code data} when what it stores is. */
    static final class Store {
        private final Access access;
        private final Value place;
        private final Value data;
        private final int number;
        private boolean met;

        private Store(Access access, Value place, Value data, int number) {
            this.access = access;
            this.place = place;
            this.data = data;
            this.number = number;
        }

        /** Whether no load has met it before this one. */
        boolean meetFirst() {
            boolean first = !met;
            met = true;
            return first;
        }
    }

    private final Core core;
    private final int stackPointer;
    private final int copies;
    private final List<Store> stores = new ArrayList<>();
    private final long[] starts;
    private final long[] ends;

    /** The addresses of the loads that the core must remember a store for. */
    private final Set<Long> reloads = new HashSet<>();

    /** @param copies how many times the code stands in the loop that runs */
    Memory(Core core, int stackPointer, int copies) {
        this.core = core;
        this.stackPointer = stackPointer;
        this.copies = copies;
        this.starts = new long[core.entries(CoreProperty.STORE_QUEUE)];
        this.ends = new long[starts.length];
    }

    void store(Access access, Value place, Value data) {
        starts[stores.size() % starts.length] = access.address();
        ends[stores.size() % starts.length] = access.address() + access.bytes();
        stores.add(new Store(access, place, data, stores.size()));
    }

    /** The last store in the queue that wrote any of a load's bytes. */
    @Nullable
    Store source(Access load) {
        long end = load.address() + load.bytes();
        int entry = stores.size() % starts.length;
        for (int back = 1; back <= Math.min(stores.size(), starts.length); back++) {
            entry = (entry == 0 ? starts.length : entry) - 1;
            if (load.address() < ends[entry] && end > starts[entry]) {
                return stores.get(stores.size() - back);
            }
        }
        return null;
    }

    /** What a load gives that meets a store, and that would otherwise give {@code plain}. */
    Value forward(Store store, Access load, Value plain) {
        Step step = load.step();
        long from = load.address() - store.access.address();
        boolean covered = from >= 0 && from + load.bytes() <= store.access.bytes();
        if (!covered && core.has(CoreProperty.FAILED_FORWARDING)) {
            Value both = store.data.and(store.place);
            return plain.and(
                    both.after(core.cycles(CoreProperty.FAILED_FORWARDING, 0), Limit.Kind.STORE_FORWARDING, step));
        }
        double usual = store.access.step().cost().forwarding() + step.cost().load();
        double quick = covered && from == 0 ? renamed(store, load) : NEVER;
        if (quick < Math.min(usual, core.whole(CoreProperty.LOAD_LATENCY))) {
            return store.data.after(quick, Limit.Kind.MEMORY_DEPENDENCE, step);
        }
        Value data = store.data
                .after(Math.max(0, usual), Limit.Kind.MEMORY_DEPENDENCE, step)
                .in(Form.Domain.NONE);
        return plain.and(data).and(store.place.after(step.cost().load(), Limit.Kind.MEMORY_DEPENDENCE, step));
    }

    /** The latency of a reload that the renamer can pair with its store; infinite for any other. */
    private double renamed(Store store, Access load) {
        Step step = load.step();
        Access stored = store.access;
        boolean indexed = step.form().index().isPresent();
        boolean stack = !indexed && isOnStack(load) && isOnStack(stored);
        boolean alike =
                stack || load.described().address().equals(stored.described().address());
        if (!isRenamable(step)
                || !isRenamable(stored.step())
                || stores.size() - 1 - store.number > core.or(CoreProperty.RENAMING_DISTANCE, NEVER)
                || !(alike || isLatest(store))) {
            return NEVER;
        }
        CoreProperty shape = indexed ? CoreProperty.INDEXED_RELOAD_LATENCY : CoreProperty.RELOAD_LATENCY;
        if (stack) {
            shape = step.wiring().stack() == Step.Stack.PUSHES_OR_POPS
                    ? CoreProperty.PUSH_POP_LATENCY
                    : CoreProperty.STACK_RELOAD_LATENCY;
        }
        double latency = core.or(alike ? shape : CoreProperty.ALIASED_RELOAD_LATENCY, NEVER);
        if (step.form().is(Form.Mark.FAR)) {
            latency = Math.max(latency, core.or(CoreProperty.FAR_RELOAD_LATENCY, NEVER));
        }
        if (load.bytes() < Long.BYTES) {
            latency = Math.max(latency, narrow(stored, load));
        }
        // A core that renames more pairs on the stack than elsewhere tells those by their offsets, and needs no table
        // of them.
        if (latency >= core.whole(CoreProperty.LOAD_LATENCY)
                || (stack && core.excess(CoreProperty.STACK_RENAMED_PAIRS, CoreProperty.RENAMED_PAIRS) > 0)) {
            return Math.rint(latency);
        }
        reloads.add(step.address());
        double pairs = core.or(CoreProperty.RENAMED_PAIRS, NEVER);
        boolean overflows = pairs < CoreProperty.MOST_RENAMED_PAIRS && reloads.size() * copies > pairs;
        return overflows ? NEVER : Math.rint(latency);
    }

    /** The latency of a reload of less than 64 bits. That of an update is its chain's, less the cycle of its addition. */
    private double narrow(Access stored, Access load) {
        if (load.bytes() == Integer.BYTES) {
            return core.or(CoreProperty.RELOAD_LATENCY_32, NEVER);
        }
        double extended = core.or(CoreProperty.RELOAD_LATENCY_8, NEVER);
        boolean updates = load.step().stores() > 0 && stored.step().loads() > 0;
        return updates ? Math.min(extended, core.or(CoreProperty.UPDATE_LATENCY_8, NEVER) - 1) : extended;
    }

    private boolean isOnStack(Access access) {
        return access.step().wiring().address().contains(stackPointer)
                && access.described().uses(stackPointer);
    }

    private static boolean isRenamable(Step step) {
        return step.wiring().general() && !step.operation().is(Operation.Trait.LOCKED);
    }

    /** A core that pairs a load with a store by where the two lie in the code knows only the last run of that store. */
    private boolean isLatest(Store store) {
        for (int later = store.number + 1; later < stores.size(); later++) {
            if (stores.get(later).access.step().address() == store.access.step().address()) {
                return false;
            }
        }
        return true;
    }
}
