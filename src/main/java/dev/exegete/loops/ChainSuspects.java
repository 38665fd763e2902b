package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The chains that go round a loop, each with a version in which it is broken. */
final class ChainSuspects {
    private static final int MOST_ALIKE = 3;

    private final Anatomy anatomy;

    private ChainSuspects(Anatomy anatomy) {
        this.anatomy = anatomy;
    }

    /** Chains of one length hide each other, so all are also broken at once. A store that {@code base} has locked stays. */
    static List<Suspect> of(Anatomy anatomy, Version base) {
        var suspects = new ChainSuspects(anatomy);
        Set<Integer> locked = anatomy.where(each -> each.is(Operation.Trait.LOCKED));
        locked.removeAll(base.replaced().keySet());
        List<Dependences.Recurrence> all = anatomy.recurrences().stream()
                .filter(each -> !(each.throughMemory()
                        && locked.contains(anatomy.iteration().original(each.last()))))
                .sorted(Comparator.comparingInt(each -> -each.instructions().size()))
                .toList();
        Set<List<Dependences.Recurrence>> groups = new LinkedHashSet<>();
        for (boolean stored : List.of(true, false)) {
            List<Dependences.Recurrence> own =
                    all.stream().filter(each -> each.throughMemory() == stored).toList();
            own.stream().limit(MOST_ALIKE).forEach(one -> groups.add(List.of(one)));
            groups.add(own);
        }
        groups.add(all);
        groups.remove(List.<Dependences.Recurrence>of());
        return groups.stream().map(suspects::broken).toList();
    }

    /** The accesses of a store, to a spare word. They keep its ports as busy. */
    private Bytes elsewhere(int store) {
        Bytes stored = anatomy.target().extra(LoopCode.Extra.STORE, LoopLayout.spare());
        Bytes loaded = anatomy.target().extra(LoopCode.Extra.LOAD, LoopLayout.spare());
        return anatomy.iteration().operation(store).loads() ? Bytes.join(List.of(loaded, stored)) : stored;
    }

    private Suspect broken(List<Dependences.Recurrence> chains) {
        Set<Integer> stores = new HashSet<>();
        Set<Integer> critical = new HashSet<>();
        List<Bytes> breakers = new ArrayList<>();
        for (Dependences.Recurrence each : chains) {
            critical.addAll(anatomy.originals(each.instructions()));
            if (each.throughMemory()) {
                stores.add(anatomy.iteration().original(each.last()));
            } else {
                int register = each.register().orElseThrow();
                long value = anatomy.loop().state().value(register).word(0);
                anatomy.target()
                        .breaker(register, value, anatomy.iteration().code())
                        .ifPresent(breakers::add);
            }
        }
        Map<Integer, Bytes> added = new HashMap<>();
        stores.forEach(store -> added.put(store, elsewhere(store)));
        if (!breakers.isEmpty()) {
            added.put(Version.START, Bytes.join(breakers));
        }
        Version changed = anatomy.plain().without(stores).with(added);
        if (stores.isEmpty()) {
            return anatomy.suspect(Bottleneck.RegisterDependence::new, critical, changed, anatomy.padded(changed));
        }
        if (!Collections.disjoint(
                stores,
                anatomy.feeding(anatomy.loop().state().exit().stream().boxed().toList()))) {
            changed = changed.counted();
        }
        return anatomy.suspect(Bottleneck.MemoryDependence::new, critical, changed, anatomy.padded(changed));
    }
}
