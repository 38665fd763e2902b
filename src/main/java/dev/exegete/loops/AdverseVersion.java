package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.isa.AdverseCode;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.loops.DataDependence.Lookup;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * A loop with code added that makes it mispredict, miss and divide as it would on the worst data. Its own branches and accesses stay
 * as they are, and each gets a random one beside it that waits for the same inputs.
 */
final class AdverseVersion {
    /** A table of this size stays in the first-level cache of any core of today. */
    private static final int NEAR = 32 << 10;

    private final PreparedLoop loop;
    private final Iteration iteration;
    private final AdverseCode target;
    private final boolean calm;
    private final OptionalInt generator;

    /** The general registers that added code may use, with those that the loop never writes first. */
    private final List<Integer> usable;

    private final AdverseMemory memory;
    private final Map<Integer, Bytes> added = new HashMap<>();
    private final Map<Integer, Bytes> replaced = new HashMap<>();
    private final Set<Integer> removed = new TreeSet<>();

    /** What must come last after an instruction, since it belongs to the next. */
    private final Map<Integer, Bytes> leading = new HashMap<>();

    private final List<String> changes = new ArrayList<>();

    /** If it is {@code calm}, it has only the code that spreads accesses, and they all stay in one cache line. */
    AdverseVersion(PreparedLoop loop, DataDependence data, AdverseCode target, boolean calm) {
        this.loop = loop;
        this.iteration = loop.iteration();
        this.target = target;
        this.calm = calm;
        this.memory = new AdverseMemory(loop.memory(), target);
        List<Integer> free = loop.layout().freeRegisters();
        int counters = Math.min(free.size(), loop.plain().branches().ownExit() ? 0 : 1);
        this.generator =
                free.stream().skip(counters).mapToInt(Integer::intValue).findFirst();
        List<Integer> taken = free.subList(0, Math.min(free.size(), counters + 1));
        this.usable = IntStream.range(0, loop.state().semantics().generalRegisters())
                .boxed()
                .filter(register -> !taken.contains(register))
                .sorted(Comparator.comparing(this::isWritten))
                .toList();
        scatter(data);
        if (!calm) {
            divide(data);
            collide(data);
            mispredict(data);
        }
        leading.forEach(this::after);
    }

    /** What was done, each as a phrase. Empty if the loop is as it was. */
    List<String> changes() {
        return changes;
    }

    AddressSpace memory() {
        return memory.space();
    }

    /** Whether it spreads accesses over so little memory that the added code may cost as much as they do. */
    boolean staysInCaches() {
        return memory.hasTables() && !memory.isFar();
    }

    Snippet snippet() {
        List<LoopCode.Start> starts = generator.stream()
                .mapToObj(register -> new LoopCode.Start(register, 0, 1, 0))
                .toList();
        Snippet own = loop.snippet(
                loop.plain().without(removed).replacing(replaced).with(added).starting(starts));
        return new Snippet(
                own.title() + (calm ? ", calm" : ", adverse"),
                new Setup(own.setup().registers(), own.setup().memory(), memory.beforePass()),
                own.body(),
                own.copies(),
                own.instructions(),
                own.heavy(),
                own.loop(),
                own.observed(),
                own.timing());
    }

    /** For code about one instruction that stands before or after another: at an offset of 0 or 1 from each run of that. */
    private AdverseCode.Site site(int about, int beside, int offset) {
        Set<Integer> runs = iteration.indices(index -> iteration.original(index) == beside);
        List<Integer> dead = usable.stream()
                .filter(register -> runs.stream().allMatch(run -> isDead(register, run + offset)))
                .toList();
        return new AdverseCode.Site(
                iteration.get(about).bytes(),
                dead,
                usable.stream().filter(register -> !dead.contains(register)).toList(),
                generator,
                memory.newCells(),
                memory.key());
    }

    private boolean isWritten(int register) {
        return iteration.has(each -> each.writes().contains(register));
    }

    private boolean isDead(int register, int from) {
        return IntStream.range(from, from + iteration.size())
                .mapToObj(index -> iteration.operation(index % iteration.size()))
                .filter(each -> each.touches(register))
                .limit(1)
                .noneMatch(each -> each.reads().contains(register));
    }

    private void after(int index, Bytes code) {
        added.merge(index, code, (first, second) -> Bytes.join(List.of(first, second)));
    }

    /** Throws {@link Unrunnable} if there is no place that is passed just before each of its runs. */
    private void before(int index, Bytes code) {
        if (iteration.way(index) == Iteration.Way.NO_BRANCH
                && iteration.operation(index).field().isEmpty()) {
            replaced.put(index, Bytes.join(List.of(code, iteration.get(index).bytes())));
            return;
        }
        int previous = index == 0 ? Version.START : iteration.original(index - 1);
        boolean leadsOn = index == 0
                || (Set.of(Iteration.Way.NO_BRANCH, Iteration.Way.NOT_TAKEN, Iteration.Way.JUMPS)
                                .contains(iteration.way(previous))
                        && !iteration.innerExits().contains(previous)
                        && iteration.indices(run -> iteration.original(run) == index).stream()
                                .allMatch(run -> iteration.original(run - 1) == previous));
        if (!leadsOn) {
            throw new Unrunnable("no code can be put before " + iteration.places(Set.of(index)));
        }
        leading.put(previous, code);
    }

    private void note(String what, Set<Integer> places, String how) {
        if (!places.isEmpty()) {
            changes.add("the " + what + " at " + iteration.places(places) + " " + how);
        }
    }

    private void divide(DataDependence data) {
        for (int index : data.divisions()) {
            removed.add(index);
            after(index, target.division(site(index, index, 0), !data.lookups().isEmpty()));
        }
        note("division", data.divisions(), "has the largest quotient");
    }

    private static int bits(Lookup lookup) {
        return Math.min(AdverseMemory.FAR_BITS, Math.getExponent(Math.nextDown(lookup.reach())) + 1);
    }

    private void scatter(DataDependence data) {
        List<Lookup> lookups =
                data.lookups().stream().filter(lookup -> lookup.reach() > NEAR).toList();
        Map<Integer, Set<Integer>> places = new TreeMap<>();
        Map<Integer, AdverseCode.Around> code = new TreeMap<>();
        for (Lookup lookup : lookups) {
            int first = lookup.uses().getFirst().instruction();
            int runs =
                    iteration.indices(run -> iteration.original(run) == first).size();
            long start = memory.table(lookup, bits(lookup), runs * loop.state().iterations());
            List<Integer> accesses = lookup.uses().stream()
                    .filter(use -> use.access().reads() || !lookup.reads())
                    .map(Inductions.Use::instruction)
                    .filter(index -> iteration.way(index) == Iteration.Way.NO_BRANCH
                            && !data.divisions().contains(index))
                    .limit(lookup.reads() ? Long.MAX_VALUE : 1)
                    .toList();
            List<AdverseCode.Site> own =
                    accesses.stream().map(index -> site(index, index, 1)).toList();
            for (int at = 0; at < own.size(); at++) {
                var where = new AdverseCode.Spread(
                        start, calm ? 1 : bits(lookup), own.getFirst().cells(), own.size() > 1);
                code.put(accesses.get(at), target.miss(own.get(at), where, this::isWritten));
            }
            places.computeIfAbsent(bits(lookup), _ -> new TreeSet<>()).addAll(accesses);
        }
        code.forEach((index, around) -> {
            before(index, around.before());
            after(index, around.after());
        });
        places.forEach((bits, own) -> note("address", own, "falls at random in " + size(bits)));
    }

    private static String size(int bits) {
        String size = bits < 20 ? (1 << (bits - 10)) + " KiB" : (1 << (bits - 20)) + " MiB";
        return bits == AdverseMemory.FAR_BITS ? size + " that is kept out of the caches" : size;
    }

    /** Updates of a small table wait for each other if they all go to one entry. Where indices are not shuffled, they do already. */
    private void collide(DataDependence data) {
        Set<Integer> updates = new TreeSet<>();
        data.lookups().stream()
                .filter(lookup -> lookup.reach() <= NEAR && lookup.reads() && lookup.writes())
                .forEach(lookup -> updates.addAll(lookup.instructions()));
        LoopState state = loop.state();
        Map<Linear.Symbol, Long> values = state.solve(state.iterations(), 0);
        List<Long> streams = state.walks().stream()
                .filter(walk -> walk.stride() != 0 && state.roles().content(walk) == Streams.Content.INDICES)
                .map(walk -> walk.uses().getFirst().address().value(values))
                .toList();
        if (updates.isEmpty() || streams.isEmpty()) {
            return;
        }
        streams.forEach(memory::clear);
        note("update", updates, "has all its loaded indices equal");
    }

    /** A loop is left only once, so one exit stands for all. Misses cost far more, and overlap only in a loop that goes on. */
    private void mispredict(DataDependence data) {
        data.forks().forEach(this::fork);
        note("branch", data.forks(), "is mispredicted half of the time");
        if (!data.exits().isEmpty() && !memory.isFar()) {
            int exit = Collections.max(data.exits());
            fork(exit);
            note("exit", Set.of(exit), "is mispredicted half of the time, as in runs of two trips");
        }
        data.dispatches().forEach(index -> before(index, target.dispatch(site(index, index, 0))));
        note("jump", data.dispatches(), "goes to one of eight places at random");
    }

    /** The random branch follows what sets the flags, since nothing can be put after a branch that is taken. */
    private void fork(int branch) {
        int flags = loop.state().semantics().flags();
        OptionalInt writer = DataDependence.writer(iteration, branch, flags);
        if (writer.isEmpty()) {
            after(Version.START, target.fork(site(branch, 0, 0)));
        } else {
            int setter = iteration.original(writer.getAsInt());
            after(setter, target.fork(site(branch, setter, 1)));
        }
    }
}
